// Random expressions without side effects, whose bits the language fixes.
#pragma once

#include "generator/scope.h"

namespace fuzz {

/// A part of a variable, as text.
struct Place {
  Node text;
  Type type;
};

class Expressions {
public:
  Expressions(Dice &dice, const Scope &scope) : dice(dice), scope(scope) {}

  /// Has exactly this type. For a struct, the scope must hold a variable of it.
  Node of(const Type &type, int depth);
  /// Converts implicitly to this type.
  Node convertibleTo(const Type &type, int depth);
  Node condition(int depth);
  /// An int from 0 to `mask`; often the same for all elements.
  Node small(int mask);
  Node index(int depth);
  /// Descends through arrays and fields to a number, or perhaps only to a struct.
  Place partOf(const Variable &variable, int depth, bool stopAtStructs = false);
  Place swizzle(const Place &whole, int width, bool distinct);
  Node call(const Helper &helper, const std::vector<std::string> &outputs, int depth);

private:
  Node leaf(const Type &type, int depth);
  Node structValue(const Type &type, int depth);
  Node compound(const Type &type, int depth);
  Node operation(const Type &type, int depth);
  Node comparison(int width, int depth);
  Node construction(const Type &type, int depth);
  Node intrinsic(const Type &type, int depth);
  Node reinterpretation(const Type &type, int depth);

  Node arrayIndex(int length, int depth);
  Node gatherIndices(int rank, int depth);

  Dice &dice;
  const Scope &scope;
  bool uniformOnly = false;
};

/// A NaN's sign and payload are free, so this turns one into zero before its bits are looked at.
Node withoutNan(const Node &value, const Type &type);
/// A call of a math function on $0, and perhaps on $1.
std::string mathCall(Dice &dice);

} // namespace fuzz
