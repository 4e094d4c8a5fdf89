#include "frontend/sema/Flow.h"
#include "frontend/Limits.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {
namespace {

using ir::Block;
using ir::Stmt;
using Kind = Stmt::Kind;

bool checkNesting(const Block &block, unsigned depth, unsigned arms, Diagnostics &diagnostics) {
  return std::ranges::all_of(block, [&](const Stmt &stmt) {
    if (depth > limits::blockDepth && !stmt.body.empty())
      diagnostics.report(diag::Limit, at(stmt.range.first))
          << phrase::BlockDepth << limits::blockDepth;
    else if (arms > limits::elseIfArms)
      diagnostics.report(diag::Limit, at(stmt.range.first))
          << phrase::ElseIfChain << limits::elseIfArms;
    else {
      bool chains =
          stmt.kind == Kind::If && stmt.other.size() == 1 && stmt.other[0].kind == Kind::If;
      // These share their braces with the statement inside or around them.
      bool nests = stmt.kind != Kind::Switch &&
                   !(stmt.kind == Kind::Scope && !stmt.body.empty() && stmt.body.size() <= 2 &&
                     stmt.body.back().kind == Kind::Loop);
      return checkNesting(stmt.body, depth + nests, arms, diagnostics) &&
             checkNesting(stmt.other, depth + !chains, arms + chains, diagnostics);
    }
    return false;
  });
}

} // namespace

bool checkFlow(const ir::Function &function, uint32_t closingBrace, Diagnostics &diagnostics) {
  if (!function.result.isVoid() && ir::completes(function.body))
    diagnostics.report(diag::MissingReturn, at(closingBrace)) << function.name << function.result;
  checkNesting(function.body, 1, 0, diagnostics);

  const ir::Effects &effects = function.effects;
  uint64_t tableBytes = 0;
  for (const ir::Variable *table : effects.tables)
    tableBytes += table->type.size();
  for (auto [what, amount, limit] :
       {std::tuple<phrase, uint64_t, uint64_t>{phrase::CallDepth, effects.callDepth,
                                               limits::callDepth},
        {phrase::ExpandedSize, effects.size, limits::expandedSize},
        {phrase::PrivateBytes, effects.privateBytes, limits::privateBytes},
        {phrase::TableBytes, tableBytes, limits::tableBytes}})
    if (amount > limit)
      diagnostics.report(diag::Limit, function.range)
          << phraseText(phrase::InFunction, what, function.name) << limit;

  return effects.size <= limits::expandedSize && effects.callDepth <= limits::callDepth;
}

} // namespace brcc
