#include "codegen/analysis/Intervals.h"
#include "codegen/passes/Passes.h"
#include "ir/Build.h"

namespace brcc {
namespace {

using namespace ir;

bool dropClamp(Expr &clamp, Interval index) {
  // A gather is never empty.
  int64_t extent = clamp.operands[1].op == Op::Literal ? clamp.operands[1].integer : 1;
  if (!index.within({0, extent - 1}))
    return false;
  clamp = convert(Expr(std::move(clamp.operands[0])), Scalar::Index);
  return true;
}

// A driver divides by a constant through a 64-bit product, which vector units do badly.
bool multiplyInstead(Expr &quotient, Interval dividend, Interval divisor) {
  if (quotient.type.scalar != Scalar::Int && quotient.type.scalar != Scalar::UInt)
    return false;
  if (divisor.low != divisor.high || divisor.low < 2 || !dividend.within({0, UINT16_MAX}))
    return false;
  for (int shift = 1; shift < 31; ++shift) {
    Interval::Wide unit = 1 << shift, factor = (unit + divisor.low - 1) / divisor.low;
    // Rounding the factor up must add less than 1 / divisor to any quotient.
    if ((factor * divisor.low - unit) * dividend.high >= unit)
      continue;
    if (factor == 1 || factor * dividend.high > INT32_MAX)
      return false;
    Type type = quotient.type;
    Expr product = binary(Op::Multiply, std::move(quotient.operands[0]), number(type, factor));
    product.safe = true;
    quotient = binary(Op::ShiftRight, std::move(product), number(type, shift));
    return true;
  }
  return false;
}

bool simplify(Expr &expr, std::span<const Interval> operands, Interval exact) {
  if (expr.op == Op::Clamp)
    return dropClamp(expr, operands[0]);
  if (expr.op == Op::Divide && multiplyInstead(expr, operands[0], operands[1]))
    return true;
  bool divides = has(expr.op, trait::Divides);
  bool wraps = has(expr.op, trait::Wraps);
  bool isIdle =
      divides ? !operands[1].holds(0) && !operands[1].holds(-1)
              : wraps && isSigned(expr.type.scalar) && exact.within(Interval::of(expr.type.scalar));
  expr.safe |= isIdle;
  return isIdle;
}

} // namespace

bool removeIdleGuards(Function &function) {
  bool changed = false;
  findIntervals(function,
                {.expression = [&](Expr &expr, std::span<const Interval> operands,
                                   Interval exact) { changed |= simplify(expr, operands, exact); },
                 .counterStep = [&](Expr &step) { changed = step.safe = true; }});
  return changed;
}

} // namespace brcc
