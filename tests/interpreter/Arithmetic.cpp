#include "tests/interpreter/Arithmetic.h"
#include "ir/Atomics.h"
#include "ir/Intrinsics.h"
#include "tests/interpreter/Memory.h"

#include <brook/abi_math.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <unordered_map>

namespace brcc::interpreter {
namespace {

using namespace ir;
using Wide = __int128;

Wide integerOf(Bits bits, Scalar scalar) {
  return isSigned(scalar) ? Wide{static_cast<int64_t>(bits)} : Wide{bits};
}

Bits wrapped(Wide value, Scalar scalar) {
  return loadScalar(reinterpret_cast<const std::byte *>(&value), scalar);
}

double realOf(Bits bits, Scalar scalar) {
  return scalar == Scalar::Float ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                 : std::bit_cast<double>(bits);
}

/// Rounding the double result of + - * / or sqrt to float gives what float arithmetic gives.
Bits bitsOf(double value, Scalar scalar) {
  return scalar == Scalar::Float ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                 : std::bit_cast<Bits>(value);
}

template <class T> bool compared(Op op, T a, T b) {
  switch (op) {
  case Op::Less: return a < b;
  case Op::LessEqual: return a <= b;
  case Op::Greater: return a > b;
  case Op::GreaterEqual: return a >= b;
  case Op::Equal: return a == b;
  default: return a != b;
  }
}

double realResult(Op op, double a, double b) {
  switch (op) {
  case Op::Negate: return -a;
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  default: return a / b;
  }
}

/// Before it wraps.
Wide exactResult(Op op, Wide a, Wide b, unsigned bits) {
  switch (op) {
  case Op::Negate: return -a;
  case Op::Not: return a == 0;
  case Op::Complement: return ~a;
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return static_cast<Wide>(static_cast<unsigned __int128>(a) * b);
  case Op::Divide: return b == 0 ? 0 : a / b;
  case Op::Remainder: return b == 0 ? 0 : a % b;
  case Op::ShiftLeft: return a << (b & (bits - 1));
  case Op::ShiftRight: return a >> (b & (bits - 1));
  case Op::And:
  case Op::BitAnd: return a & b;
  case Op::Or:
  case Op::BitOr: return a | b;
  default: return a ^ b;
  }
}

/// `scalar` is what the operands' type stands for.
Bits integerResult(const Expr &expr, Scalar scalar, Wide a, Wide b) {
  Wide result = exactResult(expr.op, a, b, 8 * sizeOf(scalar));
  if (expr.safe || expr.type.scalar == Scalar::Index) {
    bool divides = has(expr.op, trait::Divides);
    Wide checked = divides && b != 0 ? a / b : result;
    if (divides && b == 0)
      stop("an unguarded division is by zero");
    if ((divides || has(expr.op, trait::Wraps)) && isSigned(scalar) &&
        (checked < lowestOf(scalar) || checked > highestOf(scalar)))
      stop("an unguarded '", spellingOf(expr.op), "' overflows");
  }
  return wrapped(result, scalar);
}

Bits converted(Bits value, Scalar from, Scalar to) {
  if (!isReal(from) && !isReal(to))
    return wrapped(integerOf(value, from), to);
  if (!isReal(from))
    return bitsOf(to == Scalar::Float ? static_cast<float>(integerOf(value, from))
                                      : static_cast<double>(integerOf(value, from)),
                  to);
  double real = realOf(value, from);
  if (isReal(to))
    return bitsOf(real, to);
  if (std::isnan(real))
    return 0;
  return wrapped(std::clamp<Wide>(static_cast<Wide>(std::clamp(real, -1e30, 1e30)), lowestOf(to),
                                  highestOf(to)),
                 to);
}

Bits fused(Scalar scalar, double a, double b, double c) {
  return bitsOf(scalar == Scalar::Float ? std::fmaf(a, b, c) : std::fma(a, b, c), scalar);
}

template <class T> T realIntrinsic(std::string_view name, T x, T y) {
#define EXACT(name) {#name, [](T a, T) { return std::name(a); }},
#define ONE(name) {#name, [](T a, T) { return brook::abi::math::name(a); }},
#define TWO(name) {#name, [](T a, T b) { return brook::abi::math::name(a, b); }},
  // clang-format off
  static const std::unordered_map<std::string_view, T (*)(T, T)> functions = {
      EXACT(ceil) EXACT(fabs) EXACT(floor) EXACT(nearbyint) EXACT(rint) EXACT(sqrt) EXACT(trunc)
      BROOK_MATH_FUNCTIONS(ONE, TWO)
      {"copysign", [](T a, T b) { return std::copysign(a, b); }}};
  // clang-format on
#undef EXACT
#undef ONE
#undef TWO
  return functions.at(name)(x, y);
}

Wide integerIntrinsic(std::string_view name, Wide a, Wide b, unsigned bits) {
  Bits own = static_cast<Bits>(a) & (~Bits{0} >> (64 - bits));
  if (name == "$min" || name == "$max")
    return name == "$min" ? std::min(a, b) : std::max(a, b);
  if (name == "clz" || name == "popcount")
    return name == "clz" ? bits - std::bit_width(own) : std::popcount(own);
  if (name == "mul_hi")
    return exactResult(Op::Multiply, a, b, bits) >> bits;
  Wide shifted = Wide{own} << (b & (bits - 1));
  return shifted | shifted >> bits;
}

Bits intrinsicResult(const Expr &expr, Scalar from, Bits a, Bits b, Bits c) {
  const Intrinsic &intrinsic = *expr.intrinsic;
  if (intrinsic.domain == Domain::Word || intrinsic.domain == Domain::Long)
    return wrapped(a, expr.type.scalar);
  if (!isReal(from))
    return wrapped(
        integerIntrinsic(intrinsic.name, integerOf(a, from), integerOf(b, from), 8 * sizeOf(from)),
        from);
  double x = realOf(a, from), y = realOf(b, from);
  if (intrinsic.name == "fma")
    return fused(from, x, y, realOf(c, from));
  return bitsOf(from == Scalar::Float ? realIntrinsic<float>(intrinsic.name, x, y)
                                      : realIntrinsic(intrinsic.name, x, y),
                from);
}

template <class T> Bits loadAs(const std::byte *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return static_cast<Bits>(value);
}

} // namespace

Bits loadScalar(const std::byte *from, Scalar scalar) {
  switch (scalar) {
  case Scalar::Char: return loadAs<int8_t>(from);
  case Scalar::Short: return loadAs<int16_t>(from);
  case Scalar::Int: return loadAs<int32_t>(from);
  case Scalar::Bool:
  case Scalar::UChar:
  case Scalar::Fixed: return loadAs<uint8_t>(from);
  case Scalar::UShort:
  case Scalar::ShortFixed: return loadAs<uint16_t>(from);
  case Scalar::UInt:
  case Scalar::Float: return loadAs<uint32_t>(from);
  case Scalar::Long:
  case Scalar::ULong:
  case Scalar::Double:
  case Scalar::Index: break;
  }
  return loadAs<uint64_t>(from);
}

void storeScalar(std::byte *to, Scalar scalar, Bits value) {
  std::memcpy(to, &value, sizeOf(scalar));
}

Bits compute(const Expr &expr, bool wide, Bits a, Bits b, Bits c) {
  auto actual = [&](Scalar scalar) {
    return scalar != Scalar::Index ? scalar : wide ? Scalar::Long : Scalar::Int;
  };
  Scalar from = actual(expr.operands[0].type.scalar);
  if (expr.op == Op::Convert)
    return converted(a, from, actual(expr.type.scalar));
  if (expr.op == Op::Intrinsic)
    return intrinsicResult(expr, from, a, b, c);
  if (expr.op == Op::Fma)
    return fused(from, realOf(a, from), realOf(b, from), realOf(c, from));
  if (isReal(from))
    return isComparison(expr.op)
               ? compared(expr.op, realOf(a, from), realOf(b, from))
               : bitsOf(realResult(expr.op, realOf(a, from), realOf(b, from)), from);
  return isComparison(expr.op) ? compared(expr.op, integerOf(a, from), integerOf(b, from))
                               : integerResult(expr, from, integerOf(a, from), integerOf(b, from));
}

Bits updated(Atomic atomic, Scalar scalar, Bits old, Bits operand) {
  if (exchanges(atomic))
    return operand;
  if (isBitwise(atomic))
    return atomic == Atomic::And  ? old & operand
           : atomic == Atomic::Or ? old | operand
                                  : old ^ operand;
  if (isReal(scalar)) {
    double a = realOf(old, scalar), b = realOf(operand, scalar);
    return bitsOf(atomic == Atomic::Add
                      ? a + b
                      : realIntrinsic(atomic == Atomic::Min ? "fmin" : "fmax", a, b),
                  scalar);
  }
  Wide a = integerOf(old, scalar), b = integerOf(operand, scalar);
  return wrapped(atomic == Atomic::Add   ? a + b
                 : atomic == Atomic::Min ? std::min(a, b)
                                         : std::max(a, b),
                 scalar);
}

} // namespace brcc::interpreter
