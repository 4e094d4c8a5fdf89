#include "ir/Intrinsics.h"
#include "ir/Composites.h"
#include "support/Text.h"

#include <unordered_map>

namespace brcc::ir {
namespace {

using enum Domain;
using R = Result;
namespace c = composite;

// The reference back end's functions are in brook/reference.h.
#define MATH1(name, approximate, summary)                                                          \
  {#name, "x", Real, R::Same, summary, #name "($0)", "ref::" #name "($0)", approximate}
#define MATH2(name, approximate, summary)                                                          \
  {#name, "x, y", Real, R::Same, summary, #name "($0, $1)", "ref::" #name "($0, $1)", approximate}
#define BITS(name, domain, result)                                                                 \
  {"as_" #name,                                                                                    \
   "x",                                                                                            \
   domain,                                                                                         \
   result,                                                                                         \
   "The same bits as " #name ".",                                                                  \
   "as_" #name "$N($0)",                                                                           \
   "ref::bitsAs<ref::" #name "_t>($0)"}
#define BUILT(name, parameters, domain, result, summary, ...)                                      \
  {name, parameters, domain, result, summary, {}, {}, false, __VA_ARGS__}
#define ESTIMATE(operation, arguments)                                                             \
  {.name = "$" #operation,                                                                         \
   .parameters = (arguments),                                                                      \
   .domain = Real,                                                                                 \
   .result = R::Same,                                                                              \
   .isInternal = true}
#define INTEGER_CHOICE(builtin)                                                                    \
  {.name = "$" #builtin,                                                                           \
   .parameters = "a, b",                                                                           \
   .domain = Integer,                                                                              \
   .result = R::Same,                                                                              \
   .opencl = #builtin "($0, $1)",                                                                  \
   .reference = "ref::" #builtin "($0, $1)",                                                       \
   .isInternal = true}

constexpr bool exact = false, inexact = true;

constexpr Intrinsic table[] = {
    BUILT("abs", "x", Number, R::Same, "Absolute value, of floats too.", c::abs),
    MATH1(acos, inexact, "Inverse cosine."),
    MATH1(acosh, inexact, "Inverse hyperbolic cosine."),
    BUILT("all", "x", Number, R::OneTruth, "1 if no component is zero.", c::all),
    BUILT("any", "x", Number, R::OneTruth, "1 if some component is not zero.", c::any),
    BITS(double, Long, R::Double),
    BITS(float, Word, R::Float),
    BITS(int, Word, R::Int),
    BITS(long, Long, R::Long),
    BITS(uint, Word, R::UInt),
    BITS(ulong, Long, R::ULong),
    MATH1(asin, inexact, "Inverse sine."),
    MATH1(asinh, inexact, "Inverse hyperbolic sine."),
    MATH1(atan, inexact, "Inverse tangent."),
    {"atan2", "y, x", Real, R::Same, "The angle of the point (x, y).", "atan2($0, $1)",
     "ref::atan2($0, $1)", inexact},
    MATH1(atanh, inexact, "Inverse hyperbolic tangent."),
    BUILT("bitselect", "a, b, mask", Integer, R::Same,
          "The bits of b where mask has ones, else of a.", c::bitselect),
    MATH1(cbrt, inexact, "Cube root."),
    MATH1(ceil, exact, "Rounds up."),
    BUILT("clamp", "x, low, high", Number, R::Same, "min(max(x, low), high).", c::clamp),
    {"clz", "x", Integer, R::Same, "The number of leading zero bits.", "clz($0)", "ref::clz($0)"},
    MATH2(copysign, exact, "x with the sign of y."),
    MATH1(cos, inexact, "Cosine."),
    MATH1(cosh, inexact, "Hyperbolic cosine."),
    BUILT("cross", "a, b", Real3, R::Same, "Cross product.", c::cross),
    BUILT("degrees", "x", Real, R::Same, "Radians to degrees.", c::degrees),
    BUILT("distance", "a, b", Real, R::Scalar, "length(a - b).", c::distance),
    ESTIMATE(divide, "x, y"),
    BUILT("dot", "a, b", Number, R::Scalar, "Dot product.", c::dot),
    MATH1(erf, inexact, "The error function."),
    MATH1(erfc, inexact, "1 - erf(x)."),
    MATH1(exp, inexact, "e to the power x."),
    MATH1(exp10, inexact, "10 to the power x."),
    MATH1(exp2, inexact, "2 to the power x."),
    MATH1(expm1, inexact, "exp(x) - 1."),
    MATH1(fabs, exact, "Absolute value."),
    MATH2(fdim, exact, "x - y if that is positive, else 0."),
    MATH1(floor, exact, "Rounds down."),
    {"fma", "a, b, c", Real, R::Same, "a * b + c with one rounding.", "fma($0, $1, $2)",
     "ref::fma($0, $1, $2)"},
    MATH2(fmax, exact, "The greater; a NaN loses, and 0 is above -0."),
    MATH2(fmin, exact, "The lesser; a NaN loses, and -0 is below 0."),
    MATH2(fmod, exact, "The remainder of x / y, with the sign of x."),
    BUILT("frac", "x", Real, R::Same, "x - floor(x).", c::frac),
    BUILT("frc", "x", Real, R::Same, "The same as frac.", c::frac),
    BUILT("frexp", "x, out exponent", Real, R::Same, "Splits x into a mantissa and a power of two.",
          c::mantissa, c::exponent),
    MATH2(hypot, inexact, "sqrt(x * x + y * y), without overflow."),
    BUILT("ilogb", "x", Real, R::Int, "logb(x) as an int.", c::ilogb),
    BUILT("isfinite", "x", Real, R::Truth, "1 unless x is infinite or NaN.", c::isfinite),
    BUILT("isinf", "x", Real, R::Truth, "1 if x is infinite.", c::isinf),
    BUILT("isnan", "x", Real, R::Truth, "1 if x is NaN.", c::isnan),
    BUILT("isnormal", "x", Real, R::Truth, "1 if x is finite, and neither zero nor subnormal.",
          c::isnormal),
    {"ldexp", "x, exponent", Real, R::Same, "x times 2 to a whole power.",
     "ldexp($0, convert_int$N(fmin(fmax($1, ($T)(-4000)), ($T)(4000))))", "ref::ldexp($0, $1)"},
    BUILT("len", "v", Real, R::Scalar, "The same as length.", c::length),
    BUILT("length", "v", Real, R::Scalar, "Euclidean length.", c::length),
    BUILT("lerp", "a, b, t", Real, R::Same, "a + t * (b - a).", c::lerp),
    MATH1(lgamma, inexact, "The logarithm of the gamma function's magnitude."),
    BUILT("llrint", "x", Real, R::Long, "rint(x) as a long.", c::llrint),
    BUILT("llround", "x", Real, R::Long, "roundf(x) as a long.", c::llround),
    MATH1(log, inexact, "Natural logarithm."),
    MATH1(log10, inexact, "Logarithm to base 10."),
    MATH1(log1p, inexact, "log(1 + x)."),
    MATH1(log2, inexact, "Logarithm to base 2."),
    MATH1(logb, exact, "The binary exponent."),
    BUILT("lrint", "x", Real, R::Long, "rint(x) as a long.", c::llrint),
    BUILT("lround", "x", Real, R::Long, "roundf(x) as a long.", c::llround),
    BUILT("max", "a, b", Number, R::Same, "The greater; a NaN loses, and 0 is above -0.", c::max),
    INTEGER_CHOICE(max),
    BUILT("min", "a, b", Number, R::Same, "The lesser; a NaN loses, and -0 is below 0.", c::min),
    INTEGER_CHOICE(min),
    BUILT("modf", "x, out whole", Real, R::Same, "Splits x into a fraction and a whole part.",
          c::fraction, c::wholePart),
    {"mul_hi", "a, b", Integer, R::Same, "The high half of a * b.", "mul_hi($0, $1)",
     "ref::mulHigh($0, $1)"},
    {"nearbyint", "x", Real, R::Same, "The same as rint.", "rint($0)", "ref::rint($0)"},
    MATH2(nextafter, exact, "The neighbour of x in the direction of y."),
    BUILT("normalize", "v", Real, R::Same, "v / length(v).", c::normalize),
    {"popcount", "x", Integer, R::Same, "The number of one bits.", "popcount($0)",
     "ref::popcount($0)"},
    MATH2(pow, inexact, "x to the power y."),
    BUILT("radians", "x", Real, R::Same, "Degrees to radians.", c::radians),
    BUILT("reflect", "v, normal", Real, R::Same, "v mirrored in a surface with a unit normal.",
          c::reflect),
    MATH2(remainder, exact, "x - y * rint(x / y), exactly."),
    BUILT("remquo", "x, y, out quotient", Real, R::Same,
          "remainder(x, y), and the quotient's sign and low three bits.", c::remainder,
          c::quotient),
    MATH1(rint, exact, "Rounds to the nearest whole number; halves go to the even one."),
    {"rotate", "x, count", Integer, R::Same, "Rotates the bits left.", "rotate($0, $1)",
     "ref::rotate($0, $1)"},
    BUILT("round", "x", Real, R::Same, "Rounds to the nearest whole number; halves go up.",
          c::round),
    {"roundf", "x", Real, R::Same, "C's round: halves go away from zero.", "round($0)",
     "ref::roundf($0)"},
    MATH1(rsqrt, inexact, "1 / sqrt(x)."),
    BUILT("saturate", "x", Real, R::Same, "clamp(x, 0, 1).", c::saturate),
    BUILT("scalbn", "x, exponent", Real, R::Same, "The same as ldexp.", c::scale),
    BUILT("select", "a, b, condition", Number, R::Same, "condition ? b : a.", c::select),
    BUILT("sign", "x", Number, R::Same, "-1, 0 or 1.", c::sign),
    BUILT("signbit", "x", Real, R::Truth, "1 if the sign bit is set.", c::signbit),
    MATH1(sin, inexact, "Sine."),
    MATH1(sinh, inexact, "Hyperbolic sine."),
    BUILT("smoothstep", "low, high, x", Real, R::Same, "A smooth rise from 0 at low to 1 at high.",
          c::smoothstep),
    MATH1(sqrt, exact, "Square root."),
    ESTIMATE(sqrt, "x"),
    BUILT("step", "edge, x", Real, R::Same, "0 if x < edge, else 1.", c::step),
    MATH1(tan, inexact, "Tangent."),
    MATH1(tanh, inexact, "Hyperbolic tangent."),
    MATH1(tgamma, inexact, "The gamma function."),
    MATH1(trunc, exact, "Rounds towards zero."),
};

} // namespace

std::span<const Intrinsic> intrinsics() { return table; }

const Intrinsic *findIntrinsic(std::string_view name) {
  // Never destroyed, because a program's static destructors may launch kernels.
  static const auto &byName = []() -> auto & {
    auto &entries = *new std::unordered_map<std::string_view, const Intrinsic *>;
    for (const Intrinsic &entry : table)
      entries[entry.name] = &entry;
    return entries;
  }();
  auto found = byName.find(name);
  return found == byName.end() ? nullptr : found->second;
}

Type resultOf(const Intrinsic &intrinsic, const Type &common) {
  switch (intrinsic.result) {
  case R::Same: break;
  case R::Scalar: return common.scalar;
  case R::Truth: return common.with(Scalar::Bool);
  case R::OneTruth: return Scalar::Bool;
  case R::Int: return common.with(Scalar::Int);
  case R::UInt: return common.with(Scalar::UInt);
  case R::Long: return common.with(Scalar::Long);
  case R::ULong: return common.with(Scalar::ULong);
  case R::Float: return common.with(Scalar::Float);
  case R::Double: return common.with(Scalar::Double);
  }
  return common;
}

std::vector<std::string_view> Intrinsic::parameterNames() const {
  std::vector<std::string_view> names;
  for (size_t start = 0; start < parameters.size();) {
    size_t end = std::min(parameters.find(", ", start), parameters.size());
    names.push_back(parameters.substr(start, end - start));
    start = end + 2;
  }
  return names;
}

std::string Intrinsic::signature() const {
  std::string type = domain == Real3 ? "float3" : "T";
  std::vector<std::string> declared;
  for (std::string_view parameter : parameterNames())
    declared.push_back(parameter.starts_with("out ") ? cat("out ", type, parameter.substr(3))
                                                     : cat(type, ' ', parameter));
  Scalar scalar = resultOf(*this, Scalar::Float).scalar;
  std::string returned = result == R::Same     ? type
                         : result == R::Scalar ? "scalar"
                                               : cat(nameOf(std::max(scalar, Scalar::Int)),
                                                     result == R::OneTruth ? "" : "N");
  return cat(returned, ' ', name, '(', join(declared), ')');
}

} // namespace brcc::ir
