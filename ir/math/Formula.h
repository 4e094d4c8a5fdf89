// The notation in which the math functions are written: C++ expressions that build IR. One text
// serves float and double, alone or in lanes.
#pragma once

#include "ir/Build.h"

#include <functional>
#include <initializer_list>

namespace brcc::ir::math {

class Library;

/// Numbers for each type. A polynomial starts with its lowest term.
struct Table {
  std::initializer_list<double> floats, doubles;
};

/// A function while it is written.
struct Body {
  Library &library;
  /// That of its parameters and its result.
  Type real;
  Block *statements;
};

/// An expression, which is worked out again wherever it is used. It is real, a truth value, or a
/// word: an unsigned integer as large as the real type.
class Term {
public:
  Term(Body &body, Expr expr) : body(&body), expr(std::move(expr)) {}
  /// A number takes the type of what it meets.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Term(Number number)
      : expr(std::is_integral_v<Number> ? integer(Scalar::Long, static_cast<int64_t>(number))
                                        : real(Scalar::Double, static_cast<double>(number))) {}

  /// Null for a number.
  Body *body = nullptr;
  Expr expr;
};

/// A variable, which holds the term that it is made from.
class Value : public Term {
public:
  Value(const Term &term);
  Value(Body &body, const Variable &parameter) : Term(body, read(parameter)) {}
};

/// How a real type lies in its word.
struct Format {
  explicit Format(const Term &any);

  bool isDouble;
  /// The bits of the word and of the stored fraction, and the exponent's bias.
  int bits, fraction, bias;

  template <class T> T either(T forFloat, T forDouble) const {
    return isDouble ? forDouble : forFloat;
  }
  uint64_t signBit() const { return uint64_t{1} << (bits - 1); }
  uint64_t fractionBits() const { return (uint64_t{1} << fraction) - 1; }
  uint64_t bitsOf(double number) const;
  double leastNormal() const;
  /// Adding this rounds a number to a whole one, which then lies in the low bits of the sum.
  double shifter() const;
  /// The numbers of a table.
  const double *operator[](const Table &table) const {
    return either(table.floats, table.doubles).begin();
  }
};

Term operator+(const Term &a, const Term &b);
Term operator-(const Term &a, const Term &b);
Term operator*(const Term &a, const Term &b);
Term operator/(const Term &a, const Term &b);
Term operator&(const Term &a, const Term &b);
Term operator|(const Term &a, const Term &b);
Term operator^(const Term &a, const Term &b);
Term operator<<(const Term &a, const Term &b);
Term operator>>(const Term &a, const Term &b);
Term operator<(const Term &a, const Term &b);
Term operator<=(const Term &a, const Term &b);
Term operator>(const Term &a, const Term &b);
Term operator>=(const Term &a, const Term &b);
Term operator==(const Term &a, const Term &b);
Term operator!=(const Term &a, const Term &b);
Term operator&&(const Term &a, const Term &b);
Term operator||(const Term &a, const Term &b);
Term operator!(const Term &a);
Term operator-(const Term &a);

Term fma(const Term &a, const Term &b, const Term &c);
/// Between two numbers, it gives a real.
Term select(const Term &condition, const Term &whenTrue, const Term &whenFalse);
/// One of the table of intrinsics.
Term intrinsic(std::string_view name, const std::vector<Term> &arguments);
inline Term abs(const Term &x) { return intrinsic("fabs", {x}); }
inline Term sqrt(const Term &x) { return intrinsic("sqrt", {x}); }

/// The same bits, as a word and as a real.
Term wordOf(const Term &real);
Term realOf(const Term &word);
/// The value of a word or a truth value as a real, and of a truth value as a word.
Term toReal(const Term &value);
Term toWord(const Term &truth);

/// A number with the type of the model.
Term like(const Term &model, const Term &number);
Term isNan(const Term &x);
Term signBitOf(const Term &x);
/// Flips the sign of x if the word has its sign bit set. It must have no other.
Term flipped(const Term &x, const Term &signBit);
/// A NaN stays one.
Term atMost(const Value &x, double most);
Term atLeast(const Value &x, double least);
/// Rounds a number that is not negative to a whole one; halves go to the even one.
Term nearestWhole(const Value &x);
/// 2^n, for a whole n that gives a normal number.
Term powerOfTwo(const Term &n);
Value polynomial(const Table &coefficients, const Value &x);

using Definition = Term (*)(const Value &x, const Value &y);

/// Where the condition holds, the variables take what `values` gives. That is worked out only if
/// some lane needs it.
void when(const Value &condition, const std::vector<Value> &variables,
          const std::function<std::vector<Term>()> &values);
/// `usual`, or where the condition holds what a function of its own makes of x and y.
Term unless(const Value &condition, const Term &usual, const char *name, Definition rare,
            const Value &x, const Value &y);
/// Applies a step for as long as a condition holds, in each lane.
Term repeat(const Value &first, const std::function<Term(const Value &)> &condition,
            const std::function<Term(const Value &)> &step);

/// A number with about twice the digits, as a sum.
struct Pair {
  Value high, low;
};

Pair exactProduct(const Value &a, const Term &b);
/// `large` must be a multiple of the last bit of `small`, as it is if it is no smaller.
Pair exactSum(const Value &large, const Value &small);

} // namespace brcc::ir::math
