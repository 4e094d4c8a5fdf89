#include "codegen/analysis/Counts.h"
#include "ir/Atomics.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "support/Text.h"

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

class Study {
public:
  Study(const Function &kernel, const Variable &scatter)
      : scatter(scatter), name(cat('\'', scatter.name, '\'')) {
    forEachExpr(kernel.body, [&](const Expr &expr) { mentioned.insert(expr.variable); });
    forEachStmt(kernel.body, [&](const Stmt &stmt) {
      bool counts = stmt.kind == Kind::Atomic && rootOf(stmt.operands[0]).variable == &scatter;
      const Expr *counted = counts ? &rootOf(stmt.operands[0]) : nullptr;
      if (counts)
        noteAtomic(stmt);
      for (const Expr &operand : stmt.operands)
        forEachNode(operand, [&](const Expr &expr) {
          if (&expr != counted)
            noteUse(expr, expr.range.first != 0 ? expr.range : stmt.range);
        });
    });
  }

  CountedScatter found;
  bool mayCount = false;

private:
  void refuse(Range where, std::string reason) {
    if (!found.obstacle.empty())
      return;
    found.obstacle = std::move(reason);
    found.where = where;
  }

  void noteAtomic(const Stmt &stmt) {
    mayCount = true;
    const Expr &place = stmt.operands[0];
    std::optional<uint64_t> offset = memberOffsetOf(place);
    if (isReal(place.type.scalar))
      refuse(stmt.range, cat("the atomics on ", name, " are of floats, whose order matters"));
    else if (exchanges(stmt.atomic()))
      refuse(stmt.range, cat("it exchanges values in ", name, ", so their order matters"));
    else if (stmt.variable && mentioned.contains(stmt.variable))
      refuse(stmt.range, cat("it uses the old value from an atomic on ", name));
    else if (!offset)
      refuse(stmt.range, cat("an atomic indexes an array within an element of ", name));
    else if (found.members.try_emplace(*offset, stmt.atomic(), place).first->second.operation !=
             stmt.atomic())
      refuse(stmt.range, cat("it changes ", name, " by two kinds of atomic"));
  }

  void noteUse(const Expr &expr, Range where) {
    if (expr.op == Op::Access && expr.variable == &scatter)
      refuse(where, cat("it also reads or writes ", name, " without an atomic"));
    if (expr.op != Op::Call)
      return;
    for (const Expr &argument : expr.operands)
      if (argument.op == Op::Variable && argument.variable == &scatter) {
        mayCount |= expr.callee->effects.atomics;
        refuse(where, cat("it passes ", name, " to a function that cannot be inlined"));
      }
  }

  const Variable &scatter;
  std::string name;
  std::set<const Variable *> mentioned;
};

} // namespace

std::map<unsigned, CountedScatter> countedScattersOf(const Function &kernel) {
  std::map<unsigned, CountedScatter> scatters;
  for (unsigned i = 0; kernel.effects.atomics && i < kernel.parameters.size(); ++i)
    if (kernel.parameters[i]->role == Role::Scatter)
      if (Study study(kernel, *kernel.parameters[i]); study.mayCount)
        scatters.emplace(i, std::move(study.found));
  return scatters;
}

std::optional<uint64_t> memberOffsetOf(const Expr &place) {
  if (!isPartOfOperand(place))
    return 0;
  std::optional<uint64_t> whole = memberOffsetOf(place.operands[0]);
  if (!whole || (place.op == Op::Element && place.operands[1].op != Op::Literal))
    return {};
  if (place.op == Op::Field)
    return *whole + place.field().offset;
  return *whole + place.type.size() *
                      (place.op == Op::Swizzle ? place.component(0) : place.operands[1].integer);
}

Expr identityOf(const CountedMember &member) {
  Scalar scalar = member.place.type.scalar;
  return integer(scalar, member.operation == Atomic::Min   ? static_cast<int64_t>(highestOf(scalar))
                         : member.operation == Atomic::Max ? lowestOf(scalar)
                         : member.operation == Atomic::And ? -1
                                                           : 0);
}

} // namespace brcc
