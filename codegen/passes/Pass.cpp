#include "codegen/passes/Passes.h"
#include "ir/Walk.h"

namespace brcc {

const ir::Function &Pass::operator()(const ir::Function &function) {
  if (function.synthetic)
    return function;
  if (auto known = done.find(&function); known != done.end())
    return *known->second;
  ir::Function copy = function;
  bool changed = false;
  ir::forEachExpr(copy.body, [&](ir::Expr &expr) {
    if (const ir::Function *callee = expr.callee) {
      expr.callee = &(*this)(*callee);
      changed |= expr.callee != callee;
    }
  });
  changed |= rewrite(copy);
  return *(done[&function] = changed ? &module.add(std::move(copy)) : &function);
}

} // namespace brcc
