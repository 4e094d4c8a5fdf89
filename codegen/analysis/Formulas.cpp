#include "codegen/analysis/Formulas.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cmath>

namespace brcc {
namespace {

using namespace ir;

constexpr unsigned longestFormula = 150;
/// A float holds every whole number up to this.
constexpr int64_t exactInFloat = 1 << 24;

int32_t wrapped(int64_t value) { return static_cast<int32_t>(static_cast<uint32_t>(value)); }

Expr withNormalOperands(Expr expr) {
  for (Expr &operand : expr.operands)
    operand = normalised(std::move(operand));
  return expr;
}

unsigned lengthOf(const Expr &expr) {
  unsigned nodes = 0;
  forEachNode(expr, [&](const Expr &) { ++nodes; });
  return nodes;
}

bool isConstantRoot(const Expr &root) {
  return root.op == Op::Variable &&
         (root.variable->role == Role::Constant || root.variable->role == Role::Table);
}

} // namespace

bool isScalarWord(const Type &type) {
  return type == Type(Scalar::Int) || type == Type(Scalar::UInt);
}

Sum::Sum(const Expr &word) {
  const std::vector<Expr> &operands = word.operands;
  if (word.op == Op::Literal) {
    constant = wrapped(word.integer);
  } else if (word.op == Op::Add || word.op == Op::Subtract) {
    add(Sum(operands[0]), 1);
    add(Sum(operands[1]), word.op == Op::Add ? 1 : -1);
  } else if (word.op == Op::Negate || (word.op == Op::Convert && isScalarWord(operands[0].type))) {
    add(Sum(operands[0]), word.op == Op::Negate ? -1 : 1);
  } else if (word.op == Op::Multiply || word.op == Op::ShiftLeft) {
    Sum a(operands[0]), b(operands[1]);
    Scalar scalar = word.type.scalar;
    if (b.terms.empty())
      add(a, word.op == Op::Multiply ? b.constant : wrapped(int64_t{1} << (b.constant & 31)));
    else if (a.terms.empty() && word.op == Op::Multiply)
      add(b, a.constant);
    else
      terms.emplace_back(
          convert(binary(word.op, convert(a.toInt(), scalar), convert(b.toInt(), scalar)),
                  Scalar::Int),
          1);
  } else {
    terms.emplace_back(convert(withNormalOperands(word), Scalar::Int), 1);
  }
}

void Sum::add(const Sum &other, int32_t factor) {
  constant = wrapped(constant + int64_t{other.constant} * factor);
  for (const Term &term : other.terms) {
    auto same = std::ranges::find_if(
        terms, [&](const Term &each) { return sameTree(each.part, term.part); });
    Term &own = same == terms.end() ? terms.emplace_back(term.part, 0) : *same;
    own.factor = wrapped(own.factor + int64_t{term.factor} * factor);
  }
  std::erase_if(terms, [](const Term &term) { return term.factor == 0; });
}

int32_t Sum::factorOf(const Variable *variable) const {
  for (const Term &term : terms)
    if (term.part.op == Op::Variable && term.part.variable == variable)
      return term.factor;
  return 0;
}

Expr Sum::toInt() const {
  std::optional<Expr> total;
  auto append = [&](Expr next) {
    total = total ? binary(Op::Add, std::move(*total), std::move(next)) : std::move(next);
  };
  for (const auto &[part, factor] : terms)
    append(factor == 1 ? part : binary(Op::Multiply, part, integer(Scalar::Int, factor)));
  if (constant != 0 || !total)
    append(integer(Scalar::Int, constant));
  return std::move(*total);
}

Expr normalised(Expr expr) {
  return isScalarWord(expr.type) ? convert(Sum(expr).toInt(), expr.type.scalar)
                                 : withNormalOperands(std::move(expr));
}

void Formulas::define(const Variable &variable, const Expr &value) {
  if (!variable.type.isNumeric())
    return;
  std::vector<std::optional<Expr>> components;
  components.reserve(variable.type.width);
  for (unsigned i = 0; i < variable.type.width; ++i)
    components.push_back(of(value, i));
  known[&variable] = std::move(components);
}

std::optional<Expr> Formulas::of(const Expr &expr, unsigned component) {
  std::optional<Expr> formula = expanded(expr, component);
  if (!formula || lengthOf(*formula) > longestFormula)
    return {};
  return normalised(std::move(*formula));
}

bool Formulas::followsPosition(const Expr &formula) const {
  return std::ranges::any_of(position,
                             [&](const Variable *axis) { return mentions(formula, axis); });
}

std::optional<std::pair<int64_t, int64_t>> Formulas::rangeOf(const Sum &sum, int64_t limit) const {
  int64_t low = sum.constant, high = low;
  for (const auto &[part, factor] : sum.terms) {
    auto counter = turns.find(part.variable);
    if (part.op != Op::Variable ||
        (counter == turns.end() && std::ranges::count(position, part.variable) == 0))
      return {};
    (factor < 0 ? low : high) += factor * ((counter == turns.end() ? limit : counter->second) - 1);
    if (low < INT32_MIN || high > INT32_MAX)
      return {};
  }
  return std::pair(low, high);
}

std::optional<Expr> Formulas::expandedWhole(const Expr &expr) {
  if (expr.type.isScalar())
    return expanded(expr, 0);
  if (!expr.type.isNumeric())
    return {};
  std::vector<Expr> components;
  for (unsigned i = 0; i < expr.type.width; ++i) {
    std::optional<Expr> each = expanded(expr, i);
    if (!each)
      return {};
    components.push_back(std::move(*each));
  }
  return node(Op::Construct, expr.type, std::move(components));
}

std::optional<Expr> Formulas::expandedCall(const Expr &call, unsigned component) {
  const Function &callee = *call.callee;
  if (callee.effects.writes || std::ranges::any_of(callee.parameters, &Variable::isIndexed))
    return {};
  std::vector<Expr> arguments;
  for (const Expr &operand : call.operands) {
    std::optional<Expr> argument = expandedWhole(operand);
    if (!argument)
      return {};
    arguments.push_back(std::move(*argument));
  }
  // Seeing into a function such as clamp keeps the components of a vector apart.
  if (callee.body.size() != 1 || callee.body[0].kind != Stmt::Kind::Return)
    return ir::component(ir::call(callee, std::move(arguments)), component);
  for (size_t i = 0; i < arguments.size(); ++i)
    define(*callee.parameters[i], arguments[i]);
  return expanded(callee.body[0].operands[0], component);
}

std::optional<Expr> Formulas::expanded(const Expr &expr, unsigned component) {
  if (!expr.type.isNumeric() || expr.op == Op::Access || expr.op == Op::Word)
    return {};
  if (expr.op == Op::Literal || expr.op == Op::Extent)
    return expr;
  if (expr.op == Op::Swizzle)
    return expanded(expr.operands[0], expr.component(component));
  if (expr.op == Op::Splat || expr.op == Op::Construct)
    return expanded(expr.operands[expr.op == Op::Splat ? 0 : component], 0);
  if (expr.op == Op::Call)
    return expandedCall(expr, component);
  if (auto found = known.find(expr.variable); found != known.end())
    return found->second[component];
  if (turns.contains(expr.variable) || std::ranges::count(position, expr.variable) != 0)
    return expr;
  if (expr.op == Op::Variable || isPartOfOperand(expr)) {
    bool isFixed = isConstantRoot(rootOf(expr));
    for (const Expr *part = &expr; isPartOfOperand(*part); part = part->operands.data())
      isFixed &= part->op != Op::Element || part->operands[1].op == Op::Literal;
    return isFixed ? std::optional(ir::component(expr, component)) : std::nullopt;
  }
  std::vector<Expr> operands;
  for (const Expr &operand : expr.operands) {
    std::optional<Expr> each = expanded(operand, operand.type.width > 1 ? component : 0);
    if (!each)
      return {};
    operands.push_back(std::move(*each));
  }
  if (operands.empty())
    return {};
  Expr formula = node(expr.op, expr.type.scalar, std::move(operands));
  formula.intrinsic = expr.intrinsic;
  if (lengthOf(formula) > longestFormula)
    return {};
  return withoutFloats(std::move(formula));
}

// The int that a float equals exactly.
std::optional<Sum> Formulas::wholeNumberIn(const Expr &real) const {
  std::optional<Sum> whole;
  if (real.type != Type(Scalar::Float))
    return {};
  if (real.op == Op::Convert && real.operands[0].type == Type(Scalar::Int))
    whole = Sum(real.operands[0]);
  else if (real.op == Op::Literal && std::abs(real.real) <= exactInFloat &&
           real.real == std::trunc(real.real) && (real.real != 0 || !std::signbit(real.real)))
    whole = Sum(static_cast<int32_t>(real.real));
  if (!whole)
    return {};
  // A term that is masked lies between 0 and its mask.
  Sum rest = *whole;
  int64_t masked = 0;
  std::erase_if(rest.terms, [&](const Sum::Term &term) {
    const Expr &mask = term.part.op == Op::BitAnd ? term.part.operands[1] : term.part;
    const bool isMasked = mask.op == Op::Literal && mask.integer >= 0 && term.factor == 1;
    masked += isMasked ? mask.integer : 0;
    return isMasked;
  });
  auto range = rangeOf(rest, floatPositionLimit);
  return range && range->first >= -exactInFloat && range->second + masked <= exactInFloat
             ? whole
             : std::nullopt;
}

// Sums of whole floats, and the rounding of a float index, are done in ints.
Expr Formulas::withoutFloats(Expr expr) {
  const Expr &first = expr.operands[0];
  std::optional<Sum> whole;
  if (expr.op == Op::Clamp && first.op == Op::Convert && first.type == Type(Scalar::Index) &&
      first.operands[0].type == Type(Scalar::Int))
    return clamp(first.operands[0], expr.operands[1]);
  if (expr.op == Op::Convert && (expr.type == Scalar::Int || expr.type == Scalar::Index)) {
    whole = wholeNumberIn(first);
  } else if (expr.intrinsic && expr.intrinsic->name == "floor") {
    bool addsFraction = first.op == Op::Add && first.operands[1].op == Op::Literal &&
                        first.operands[1].real == 0.25;
    whole = wholeNumberIn(addsFraction ? first.operands[0] : first);
  } else if (expr.op == Op::Add || expr.op == Op::Subtract) {
    std::optional<Sum> other = wholeNumberIn(expr.operands[1]);
    if (whole = other ? wholeNumberIn(first) : std::nullopt; whole) {
      whole->add(*other, expr.op == Op::Add ? 1 : -1);
      whole = wholeNumberIn(convert(whole->toInt(), Scalar::Float));
    }
  }
  if (!whole)
    return expr;
  usesFloats |= followsPosition(expr);
  return convert(whole->toInt(), expr.type.scalar);
}

} // namespace brcc
