#include "codegen/analysis/Counter.h"
#include "ir/Walk.h"

namespace brcc {

using ir::Op;

std::optional<Counter> counterOf(const ir::Stmt &loop) {
  const ir::Expr &test = loop.operands[0];
  if (!ir::has(test.op, ir::trait::Orders) || test.operands[0].op != Op::Variable ||
      !ir::isInteger(test.operands[0].type.scalar))
    return {};
  Counter counter{test.operands[0].variable, &test.operands[1], 0,
                  test.op == Op::LessEqual || test.op == Op::GreaterEqual};
  unsigned writes = 0;
  for (const ir::Block *block : {&loop.body, &loop.other})
    ir::forEachStmt(*block, [&](const ir::Stmt &stmt) {
      ir::forEachWritten(
          stmt, [&](const ir::Variable *written) { writes += written == counter.variable; });
    });
  for (const ir::Stmt &stmt : loop.other) {
    if (stmt.kind != ir::Stmt::Kind::Assign || stmt.operands[0].op != Op::Variable ||
        stmt.operands[0].variable != counter.variable)
      continue;
    const ir::Expr &update = stmt.operands[1];
    if ((update.op == Op::Add || update.op == Op::Subtract) &&
        ir::sameTree(update.operands[0], test.operands[0]) &&
        update.operands[1].op == Op::Literal && update.operands[1].integer > 0) {
      counter.step =
          update.op == Op::Add ? update.operands[1].integer : -update.operands[1].integer;
      counter.update = &stmt - loop.other.data();
    }
  }
  bool countsUp = test.op == Op::Less || test.op == Op::LessEqual;
  bool isPrivate = counter.variable->space == ir::Space::Private;
  return isPrivate && writes == 1 && counter.step != 0 && (counter.step > 0) == countsUp
             ? std::optional(counter)
             : std::nullopt;
}

std::optional<uint64_t> fixedTurnsOf(const ir::Block &block, size_t place) {
  std::optional<Counter> counter = counterOf(block[place]);
  if (!counter || place == 0 || !block[place - 1].setsValue())
    return {};
  const ir::Stmt &before = block[place - 1];
  const ir::Expr &start = before.operands.back();
  bool sets = before.kind == ir::Stmt::Kind::Declare
                  ? before.variable == counter->variable
                  : before.operands[0].op == Op::Variable &&
                        before.operands[0].variable == counter->variable;
  if (!sets || start.op != Op::Literal || counter->bound->op != Op::Literal)
    return {};
  __int128 distance =
      (__int128{counter->bound->integer} - start.integer) * (counter->step > 0 ? 1 : -1) +
      counter->inclusive;
  __int128 step = std::abs(counter->step), turns = (distance + step - 1) / step;
  return turns > 0 && turns <= INT64_MAX ? std::optional<uint64_t>(turns) : std::nullopt;
}

} // namespace brcc
