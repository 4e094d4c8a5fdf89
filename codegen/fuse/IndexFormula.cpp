#include "codegen/fuse/IndexFormula.h"
#include "codegen/analysis/Formulas.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::fusion {
namespace {

using namespace ir;

constexpr int64_t farthest = 16;
/// Trying more positions would take longer than a build.
constexpr geometry::Word mostPositions = 1 << 16;

std::optional<int64_t> apply(const Expr &expr, int64_t a, int64_t b, int64_t c) {
  switch (expr.op) {
  case Op::Convert: return expr.type == Scalar::Bool ? a != 0 : a;
  case Op::Clamp: return std::clamp<int64_t>(a, 0, std::max<int64_t>(b - 1, 0));
  case Op::Negate: return -a;
  case Op::Not: return a == 0;
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  case Op::Divide: return b == 0 ? std::nullopt : std::optional(a / b);
  case Op::Remainder: return b == 0 ? std::nullopt : std::optional(a % b);
  case Op::BitAnd:
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Less: return a < b;
  case Op::LessEqual: return a <= b;
  case Op::Greater: return a > b;
  case Op::GreaterEqual: return a >= b;
  case Op::Equal: return a == b;
  case Op::NotEqual: return a != b;
  case Op::Select: return a != 0 ? b : c;
  default: break;
  }
  if (expr.intrinsic && (expr.intrinsic->name == "$min" || expr.intrinsic->name == "$max"))
    return expr.intrinsic->name == "$min" ? std::min(a, b) : std::max(a, b);
  return {};
}

/// Nothing if the formula holds anything but small integers and the position, or wraps round.
std::optional<int64_t> valueAt(const Expr &expr, const Variable &position, int64_t at) {
  const Scalar scalar = expr.type.scalar;
  if (!expr.type.isScalar() || !isInteger(scalar) || expr.operands.size() > 3)
    return {};
  std::array<int64_t, 3> operands{};
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    std::optional<int64_t> operand = valueAt(expr.operands[i], position, at);
    if (!operand)
      return {};
    operands[i] = *operand;
  }
  std::optional<int64_t> value = expr.op == Op::Literal ? expr.integer
                                 : expr.variable == &position
                                     ? at
                                     : apply(expr, operands[0], operands[1], operands[2]);
  bool fits = value && *value == static_cast<int32_t>(*value) &&
              (*value < 0 ? *value >= lowestOf(scalar)
                          : static_cast<uint64_t>(*value) <= highestOf(scalar));
  return fits ? value : std::nullopt;
}

Shift shiftBy(int64_t offset, Edge edge) {
  return {static_cast<int>(offset), offset == 0 ? Edge::NeverReached : edge};
}

/// The usual index: the position plus a number, in the gather's own clamp.
std::optional<Shift> plainShiftOf(const Expr &formula, const Variable &gather,
                                  const Variable &position, unsigned axis) {
  if (formula.op != Op::Clamp || formula.operands[0].type != Scalar::Int ||
      !sameTree(formula.operands[1], extent(gather, axis)))
    return {};
  Sum sum(formula.operands[0]);
  if (sum.terms.size() != 1 || sum.factorOf(&position) != 1 ||
      std::abs(int64_t{sum.constant}) > farthest)
    return {};
  return shiftBy(sum.constant, Edge::Repeats);
}

} // namespace

Expr IndexFormulas::withKnownValues(Expr formula, const Variable &gather) {
  forEachNode(formula, [&](Expr &part) {
    if (part.op == Op::Extent && part.variable == &gather)
      part = integer(Scalar::Index, static_cast<int64_t>(shape[part.axis()]));
    const bool picks = part.op == Op::Swizzle && part.type.isScalar();
    const Expr &whole = picks ? part.operands[0] : part;
    if (whole.op != Op::Variable || !part.type.isScalar() || !isInteger(part.type.scalar) ||
        whole.variable->role != Role::Constant ||
        std::ranges::count(kernel.parameters, whole.variable) == 0)
      return;
    const unsigned number = kernel.numberOf(whole.variable);
    usedConstants.insert(number);
    const auto *bytes = static_cast<const std::byte *>(constants(number)) +
                        (picks ? part.component(0) * part.type.size() : 0);
    if (auto value = LoopBounds::Parameter{number, part.type.scalar}.valueAt(bytes))
      part = integer(part.type.scalar, *value);
  });
  return formula;
}

std::optional<Shift> IndexFormulas::tryEachPosition(const Expr &formula, const Variable &position,
                                                    unsigned axis) const {
  const auto size = static_cast<int64_t>(shape[axis]);
  const std::optional<int64_t> middle = valueAt(formula, position, size / 2);
  if (!middle || std::abs(*middle - size / 2) > farthest || shape[axis] > mostPositions)
    return {};
  const int64_t offset = *middle - size / 2;
  bool repeats = true, wraps = true;
  for (int64_t at = 0; at < size && (repeats || wraps); ++at) {
    const std::optional<int64_t> index = valueAt(formula, position, at);
    repeats &= index == std::clamp<int64_t>(at + offset, 0, size - 1);
    wraps &= index == ((at + offset) % size + size) % size;
  }
  if (!repeats && !wraps)
    return {};
  return shiftBy(offset, repeats ? Edge::Repeats : Edge::Wraps);
}

std::optional<Shift> IndexFormulas::shiftOf(const Expr &formula, const Variable &gather,
                                            const Variable &position, unsigned axis) {
  if (std::optional<Shift> plain = plainShiftOf(formula, gather, position, axis))
    return plain;
  if (!mentions(formula, &position))
    return {};
  usedShape = true;
  Expr known = withKnownValues(formula, gather);
  for (const auto &[other, shift] : tried)
    if (sameTree(other, known) && mentions(other, &position))
      return shift;
  return tried.emplace_back(known, tryEachPosition(known, position, axis)).second;
}

} // namespace brcc::fusion
