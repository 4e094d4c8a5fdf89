// Recognises what a reduction's body does to its result.
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::ir {
namespace {

/// Conversions between integers, as in a sum of chars, wrap like the operation itself.
const Expr &withoutWrapping(const Expr &expr, unsigned bytes) {
  bool wraps = expr.op == Op::Convert && isInteger(expr.type.scalar) &&
               isInteger(expr.operands[0].type.scalar) && sizeOf(expr.type.scalar) >= bytes;
  return wraps ? withoutWrapping(expr.operands[0], bytes) : expr;
}

bool isCommutativeOperation(const Expr &expr) {
  if (expr.op == Op::Intrinsic)
    return std::ranges::count(std::array{"fmin", "fmax", "$min", "$max"}, expr.intrinsic->name);
  return has(expr.op, trait::Commutes);
}

class Classifier {
public:
  explicit Classifier(const Function &reduction)
      : input(reduction.find(Role::Input)), result(reduction.find(Role::Reduce)) {}

  OperatorFacts run(const Block &body) {
    OperatorFacts facts;
    std::vector<uint64_t> touched;
    facts.commutative = std::ranges::all_of(
        body, [&](const Stmt &stmt) { return combinesCounterparts(stmt, touched); });
    // A member that the body leaves alone keeps the first element's value, so order matters.
    std::ranges::sort(touched);
    facts.commutative &=
        std::ranges::equal(touched, scalarsOf(result->type), {}, {}, &ScalarAt::offset);
    for (const Stmt &stmt : body)
      if (stmt.kind == Stmt::Kind::Assign && !facts.notAssociative)
        judge(stmt, facts);
    return facts;
  }

private:
  static uint64_t offsetOf(const Expr &place) {
    if (place.op == Op::Field)
      return offsetOf(place.operands[0]) + place.field().offset;
    if (place.op == Op::Element)
      return offsetOf(place.operands[0]) + place.operands[1].integer * place.type.size();
    return place.op == Op::Swizzle ? offsetOf(place.operands[0]) : 0;
  }

  Expr counterpartOf(Expr place) const {
    rootOf(place).variable = input;
    return place;
  }

  bool isResultPart(const Expr &place) const {
    bool fixed = place.type.isNumeric() && rootOf(place).variable == result;
    forEachNode(place, [&](const Expr &part) {
      fixed &= part.op != Op::Element || part.operands[1].op == Op::Literal;
    });
    return fixed;
  }

  bool combinesCounterparts(const Stmt &stmt, std::vector<uint64_t> &touched) const {
    if (stmt.kind != Stmt::Kind::Assign || !isResultPart(stmt.operands[0]))
      return false;
    const Expr &place = stmt.operands[0];
    unsigned bytes = sizeOf(place.type.scalar);
    const Expr &value = withoutWrapping(stmt.operands[1], bytes);
    if (!isCommutativeOperation(value))
      return false;
    for (unsigned i = 0; i < place.type.width; ++i)
      touched.push_back(offsetOf(place) +
                        bytes * (place.op == Op::Swizzle ? place.component(i) : i));
    const Expr &a = withoutWrapping(value.operands[0], bytes);
    const Expr &b = withoutWrapping(value.operands[1], bytes);
    Expr other = counterpartOf(place);
    return (sameTree(a, place) && sameTree(b, other)) || (sameTree(b, place) && sameTree(a, other));
  }

  /// Whether the expression is arithmetic on the input alone that changes it.
  bool transformsInput(const Expr &expr) const {
    bool computes = false, foreign = false;
    forEachNode(expr, [&](const Expr &part) {
      computes |= has(part.op, trait::Wraps | trait::Divides) || part.op == Op::Fma ||
                  part.op == Op::Intrinsic || isComparison(part.op);
      foreign |= part.variable && part.variable != input;
    });
    return computes && !foreign && mentions(expr, input);
  }

  void judge(const Stmt &stmt, OperatorFacts &facts) const {
    const Expr &place = stmt.operands[0];
    if (!isResultPart(place))
      return;
    unsigned bytes = sizeOf(place.type.scalar);
    const Expr &value = withoutWrapping(stmt.operands[1], bytes);
    auto is = [&](size_t operand, const Expr &wanted) {
      return sameTree(withoutWrapping(value.operands[operand], bytes), wanted);
    };
    Expr other = counterpartOf(place);
    bool broken = false;
    if (value.op == Op::Subtract || value.op == Op::Divide || value.op == Op::Remainder)
      broken = (is(0, place) && is(1, other)) || (is(1, place) && is(0, other));
    if (value.op == Op::Add || value.op == Op::Multiply)
      facts.transformsInput = (is(0, place) && transformsInput(value.operands[1])) ||
                              (is(1, place) && transformsInput(value.operands[0]));
    if (value.op == Op::Fma)
      facts.transformsInput =
          is(2, place) &&
          transformsInput(binary(Op::Multiply, value.operands[0], value.operands[1]));
    if (broken || facts.transformsInput)
      facts.notAssociative = stmt.range;
  }

  const Variable *input;
  const Variable *result;
};

} // namespace

OperatorFacts classifyOperator(const Function &reduction) {
  return Classifier(reduction).run(reduction.body);
}

} // namespace brcc::ir
