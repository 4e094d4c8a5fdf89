#include "codegen/passes/Passes.h"
#include "ir/Walk.h"

namespace brcc {

const ir::Function &Pass::operator()(const ir::Function &function) {
  if (function.synthetic)
    return function;
  if (auto known = done.find(&function); known != done.end())
    return *known->second;
  ir::Function copy = function;
  // The calls are collected first, so that the stack never holds two deep expressions.
  std::vector<ir::Expr *> calls;
  ir::forEachExpr(copy.body, [&](ir::Expr &expr) {
    if (expr.callee)
      calls.push_back(&expr);
  });
  bool changed = false;
  for (ir::Expr *call : calls) {
    const ir::Function *callee = call->callee;
    call->callee = &(*this)(*callee);
    changed |= call->callee != callee;
  }
  changed |= rewrite(copy);
  return *(done[&function] = changed ? &module.add(std::move(copy)) : &function);
}

} // namespace brcc
