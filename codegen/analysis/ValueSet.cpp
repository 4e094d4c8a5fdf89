#include "codegen/analysis/ValueSet.h"
#include "ir/Intrinsics.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace brcc {
namespace {

using namespace ir;
using Number = ValueSet::Number;
using Part = ValueSet::Part;
using Parts = std::vector<Part>;

static_assert(LDBL_MANT_DIG >= 64);

constexpr size_t mostParts = 4;
constexpr Number endless = HUGE_VALL;
constexpr Part unbounded{-endless, endless};

/// Sorts the parts, and closes the narrowest gaps until few are left.
Parts tidied(Parts parts) {
  std::ranges::sort(parts, {}, &Part::low);
  while (parts.size() > 1) {
    const auto gap = [&](size_t i) { return parts[i + 1].low - parts[i].high; };
    size_t narrowest = 0;
    for (size_t i = 1; i + 1 < parts.size(); ++i)
      narrowest = gap(i) < gap(narrowest) ? i : narrowest;
    if (parts.size() <= mostParts && gap(narrowest) > 1)
      break;
    parts[narrowest].high = std::max(parts[narrowest].high, parts[narrowest + 1].high);
    parts.erase(parts.begin() + narrowest + 1);
  }
  return parts;
}

/// An Index is as wide as it needs to be.
Part limitsOf(Scalar scalar) {
  if (!isInteger(scalar))
    return unbounded;
  scalar = scalar == Scalar::Index ? Scalar::Long : scalar;
  return scalar == Scalar::Bool ? Part{0, 1} : Part(lowestOf(scalar), highestOf(scalar));
}

/// Adds the values modulo the size of `ring`, within that.
void addWrapped(Parts &parts, Part part, Part ring) {
  constexpr Number exactBelow = 0x1p64L;
  const Number size = ring.high - ring.low + 1;
  if (!(std::max(-part.low, part.high) < exactBelow) || part.high - part.low + 1 >= size)
    return parts.push_back(ring);
  const auto wrap = [&](Number value) {
    const Number rest = std::fmod(value, size);
    return rest < ring.low ? rest + size : rest > ring.high ? rest - size : rest;
  };
  const Number low = wrap(part.low), high = wrap(part.high);
  if (low <= high)
    return parts.push_back({low, high});
  parts.insert(parts.end(), {{ring.low, high}, {low, ring.high}});
}

/// A device may take a denormal number for zero.
template <class Real> Number roundedDown(Number value) {
  Real near = static_cast<Real>(value);
  if (near > value)
    near = std::nextafter(near, -std::numeric_limits<Real>::infinity());
  return near > 0 && near < std::numeric_limits<Real>::min() ? 0 : near;
}

template <class Real> Part roundedOutwards(Part part) {
  return {roundedDown<Real>(part.low), -roundedDown<Real>(-part.high)};
}

/// For a function that rises or falls in each argument while the others stay.
template <class Function> Part atCorners(Part a, Part b, Function function) {
  const auto [low, high] = std::minmax({function(a.low, b.low), function(a.low, b.high),
                                        function(a.high, b.low), function(a.high, b.high)});
  return {low, high};
}

Number magnitudeOf(Part part) { return std::max(-part.low, part.high); }

/// C's remainder, which has the sign of the dividend. `gap` lies between neighbouring values.
void addRemainders(Parts &parts, Part a, Part b, Number gap) {
  if (a.low < 0) {
    Parts mirrored;
    addRemainders(mirrored, {std::max<Number>(-a.high, 0), -a.low}, b, gap);
    for (const Part &each : mirrored)
      parts.push_back({-each.high, -each.low});
  }
  if (a.high < 0)
    return;
  a.low = std::max<Number>(a.low, 0);
  const Number last = std::max<Number>(magnitudeOf(b) - gap, 0);
  if (b.low != b.high || b.low <= 0 || a.high - a.low >= b.low)
    return parts.push_back({0, std::min(a.high, last)});
  const Number low = std::fmod(a.low, b.low), high = std::fmod(a.high, b.low);
  if (low <= high)
    return parts.push_back({low, high});
  parts.insert(parts.end(), {{0, high}, {low, last}});
}

void addBitwise(Parts &parts, Op op, Part a, Part b) {
  if (a.low == a.high && b.low != b.high)
    std::swap(a, b);
  const bool hasMask = b.low == b.high;
  if (op == Op::BitAnd && hasMask && b.low >= 0 && std::has_single_bit(uint64_t(b.low) + 1))
    return addWrapped(parts, a, {0, b.low});
  if (op == Op::BitAnd && hasMask && b.low < 0 && a.low >= 0)
    return parts.push_back({std::max<Number>(a.low + b.low + 1, 0), a.high});
  if (a.low < 0 || b.low < 0)
    return parts.push_back(op != Op::BitAnd || (a.low < 0 && b.low < 0)
                               ? unbounded
                               : Part{0, a.low < 0 ? b.high : a.high});
  // Above the highest bit that varies in either, the result is known.
  const uint64_t x = a.low, y = b.low, varying = (x ^ uint64_t(a.high)) | (y ^ uint64_t(b.high));
  const uint64_t free = varying == 0 ? 0 : UINT64_MAX >> std::countl_zero(varying);
  const uint64_t known = (op == Op::BitAnd ? x & y : op == Op::BitOr ? x | y : x ^ y) & ~free;
  const Part near =
      op == Op::BitAnd ? Part{0, std::min(a.high, b.high)} : Part{a.low - b.high, a.high + b.high};
  parts.push_back({std::max<Number>(known, near.low), std::min<Number>(known | free, near.high)});
}

void addResults(Parts &parts, Op op, Scalar scalar, Part a, Part b) {
  const bool isWhole = isInteger(scalar), mayDivideByZero = b.low <= 0 && b.high >= 0;
  const bool hasCount = b.low >= 0 && b.high < 8 * sizeOf(scalar);
  const auto monotonic = [&](bool holds, auto function) {
    parts.push_back(holds ? atCorners(a, b, function) : unbounded);
  };
  switch (op) {
  case Op::Negate: return parts.push_back({-a.high, -a.low});
  case Op::Not: return parts.push_back({1 - a.high, 1 - a.low});
  case Op::Complement: return parts.push_back({-1 - a.high, -1 - a.low});
  case Op::Add: return monotonic(true, std::plus());
  case Op::Subtract: return monotonic(true, std::minus());
  case Op::Multiply: return monotonic(true, std::multiplies());
  case Op::And: return parts.push_back({std::min(a.low, b.low), std::min(a.high, b.high)});
  case Op::Or: return parts.push_back({std::max(a.low, b.low), std::max(a.high, b.high)});
  case Op::Divide:
    return monotonic(!mayDivideByZero, [&](Number x, Number y) {
      return isWhole ? (x - std::fmod(x, y)) / y : x / y;
    });
  case Op::Remainder: return addRemainders(parts, a, b, 1);
  case Op::ShiftLeft:
    return monotonic(hasCount, [](Number x, Number y) { return std::ldexp(x, int(y)); });
  case Op::ShiftRight:
    return monotonic(hasCount,
                     [](Number x, Number y) { return std::floor(std::ldexp(x, -int(y))); });
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor: return addBitwise(parts, op, a, b);
  default: parts.push_back(unbounded);
  }
}

Part compared(Op op, const ValueSet &a, const ValueSet &b) {
  if (op == Op::Greater || op == Op::GreaterEqual)
    return compared(op == Op::Greater ? Op::Less : Op::LessEqual, b, a);
  const auto verdict = [](bool always, bool never) { return Part{Number(always), Number(!never)}; };
  if (a.mayBeNaN || b.mayBeNaN)
    return {0, 1};
  if (op == Op::Less)
    return verdict(a.high() < b.low(), a.low() >= b.high());
  if (op == Op::LessEqual)
    return verdict(a.high() <= b.low(), a.low() > b.high());
  const bool areApart = a.high() < b.low() || b.high() < a.low(),
             areOne = a.isSingle() && b.isSingle() && !areApart;
  return op == Op::Equal ? verdict(areOne, areApart) : verdict(areApart, areOne);
}

/// A floating-point number is cut off and saturates, and a NaN gives 0.
ValueSet converted(const ValueSet &value, Scalar from, Scalar to) {
  if (isFixed(from) || isFixed(to) || to == Scalar::Bool)
    return ValueSet::any(to, value.sources);
  Parts parts = value.parts;
  if (isReal(from) && isInteger(to)) {
    const auto [lowest, highest] = limitsOf(to);
    if (to < Scalar::Int && (value.low() < lowest || value.high() > highest))
      return ValueSet::any(to, value.sources);
    for (Part &part : parts)
      part = {std::clamp(std::trunc(part.low), lowest, highest),
              std::clamp(std::trunc(part.high), lowest, highest)};
    if (value.mayBeNaN)
      parts.push_back({0, 0});
  }
  ValueSet result = ValueSet::of(to, parts, value.sources);
  result.mayBeNaN = value.mayBeNaN && isReal(to);
  return result;
}

/// A NaN loses.
ValueSet extreme(Scalar scalar, bool isLeast, const ValueSet &a, const ValueSet &b) {
  Parts parts;
  for (const Part &x : a.parts)
    for (const Part &y : b.parts)
      parts.push_back(atCorners(
          x, y, [&](Number p, Number q) { return isLeast ? std::min(p, q) : std::max(p, q); }));
  if (a.mayBeNaN)
    parts.insert(parts.end(), b.parts.begin(), b.parts.end());
  if (b.mayBeNaN)
    parts.insert(parts.end(), a.parts.begin(), a.parts.end());
  ValueSet result = ValueSet::of(scalar, parts, a.sources | b.sources);
  result.mayBeNaN = a.mayBeNaN && b.mayBeNaN;
  return result;
}

void addIntrinsic(Parts &parts, std::string_view name, Part a, Part b) {
  if (name == "floor")
    parts.push_back({std::floor(a.low), std::floor(a.high)});
  else if (name == "trunc")
    parts.push_back({std::trunc(a.low), std::trunc(a.high)});
  else if (name == "ceil" || name == "rint" || name == "nearbyint" || name == "roundf")
    parts.push_back({std::floor(a.low), std::ceil(a.high)});
  else if (name == "fabs")
    parts.push_back({std::max<Number>({a.low, -a.high, 0}), magnitudeOf(a)});
  else if (name == "fmod" && b.low > 0)
    addRemainders(parts, a, b, 0);
  else
    parts.push_back(unbounded);
}

bool isFinite(const ValueSet &value) {
  return !value.mayBeNaN && std::isfinite(value.low()) && std::isfinite(value.high());
}

} // namespace

ValueSet ValueSet::any(Scalar scalar, uint64_t sources) {
  return {{limitsOf(scalar)}, !isInteger(scalar), sources};
}

ValueSet ValueSet::of(Scalar scalar, const Parts &parts, uint64_t sources) {
  Parts fitted;
  for (const Part &part : parts)
    if (isInteger(scalar))
      addWrapped(fitted, part, limitsOf(scalar));
    else if (isFixed(scalar) || !(part.low <= part.high))
      return any(scalar, sources);
    else
      fitted.push_back(scalar == Scalar::Float ? roundedOutwards<float>(part)
                                               : roundedOutwards<double>(part));
  return {tidied(std::move(fitted)), false, sources};
}

ValueSet ValueSet::joined(const ValueSet &other) const {
  Parts both = parts;
  both.insert(both.end(), other.parts.begin(), other.parts.end());
  return {tidied(std::move(both)), mayBeNaN || other.mayBeNaN, sources | other.sources};
}

ValueSet valuesOf(const Expr &operation, std::span<const ValueSet> operands, bool isLoose) {
  const Scalar scalar = operation.type.scalar;
  const ValueSet &a = operands[0], &b = operands[std::min<size_t>(1, operands.size() - 1)];
  const uint64_t sources = a.sources | b.sources | operands.back().sources;
  const std::string_view name = operation.intrinsic ? operation.intrinsic->name : "";
  if (operation.op == Op::Convert)
    return converted(a, operation.operands[0].type.scalar, scalar);
  if (isComparison(operation.op))
    return ValueSet::of(scalar, {compared(operation.op, a, b)}, sources);
  if (name == "$min" || name == "$max" || name == "fmin" || name == "fmax")
    return extreme(scalar, name.ends_with("min"), a, b);
  if (!std::ranges::all_of(operands, isFinite))
    return ValueSet::any(scalar, sources);

  Parts parts;
  for (const Part &x : a.parts)
    for (const Part &y : b.parts)
      if (operation.intrinsic)
        addIntrinsic(parts, name, x, y);
      else if (operation.op != Op::Fma)
        addResults(parts, operation.op, scalar, x, y);
      else
        for (const Part &z : operands[2].parts)
          parts.push_back(
              {atCorners(x, y, [&](Number p, Number q) { return std::fma(p, q, z.low); }).low,
               atCorners(x, y, [&](Number p, Number q) { return std::fma(p, q, z.high); }).high});
  if (isReal(scalar) && !std::ranges::all_of(parts, [](Part each) { return each.high < endless; }))
    return ValueSet::any(scalar, sources);
  constexpr Number slack = 0x1p-21L;
  if (isLoose && isReal(scalar) && !operation.intrinsic)
    for (Part &part : parts)
      part = {part.low - slack * std::abs(part.low), part.high + slack * std::abs(part.high)};
  return ValueSet::of(scalar, parts, sources);
}

} // namespace brcc
