// The copies for several rows share their loops, so what they all read is loaded once.
#include "codegen/analysis/Variance.h"
#include "codegen/passes/Passes.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

constexpr uint64_t largestBody = 600, mostPrivateBytes = 256;

class Jammer {
public:
  Jammer(Module &module, const Function &kernel, unsigned rows)
      : module(module), kernel(kernel), variances(kernel, Across::Rows), copies(rows) {}

  Jammed run() {
    findRepeatedWrites(kernel.body);
    Function jammed{.name = kernel.name + "_rows",
                    .range = kernel.range,
                    .inlined = true,
                    .branchlessClamps = true};
    for (const Variable *parameter : kernel.parameters)
      for (unsigned row = 0; row < (isSameForAllElements(*parameter) ? 1 : copies.size()); ++row)
        jammed.parameters.push_back(copyOf(parameter, row));
    jammed.body = jam(kernel.body, false);
    bool changesConstant = std::ranges::any_of(kernel.parameters, [&](const Variable *each) {
      return isSameForAllElements(*each) && needsCopies(each);
    });
    if (!sharesGather || jumpsApart || changesConstant)
      return {};
    return {&module.add(std::move(jammed)), sharesLoad};
  }

private:
  bool varies(const Expr &expr) const { return variances.of(expr) != Variance::Uniform; }

  bool needsCopies(const Variable *variable) const {
    return variable && !variable->isIndexed() &&
           (variances.of(variable) != Variance::Uniform || writtenByEachRow.contains(variable));
  }

  /// Whether each row needs its own copy of the statement.
  bool repeats(const Stmt &stmt) const {
    return needsCopies(stmt.variable) || stmt.kind == Kind::Atomic ||
           std::ranges::any_of(stmt.operands, [&](const Expr &operand) { return varies(operand); });
  }

  // A variable may be alike in all rows that enter a branch, but they enter it one after another.
  void findRepeatedWrites(const Block &block) {
    for (const Stmt &stmt : block)
      for (const Block *inner : {&stmt.body, &stmt.other}) {
        if (!repeats(stmt)) {
          findRepeatedWrites(*inner);
          continue;
        }
        forEachStmt(*inner, [&](const Stmt &each) {
          forEachWritten(each, [&](const Variable *written) { writtenByEachRow.insert(written); });
        });
      }
  }

  const Variable *copyOf(const Variable *variable, unsigned row) {
    if (row == 0 || !needsCopies(variable))
      return variable;
    const Variable *&copy = copies[row][variable];
    return copy ? copy : copy = &module.add(*variable);
  }

  /// Moves the gathers that all rows read alike into variables.
  void shareLoads(Expr &expr, Block &before) {
    bool calls = false;
    if (expr.op == Op::Access)
      forEachNode(expr, [&](const Expr &part) { calls |= part.op == Op::Call; });
    if (expr.op != Op::Access || calls || varies(expr) || !expr.type.isNumeric()) {
      for (Expr &operand : expr.operands)
        shareLoads(operand, before);
      return;
    }
    const Variable &loaded = module.add(Variable{.name = "loaded", .type = expr.type});
    before.push_back(declare(loaded, std::exchange(expr, read(loaded))));
    sharesLoad = true;
  }

  Block jam(const Block &block, bool inLoop) {
    Block result;
    for (const Stmt &stmt : block) {
      if (!repeats(stmt)) {
        bool loops = inLoop || stmt.isOpenLoop();
        result.push_back({stmt.kind, stmt.operands, jam(stmt.body, loops), jam(stmt.other, loops),
                          stmt.variable, stmt.payload, stmt.range});
        continue;
      }
      Block own{stmt};
      forEachStmt(own, [&](const Stmt &each) { jumpsApart |= each.kind == Kind::Return; });
      jumpsApart |= jumpsOut(own, Kind::Break) || jumpsOut(own, Kind::Continue);
      forEachExpr(own, [&](const Expr &expr) {
        sharesGather |= inLoop && expr.op == Op::Access && expr.variable->rank > 1;
      });
      if (inLoop && stmt.setsValue())
        shareLoads(own[0].operands.back(), result);
      for (unsigned row = 0; row < copies.size(); ++row) {
        Block copy = own;
        forEachStmt(copy, [&](Stmt &each) { each.variable = copyOf(each.variable, row); });
        forEachExpr(copy, [&](Expr &expr) { expr.variable = copyOf(expr.variable, row); });
        result.push_back(std::move(copy[0]));
      }
    }
    return result;
  }

  Module &module;
  const Function &kernel;
  Variances variances;
  std::unordered_set<const Variable *> writtenByEachRow;
  std::vector<std::unordered_map<const Variable *, const Variable *>> copies;
  bool sharesGather = false, sharesLoad = false, jumpsApart = false;
};

} // namespace

Jammed unrollAndJam(Module &module, const Function &kernel, unsigned rows) {
  const Effects &effects = kernel.effects;
  bool hasPosition = kernel.find(Role::Instance) || kernel.find(Role::IndexOf);
  if (!hasPosition || !effects.loops || effects.reports || effects.barrier ||
      effects.size > largestBody || effects.privateBytes > mostPrivateBytes)
    return {};
  return Jammer(module, kernel, rows).run();
}

} // namespace brcc
