#include "codegen/passes/NarrowExtremes.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {
namespace {

using namespace ir;

bool isExtreme(const Expr &expr) {
  return expr.op == Op::Intrinsic &&
         (expr.intrinsic->name == "$min" || expr.intrinsic->name == "$max");
}

// C would promote any other scalar expression again.
bool widensVariable(const Expr &expr, const Type &narrow) {
  return expr.op == Op::Convert && expr.operands[0].type == narrow &&
         rootOf(expr.operands[0]).op == Op::Variable;
}

bool narrow(Expr &expr) {
  if (expr.op != Op::Convert || !isInteger(expr.type.scalar) || sizeOf(expr.type.scalar) >= 4)
    return false;
  Expr &extreme = expr.operands[0];
  if (!isExtreme(extreme) || extreme.type.scalar != Scalar::Int ||
      !std::ranges::all_of(extreme.operands,
                           [&](const Expr &each) { return widensVariable(each, expr.type); }))
    return false;
  expr = ir::apply(extreme.intrinsic->name,
                   {extreme.operands[0].operands[0], extreme.operands[1].operands[0]});
  return true;
}

} // namespace

bool narrowExtremes(Function &function) {
  bool changed = false;
  forEachExpr(function.body, [&](Expr &expr) { changed |= narrow(expr); });
  return changed;
}

} // namespace brcc
