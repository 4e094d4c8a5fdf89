// Unroll and jam. The copies share their loops, so what they all read is loaded once.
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

constexpr uint64_t largestBody = 600, mostPrivateBytes = 256, mostLaneBytes = 64;

class Jammer {
public:
  Jammer(Module &module, unsigned rows) : module(module), copies(rows) {}

  JammedRows run(const Function &kernel) {
    for (const Variable *parameter : kernel.parameters)
      if (parameter->role != Role::Constant && !parameter->isIndexed())
        varying.insert(parameter);
    for (size_t known = SIZE_MAX; known != varying.size();) {
      known = varying.size();
      analyze(kernel.body);
    }
    Function jammed{.name = kernel.name + "_rows",
                    .range = kernel.range,
                    .inlined = true,
                    .branchlessClamps = true};
    for (const Variable *parameter : kernel.parameters)
      for (unsigned row = 0; row < (varying.contains(parameter) ? copies.size() : 1); ++row)
        jammed.parameters.push_back(copyOf(parameter, row));
    jammed.body = jam(kernel.body, false);
    if (!sharesGather || jumpsApart)
      return {};
    bool scatters = std::ranges::any_of(kernel.parameters, [](const Variable *each) {
      return each->isIndexed() && each->writable;
    });
    return {&module.add(std::move(jammed)),
            sharesLoad && !scatters && kernel.effects.privateBytes <= mostLaneBytes};
  }

private:
  static bool isColumn(const Expr &expr) {
    if (expr.op != Op::Swizzle || expr.type.width != 1 || expr.component(0) != 0)
      return false;
    const Expr &whole = expr.operands[0];
    return whole.op == Op::Variable &&
           (whole.variable->role == Role::Instance || whole.variable->role == Role::IndexOf);
  }

  bool varies(const Expr &expr) const {
    // Each row must make its own writes to a scatter, and then read them.
    bool isScatter = expr.variable && expr.variable->isIndexed() && expr.variable->writable;
    return !isColumn(expr) &&
           (isScatter || varying.contains(expr.variable) || anyVaries(expr.operands));
  }

  bool anyVaries(const std::vector<Expr> &operands) const {
    return std::ranges::any_of(operands, [&](const Expr &operand) { return varies(operand); });
  }

  bool varies(const Stmt &stmt) const {
    return varying.contains(stmt.variable) || stmt.kind == Kind::Atomic || anyVaries(stmt.operands);
  }

  void analyze(const Block &block) {
    auto markWritten = [&](const Stmt &stmt) {
      if (stmt.variable)
        varying.insert(stmt.variable);
      forEachWritten(stmt, [&](const Variable *written) {
        if (!written->isIndexed())
          varying.insert(written);
      });
    };
    for (const Stmt &stmt : block) {
      if (varies(stmt))
        markWritten(stmt);
      for (const Block *inner : {&stmt.body, &stmt.other})
        if (varies(stmt))
          forEachStmt(*inner, markWritten);
        else
          analyze(*inner);
    }
  }

  const Variable *copyOf(const Variable *variable, unsigned row) {
    if (row == 0 || !varying.contains(variable))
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
      if (!varies(stmt)) {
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
  std::unordered_set<const Variable *> varying;
  std::vector<std::unordered_map<const Variable *, const Variable *>> copies;
  bool sharesGather = false, sharesLoad = false, jumpsApart = false;
};

} // namespace

JammedRows jamRows(Module &module, const Function &kernel) {
  const Effects &effects = kernel.effects;
  bool hasPosition = kernel.find(Role::Instance) || kernel.find(Role::IndexOf);
  if (!hasPosition || !effects.loops || effects.reports || effects.size > largestBody ||
      effects.privateBytes > mostPrivateBytes)
    return {};
  return Jammer(module, jammedRows).run(kernel);
}

} // namespace brcc
