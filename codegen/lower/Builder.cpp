#include "codegen/lower/Builder.h"
#include "codegen/passes/Pipeline.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"

#include <utility>

namespace brcc::lowering {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

/// The first, in the type of the second if it is a plain integer.
Expr like(const Number &value, const Number &other) {
  bool isPlain = value.expr.op == Op::Literal && value.expr.type == Scalar::Index;
  return isPlain ? convert(value.expr, other.expr.type.scalar) : value.expr;
}

Number combined(Op op, const Number &a, const Number &b) {
  return binary(op, like(a, b), like(b, a));
}

Stmt moveRun(Kind kind, Expr to, Expr from, uint64_t bytes) {
  constexpr uint64_t widestLoad = 16;
  Stmt stmt = statement(kind, listOf(std::move(to), std::move(from)));
  stmt.payload = Alignment{static_cast<uint32_t>(std::min(bytes & -bytes, widestLoad))};
  return stmt;
}

} // namespace

Number operator+(const Number &a, const Number &b) {
  return a.is(0) ? Number(like(b, a)) : b.is(0) ? Number(like(a, b)) : combined(Op::Add, a, b);
}
Number operator-(const Number &a, const Number &b) {
  return b.is(0) ? a : combined(Op::Subtract, a, b);
}
Number operator*(const Number &a, const Number &b) {
  if (a.is(0) || b.is(1))
    return like(a, b);
  return b.is(0) || a.is(1) ? Number(like(b, a)) : combined(Op::Multiply, a, b);
}
Number operator/(const Number &a, const Number &b) {
  return a.is(0) || b.is(1) ? a : combined(Op::Divide, a, b);
}
Number operator%(const Number &a, const Number &b) {
  return a.is(0) || b.is(1) ? Number(like(0, a)) : combined(Op::Remainder, a, b);
}
Number operator&(const Number &a, const Number &b) { return combined(Op::BitAnd, a, b); }
Number operator>>(const Number &a, const Number &b) { return combined(Op::ShiftRight, a, b); }
Number operator<(const Number &a, const Number &b) { return combined(Op::Less, a, b); }
Number operator<=(const Number &a, const Number &b) { return combined(Op::LessEqual, a, b); }
Number operator>(const Number &a, const Number &b) { return combined(Op::Greater, a, b); }
Number operator>=(const Number &a, const Number &b) { return combined(Op::GreaterEqual, a, b); }
Number operator&&(const Number &a, const Number &b) {
  return a.is(0) || b.is(1) ? a : b.is(0) || a.is(1) ? b : combined(Op::And, a, b);
}
Number operator||(const Number &a, const Number &b) {
  return a.is(1) || b.is(0) ? a : b.is(1) || a.is(0) ? b : combined(Op::Or, a, b);
}
Number operator!(const Number &a) { return unary(Op::Not, a.expr); }
Number equal(const Number &a, const Number &b) { return combined(Op::Equal, a, b); }
Number hasBit(const Number &value, const Number &bit) {
  return combined(Op::NotEqual, (value >> bit) & 1, 0);
}
Number least(const Number &a, const Number &b) {
  return ir::apply("$min", {like(a, b), like(b, a)});
}
Number choose(const Number &condition, const Number &whenTrue, const Number &whenFalse) {
  if (condition.expr.op == Op::Literal)
    return condition.is(1) ? whenTrue : whenFalse;
  return select(condition, like(whenTrue, whenFalse), like(whenFalse, whenTrue));
}
Number truth(bool value) { return integer(Scalar::Bool, value); }

Number workItem(WorkItemQuery::What what, unsigned axis) {
  Expr query = node(Op::WorkItem, Scalar::Index);
  query.payload = WorkItemQuery{what, axis};
  return query;
}

Builder::Builder(Module &arena, std::string name)
    : arena(arena), function{.name = std::move(name), .synthetic = true} {}

Number Builder::parameter(std::string name, Type type) {
  function.parameters.push_back(&arena.add(Variable{.name = std::move(name),
                                                    .type = std::move(type),
                                                    .role = Role::Constant,
                                                    .writable = false}));
  return read(*function.parameters.back());
}

const Function &Builder::finish() {
  if (std::string fault = verify(function); !fault.empty())
    throw LoweringFailure("after lowering, " + fault);
  return arena.add(std::move(function));
}

Expr Builder::variable(std::string name, Expr first, Space space) {
  const Variable &added =
      arena.add(Variable{.name = std::move(name), .type = first.type, .space = space});
  emit(declare(added, std::move(first)));
  return read(added);
}

Expr Builder::unset(std::string name, Type type, uint32_t count, Space space) {
  if (count != 0)
    type.extents.insert(type.extents.begin(), count);
  return variable(std::move(name), node(Op::Unset, std::move(type)), space);
}

Number Builder::let(std::string name, const Number &value) {
  return value.expr.op == Op::Literal ? value : Number(variable(std::move(name), value));
}

void Builder::call(const Function &callee, std::vector<Expr> arguments) {
  emit(statement(Kind::Evaluate, listOf(ir::call(callee, std::move(arguments)))));
}

Expr Builder::loadRun(const Expr &first, unsigned count) {
  Expr array = unset(rootOf(first).variable->name + "_run", first.type, count);
  emit(moveRun(Kind::LoadRun, array, first, array.type.size()));
  return array;
}

void Builder::storeRun(const Expr &first, const Expr &array) {
  emit(moveRun(Kind::StoreRun, first, array, array.type.size()));
}

void Builder::localBarrier() { emit({.kind = Kind::Barrier, .payload = LocalMemoryOnly{}}); }

void Builder::leaveFunction(std::vector<Expr> result) {
  if (!result.empty())
    function.result = result[0].type;
  emit(statement(Kind::Return, std::move(result)));
}

Block Builder::capture(const Body &body) {
  Block captured, *outer = std::exchange(out, &captured);
  if (body)
    body();
  out = outer;
  return captured;
}

void Builder::when(const Number &condition, const Body &body, const Body &otherwise) {
  if (condition.expr.op == Op::Literal) {
    if (const Body &taken = condition.is(1) ? body : otherwise)
      taken();
    return;
  }
  Block whenTrue = capture(body), whenFalse = capture(otherwise);
  emit(branch(condition, std::move(whenTrue), std::move(whenFalse)));
}

void Builder::loopWhile(const Number &condition, const Body &body) {
  Block turn = capture(body);
  emit(statement(Kind::Loop, {condition}, std::move(turn)));
}

void Builder::countedLoop(std::string name, const Number &first, const Number &end,
                          const Number &step, const Turn &turn, Unrolling unrolling) {
  if (first.is(0) && end.is(1))
    return turn(first);
  Block scope = capture([&] {
    Number counter = variable(std::move(name), first);
    Block body = capture([&] { turn(counter); });
    emit(
        statement(Kind::Loop, {counter < end}, std::move(body), {assign(counter, counter + step)}));
    out->back().payload = unrolling;
  });
  emit(statement(Kind::Scope, {}, std::move(scope)));
}

void Builder::loop(std::string name, const Number &first, const Number &end, const Number &step,
                   const Turn &turn) {
  countedLoop(std::move(name), first, end, step, turn, {0});
}

void Builder::unrolled(std::string name, unsigned count, const Turn &turn) {
  countedLoop(std::move(name), 0, count, 1, turn, {count});
}

} // namespace brcc::lowering
