#include "ir/math/Formula.h"
#include "ir/math/Library.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace brcc::ir::math {
namespace {

Type wordType(const Body &body) {
  return body.real.with(integerOfSize(sizeOf(body.real.scalar), false));
}

Expr typed(const Term &term, const Type &type) {
  return term.body ? term.expr : splat(convert(term.expr, type.scalar), type.width);
}

/// The terms as operands of one type, and their function.
std::pair<Body &, std::vector<Expr>> unified(const std::vector<Term> &terms) {
  const Term &model = *std::ranges::find_if(terms, [](const Term &each) { return each.body; });
  std::vector<Expr> operands;
  operands.reserve(terms.size());
  for (const Term &term : terms)
    operands.push_back(typed(term, model.expr.type));
  return {*model.body, std::move(operands)};
}

Term operation(Op op, const Term &a, const Term &b) {
  auto [body, operands] = unified({a, b});
  return {body, binary(op, std::move(operands[0]), std::move(operands[1]))};
}

Term declared(const Term &term) {
  Body &body = *term.body;
  const Variable &variable = body.library.arena.add(Variable{.name = "v", .type = term.expr.type});
  body.statements->push_back(declare(variable, term.expr));
  return {body, read(variable)};
}

Expr inAnyLane(const Term &condition) {
  return condition.expr.type.width == 1 ? condition.expr
                                        : node(Op::AnyLane, Scalar::Bool, {condition.expr});
}

Term horner(const double *lowest, size_t count, size_t stride, const Value &x) {
  const size_t rest = count - std::min(count, stride);
  return rest == 0 ? Term(*lowest) : fma(horner(lowest + stride, rest, stride, x), x, *lowest);
}

} // namespace

Value::Value(const Term &term) : Term(declared(term)) {}

Format::Format(const Term &any)
    : isDouble(any.body->real.scalar == Scalar::Double), bits(either(32, 64)),
      fraction(either(23, 52)), bias(either(127, 1023)) {}

uint64_t Format::bitsOf(double number) const {
  return isDouble ? std::bit_cast<uint64_t>(number)
                  : std::bit_cast<uint32_t>(static_cast<float>(number));
}

double Format::leastNormal() const { return std::ldexp(1, 1 - bias); }
double Format::shifter() const { return std::ldexp(1.5, fraction); }

Term operator+(const Term &a, const Term &b) { return operation(Op::Add, a, b); }
Term operator-(const Term &a, const Term &b) { return operation(Op::Subtract, a, b); }
Term operator*(const Term &a, const Term &b) { return operation(Op::Multiply, a, b); }
Term operator/(const Term &a, const Term &b) { return operation(Op::Divide, a, b); }
Term operator&(const Term &a, const Term &b) { return operation(Op::BitAnd, a, b); }
Term operator|(const Term &a, const Term &b) { return operation(Op::BitOr, a, b); }
Term operator^(const Term &a, const Term &b) { return operation(Op::BitXor, a, b); }
Term operator<<(const Term &a, const Term &b) { return operation(Op::ShiftLeft, a, b); }
Term operator>>(const Term &a, const Term &b) { return operation(Op::ShiftRight, a, b); }
Term operator<(const Term &a, const Term &b) { return operation(Op::Less, a, b); }
Term operator<=(const Term &a, const Term &b) { return operation(Op::LessEqual, a, b); }
Term operator>(const Term &a, const Term &b) { return operation(Op::Greater, a, b); }
Term operator>=(const Term &a, const Term &b) { return operation(Op::GreaterEqual, a, b); }
Term operator==(const Term &a, const Term &b) { return operation(Op::Equal, a, b); }
Term operator!=(const Term &a, const Term &b) { return operation(Op::NotEqual, a, b); }
Term operator&&(const Term &a, const Term &b) { return operation(Op::And, a, b); }
Term operator||(const Term &a, const Term &b) { return operation(Op::Or, a, b); }
Term operator!(const Term &a) { return {*a.body, unary(Op::Not, a.expr)}; }
Term operator-(const Term &a) { return {*a.body, unary(Op::Negate, a.expr)}; }

Term fma(const Term &a, const Term &b, const Term &c) {
  auto [body, operands] = unified({a, b, c});
  return {body, node(Op::Fma, body.real, std::move(operands))};
}

Term select(const Term &condition, const Term &whenTrue, const Term &whenFalse) {
  Body &body = *condition.body;
  const Type &type = whenTrue.body    ? whenTrue.expr.type
                     : whenFalse.body ? whenFalse.expr.type
                                      : body.real;
  return {body, ir::select(condition.expr, typed(whenTrue, type), typed(whenFalse, type))};
}

Term intrinsic(std::string_view name, const std::vector<Term> &arguments) {
  auto [body, operands] = unified(arguments);
  return {body, ir::apply(name, std::move(operands))};
}

Term wordOf(const Term &real) {
  return intrinsic(Format(real).either("as_uint", "as_ulong"), {real});
}

Term realOf(const Term &word) {
  return intrinsic(Format(word).either("as_float", "as_double"), {word});
}

Term toReal(const Term &value) {
  return {*value.body, convert(value.expr, value.body->real.scalar)};
}

Term toWord(const Term &truth) {
  return {*truth.body, convert(truth.expr, wordType(*truth.body).scalar)};
}

Term like(const Term &model, const Term &number) {
  return {*model.body, typed(number, model.expr.type)};
}

Term isNan(const Term &x) { return operation(Op::NotEqual, x, x); }

Term signBitOf(const Term &x) { return wordOf(x) & Format(x).signBit(); }
Term flipped(const Term &x, const Term &signBit) { return realOf(wordOf(x) ^ signBit); }
Term atMost(const Value &x, double most) { return select(x > most, most, x); }
Term atLeast(const Value &x, double least) { return select(x < least, least, x); }

Term nearestWhole(const Value &x) {
  const double whole = std::ldexp(1, Format(x).fraction);
  return select(x < whole, x + whole - whole, x);
}

Term powerOfTwo(const Term &n) {
  const Format format(n);
  return realOf(wordOf(n + (format.shifter() + format.bias)) << format.fraction);
}

Value polynomial(const Table &coefficients, const Value &x) {
  const Format format(x);
  const double *c = format[coefficients];
  const size_t count = format.either(coefficients.floats, coefficients.doubles).size();
  if (count <= 10)
    return horner(c, count, 1, x);
  // Two chains halve the wait. The lowest terms decide the rounding, so they come last and alone.
  const Value square = x * x;
  const Value upper =
      fma(horner(c + 3, count - 3, 2, square), x, horner(c + 2, count - 2, 2, square));
  return fma(fma(upper, x, c[1]), x, c[0]);
}

void when(const Value &condition, const std::vector<Value> &variables,
          const std::function<std::vector<Term>()> &values) {
  Body &body = *condition.body;
  Stmt taken = branch(inAnyLane(condition), {});
  Block *outer = std::exchange(body.statements, &taken.body);
  const std::vector<Term> given = values();
  for (size_t i = 0; i < given.size(); ++i)
    taken.body.push_back(assign(variables[i].expr, select(condition, given[i], variables[i]).expr));
  body.statements = outer;
  outer->push_back(std::move(taken));
}

Term unless(const Value &condition, const Term &usual, const char *name, Definition rare,
            const Value &x, const Value &y) {
  Body &body = *x.body;
  const Function &function = body.library.rarePath(name, rare, body.real);
  Value result = usual;
  when(condition, {result}, [&] { return listOf(Term(body, call(function, {x.expr, y.expr}))); });
  return result;
}

Term repeat(const Value &first, const std::function<Term(const Value &)> &condition,
            const std::function<Term(const Value &)> &step) {
  Body &body = *first.body;
  Value state = declared(first);
  const Value goesOn = condition(state);
  Stmt loop = statement(Stmt::Kind::Loop, {inAnyLane(goesOn)});
  Block *outer = std::exchange(body.statements, &loop.body);
  loop.body.push_back(assign(state.expr, select(goesOn, step(state), state).expr));
  loop.body.push_back(assign(goesOn.expr, condition(state).expr));
  body.statements = outer;
  outer->push_back(std::move(loop));
  return state;
}

Pair exactProduct(const Value &a, const Term &b) {
  const Value product = a * b;
  return {product, fma(a, b, -product)};
}

Pair exactSum(const Value &large, const Value &small) {
  const Value sum = large + small;
  return {sum, large - sum + small};
}

} // namespace brcc::ir::math
