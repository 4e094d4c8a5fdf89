#include "codegen/passes/Counter.h"
#include "ir/Walk.h"

namespace brcc {

using ir::Op;

std::optional<Counter> counterOf(ir::Stmt &loop) {
  const ir::Expr &test = loop.operands[0];
  if (!ir::has(test.op, ir::trait::Orders) || test.operands[0].op != Op::Variable ||
      !ir::isInteger(test.operands[0].type.scalar))
    return {};
  Counter counter{test.operands[0].variable, &test.operands[1], 0,
                  test.op == Op::LessEqual || test.op == Op::GreaterEqual};
  unsigned writes = 0;
  for (ir::Block *block : {&loop.body, &loop.other})
    ir::forEachStmt(*block, [&](const ir::Stmt &stmt) {
      ir::forEachWritten(
          stmt, [&](const ir::Variable *written) { writes += written == counter.variable; });
    });
  for (ir::Stmt &stmt : loop.other) {
    if (stmt.kind != ir::Stmt::Kind::Assign || stmt.operands[0].op != Op::Variable ||
        stmt.operands[0].variable != counter.variable)
      continue;
    ir::Expr &update = stmt.operands[1];
    if ((update.op == Op::Add || update.op == Op::Subtract) &&
        ir::sameTree(update.operands[0], test.operands[0]) &&
        update.operands[1].op == Op::Literal && update.operands[1].integer > 0) {
      counter.step =
          update.op == Op::Add ? update.operands[1].integer : -update.operands[1].integer;
      counter.update = &update;
    }
  }
  bool countsUp = test.op == Op::Less || test.op == Op::LessEqual;
  bool isPrivate = counter.variable->space == ir::Space::Private;
  return isPrivate && writes == 1 && counter.step != 0 && (counter.step > 0) == countsUp
             ? std::optional(counter)
             : std::nullopt;
}

} // namespace brcc
