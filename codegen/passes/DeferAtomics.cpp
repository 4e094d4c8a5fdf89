#include "codegen/passes/DeferAtomics.h"
#include "codegen/passes/lanes/Lanes.h"
#include "ir/Build.h"
#include "ir/Walk.h"

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

constexpr size_t mostAtomics = 8;

Expr word(geometry::Word value) { return integer(Scalar::Int, static_cast<int64_t>(value)); }

Expr binOf(const Expr &access, const geometry::Shape &extent) {
  Expr bin = convert(access.operands[0], Scalar::Int);
  for (size_t i = 1, rank = access.operands.size(); i < rank; ++i)
    bin = binary(Op::Add, binary(Op::Multiply, std::move(bin), word(extent[rank - 1 - i])),
                 convert(access.operands[i], Scalar::Int));
  return bin;
}

} // namespace

DeferredAtomics deferAtomics(Module &module, const Function &kernel,
                             const std::map<unsigned, geometry::Shape> &tables) {
  bool repeats = false;
  forEachStmt(kernel.body, [&](const Stmt &loop) {
    for (const Block *part : {&loop.body, &loop.other})
      if (loop.kind == Kind::Loop)
        forEachStmt(*part, [&](const Stmt &stmt) { repeats |= stmt.kind == Kind::Atomic; });
  });
  if (repeats)
    return {};

  DeferredAtomics deferred;
  Function copy = kernel;
  Block defaults;
  auto output = [&](const char *name, Expr first) {
    copy.parameters.push_back(&module.add(
        Variable{.name = name, .type = first.type, .role = Role::Output, .overwritten = true}));
    defaults.push_back(assign(read(*copy.parameters.back()), std::move(first)));
    return read(*copy.parameters.back());
  };
  forEachStmt(copy.body, [&](Stmt &stmt) {
    if (stmt.kind != Kind::Atomic)
      return;
    const Expr &access = rootOf(stmt.operands[0]);
    auto table = tables.find(kernel.numberOf(access.variable));
    if (table == tables.end() || deferred.atomics.size() == mostAtomics)
      return;
    deferred.atomics.push_back(stmt);
    Expr bin = output("bin", word(geometry::countOf(table->second)));
    Expr operand = output("operand", zero(stmt.operands[1].type));
    stmt =
        statement(Kind::Scope, {},
                  {assign(bin, binOf(access, table->second)), assign(operand, stmt.operands[1])});
  });
  copy.body.insert(copy.body.begin(), defaults.begin(), defaults.end());
  deferred.inLanes = lanes::runInLanes(module, module.add(std::move(copy)));
  return deferred;
}

} // namespace brcc
