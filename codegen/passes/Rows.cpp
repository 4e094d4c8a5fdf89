// Unroll and jam. The copies share their loops, so the driver loads once what they all read.
#include "codegen/passes/Passes.h"
#include "ir/Walk.h"

#include <unordered_set>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

constexpr uint64_t largestBody = 600, mostPrivateBytes = 256;

class Jammer {
public:
  Jammer(Module &module, unsigned rows) : module(module), copies(rows) {}

  const Function *run(const Function &kernel) {
    for (const Variable *parameter : kernel.parameters)
      if (parameter->role != Role::Constant && !parameter->isIndexed())
        varying.insert(parameter);
    for (size_t known = SIZE_MAX; known != varying.size();) {
      known = varying.size();
      analyze(kernel.body);
    }
    Function jammed{.name = kernel.name + "_rows", .range = kernel.range, .inlined = true};
    for (const Variable *parameter : kernel.parameters)
      for (unsigned row = 0; row < (varying.contains(parameter) ? copies.size() : 1); ++row)
        jammed.parameters.push_back(copyOf(parameter, row));
    jammed.body = jam(kernel.body, false);
    return sharesGather && !jumpsApart ? &module.add(std::move(jammed)) : nullptr;
  }

private:
  bool varies(const Stmt &stmt) const {
    bool found = varying.contains(stmt.variable) || stmt.kind == Kind::Atomic;
    for (const Expr &operand : stmt.operands)
      forEachNode(operand, [&](const Expr &expr) { found |= varying.contains(expr.variable); });
    return found;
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
    if (!varying.contains(variable))
      return variable;
    const Variable *&copy = copies[row][variable];
    return copy ? copy : copy = &module.add(*variable);
  }

  Block jam(const Block &block, bool inLoop) {
    Block result;
    for (const Stmt &stmt : block) {
      if (!varies(stmt)) {
        bool loops = inLoop || (stmt.kind == Kind::Loop && stmt.index == 0);
        result.push_back({stmt.kind, stmt.operands, jam(stmt.body, loops), jam(stmt.other, loops),
                          stmt.variable, stmt.index, stmt.range});
        continue;
      }
      Block own{stmt};
      forEachStmt(own, [&](const Stmt &each) { jumpsApart |= each.kind == Kind::Return; });
      jumpsApart |= jumpsOut(own, Kind::Break) || jumpsOut(own, Kind::Continue);
      forEachExpr(own, [&](const Expr &expr) {
        sharesGather |= inLoop && expr.op == Op::Access && expr.variable->rank > 1;
      });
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
  bool sharesGather = false, jumpsApart = false;
};

} // namespace

const Function *jamRows(Module &module, const Function &kernel) {
  const Effects &effects = kernel.effects;
  bool hasPosition = kernel.find(Role::Instance) || kernel.find(Role::IndexOf);
  if (!hasPosition || !effects.loops || effects.reports || effects.size > largestBody ||
      effects.privateBytes > mostPrivateBytes)
    return nullptr;
  return Jammer(module, jammedRows).run(kernel);
}

} // namespace brcc
