// The parts of kernels that index their gathers regularly: positions, counted loops, loads and
// running totals. Each part is spelled in one of the many ways that a user might spell it.
#pragma once

#include "generator/expressions.h"
#include "generator/launch.h"

#include <functional>

namespace fuzz {

/// An expression that mostly lies from 0 up to `extent`.
struct Index {
  std::string text;
  int extent;
  bool isReal = false;
};

/// What a counter covers. Its limits are expressions.
struct Span {
  std::string first, end;
  /// The extent of the counter as an index.
  int extent;
  bool includesEnd = false;
  bool mayBeNegative = false;
};

/// The text of a `form`.
inline std::string spell(const std::string &text, std::vector<Node> children) {
  return flatten(form(text, std::move(children)));
}

class Pattern {
public:
  using Loads = std::vector<Variable>;

  Pattern(Dice &dice, int number, Sketch &sketch, Shape shape);

  int rank() const { return static_cast<int>(shape.size()); }
  /// x is axis 0.
  Index position(int axis) const { return positions[axis]; }
  /// Now and then shifted, mirrored or scaled.
  Index varied(const Index &index, int chance);
  /// A literal, or a constant of the kernel that has this value.
  std::string number(int value, int chanceOfLiteral, bool mayBeReal = false);
  Type elementType();

  // Each gives an expression as a variable's name. The outermost index comes first.
  Variable input(const Type &type);
  Variable load(const std::vector<Index> &indices) { return load(indices, elementType()); }
  Variable load(const std::vector<Index> &indices, const Type &type);
  /// From the same gather as an earlier load with as many indices, if there is one.
  Variable loadAgain(const std::vector<Index> &indices);
  /// From a table in the source.
  Variable lookUp(const Index &index);
  /// The name of a gather of one dimension, or of an input if `extent` is 0, that holds places.
  std::string places(const Type &type, int extent, const char *filler, int count);
  /// The name of a scatter.
  std::string scatter(const Type &type, const Shape &extents);

  /// Now and then one that ends early, skips turns, or changes its counter.
  Node loop(const Span &span, const std::function<Node(const Index &)> &body);
  /// Statements that add all these values to a running total.
  Node accumulate(Loads loads);
  /// An expression that depends on each of these values.
  Node combine(const Loads &loads, const Type &type);
  Node condition(const Loads &loads);
  void output(const Type &type, const Node &value);

  /// The test whose kernel runs these statements, and writes the totals to outputs.
  Node finish(const Node &statements);

  Dice &dice;
  const Shape shape;

private:
  struct Gather {
    std::string name;
    Type type;
    size_t indices;
    /// Where the indices are flattened to one: the extent of each, as an expression.
    std::vector<std::string> widths;
    /// A function that loads from it, if that is how the kernel does.
    std::string reader;
  };

  std::string localName(const char *prefix) { return prefix + std::to_string(names++); }
  std::string globalName(const char *prefix);
  void choosePositions();
  /// A parameter that the kernel only reads.
  void pass(const std::string &name, const std::string &declaration, const Node &argument);
  void passGather(const Gather &gather, const Shape &extents);
  Variable access(const Gather &gather, const std::vector<Index> &indices);
  Node passOutput(const std::string &name, const Type &type);
  Node disturbance(const std::string &counter, bool mayContinue, bool maySkip);
  Variable total();
  Node update(const Variable &total, const Loads &loads);
  Node asNumber(const Variable &value, const Type &type);
  Scope scopeWith(const Loads &loads) const;
  Node inHelper(const Node &statements);

  const int testNumber;
  Sketch &sketch;
  Launch launch;
  /// The statements lie in a function that the kernel calls.
  const bool usesHelper;
  /// That of most values.
  const Type common;
  Scope scope;
  std::vector<Index> positions;
  std::vector<Gather> gathers;
  std::vector<Variable> totals;
  Node declarations = list(""), start = list(""), startOfTotals = list(""), end = list("");
  /// What a helper takes and is given.
  Node helperParameters = list(", "), helperArguments = list(", ");
  bool hasStream = false;
  int names = 0;
};

} // namespace fuzz
