// Scalar types, and the guards that keep arithmetic on them within what C++ defines.
#pragma once

#include "generator/dice.h"
#include "generator/node.h"

namespace fuzz::cxx {

/// From Int on, the usual conversions choose the later of two. Unknown is left to the compilers.
enum Rank { Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double, Unknown };

struct Scalar {
  Rank rank = Unknown;
  std::string name; ///< empty if it cannot be spelt

  bool isReal() const { return rank == Float || rank == Double; }
  bool isInteger() const { return rank < Float; }
};

struct Value {
  Node node;
  Scalar type;

  operator Node() const { return node; }
};

Scalar scalar(Rank rank);
Scalar randomScalar(Dice &dice);
Scalar commonType(const Scalar &a, const Scalar &b);
Value literal(Dice &dice, Rank rank);

/// Of the same type, and from 0 to below 64, which every type can hold or convert.
Value tamed(const Value &value);
/// Safe to convert to the type.
Value fitted(const Value &value, const Scalar &type);
Value cast(Dice &dice, const Value &value, const Scalar &type);
Value arithmetic(Dice &dice, const Value &a, const Value &b);

} // namespace fuzz::cxx
