// Code that is legal and almost surely wrong.
#include "frontend/sema/Flow.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <unordered_map>

namespace brcc {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Range;
using ir::Role;
using ir::Stmt;
using Kind = Stmt::Kind;
using Variables = std::unordered_set<const ir::Variable *>;

/// Looks through conversions that keep every value.
const Expr &unwidened(const Expr &expr) {
  if (expr.op != Op::Convert || !ir::isInteger(expr.type.scalar))
    return expr;
  ir::Scalar from = expr.operands[0].type.scalar;
  bool keeps = ir::isInteger(from) && ir::lowestOf(from) >= ir::lowestOf(expr.type.scalar) &&
               ir::highestOf(from) <= ir::highestOf(expr.type.scalar);
  return keeps ? unwidened(expr.operands[0]) : expr;
}

std::optional<bool> fixedOutcome(const Expr &comparison) {
  ir::Scalar scalar = comparison.operands[0].type.scalar;
  if (!ir::isInteger(scalar) || comparison.type.width > 1)
    return {};
  auto outcome = [&](int64_t left, int64_t right) {
    return ir::binary(comparison.op, ir::integer(scalar, left), ir::integer(scalar, right))
               .integer != 0;
  };
  if (ir::sameTree(comparison.operands[0], comparison.operands[1]))
    return outcome(0, 0);
  bool literalFirst = comparison.operands[0].op == Op::Literal;
  const Expr &literal = comparison.operands[!literalFirst];
  if (literal.op != Op::Literal)
    return {};
  ir::Scalar own = unwidened(comparison.operands[literalFirst]).type.scalar;
  std::vector<int64_t> samples{ir::lowestOf(own), static_cast<int64_t>(ir::highestOf(own))};
  if (ir::integer(own, literal.integer).integer == literal.integer)
    samples.push_back(literal.integer);
  std::set<bool> outcomes;
  for (int64_t sample : samples)
    outcomes.insert(literalFirst ? outcome(literal.integer, sample)
                                 : outcome(sample, literal.integer));
  return outcomes.size() == 1 ? std::optional(*outcomes.begin()) : std::nullopt;
}

/// The amount by which a statement lowers a counter, or 0.
uint64_t decrementOf(const Stmt &stmt, const ir::Variable *counter) {
  if (stmt.kind != Kind::Assign || stmt.operands[0].op != Op::Variable ||
      stmt.operands[0].variable != counter)
    return 0;
  const Expr &value =
      stmt.operands[1].op == Op::Convert ? stmt.operands[1].operands[0] : stmt.operands[1];
  if (value.op != Op::Subtract || unwidened(value.operands[0]).variable != counter)
    return 0;
  std::optional<Expr> amount = ir::constantValue(value.operands[1]);
  return amount ? amount->integer : 0;
}

void checkCountdown(const Stmt &loop, const Stmt *before, Diagnostics &diagnostics) {
  const Expr &test = loop.operands[0];
  if (!ir::isComparison(test.op))
    return;
  bool mirrored = test.operands[0].op == Op::Literal;
  const Expr &counter = unwidened(test.operands[mirrored]), &bound = test.operands[!mirrored];
  bool strict = test.op == (mirrored ? Op::Less : Op::Greater);
  bool orEqual = test.op == (mirrored ? Op::LessEqual : Op::GreaterEqual);
  if (counter.op != Op::Variable || ir::isSigned(counter.type.scalar) || bound.op != Op::Literal ||
      !(strict || orEqual || test.op == Op::NotEqual) || (orEqual && bound.integer == 0))
    return;
  unsigned writes = 0;
  const Stmt *step = nullptr;
  bool leaves = ir::jumpsOut(loop.body, Kind::Break);
  for (const Block *block : {&loop.body, &loop.other}) {
    ir::forEachStmt(*block, [&](const Stmt &stmt) {
      leaves |= stmt.kind == Kind::Return;
      ir::forEachWritten(
          stmt, [&](const ir::Variable *written) { writes += written == counter.variable; });
    });
    for (const Stmt &stmt : *block)
      if (decrementOf(stmt, counter.variable) > 1)
        step = &stmt;
  }
  if (!step || writes != 1 || leaves)
    return;
  uint64_t amount = decrementOf(*step, counter.variable), limit = bound.integer;
  if (test.op != Op::NotEqual && amount <= limit + strict)
    return;
  // A start that is plainly a multiple of the step lands on the bound.
  if (before && (before->kind == Kind::Declare || before->kind == Kind::Assign) &&
      (before->variable ? before->variable : before->operands[0].variable) == counter.variable) {
    const Expr &start = before->operands.back();
    auto isMultiple = [&](const Expr &part) {
      return part.op == Op::Literal && static_cast<uint64_t>(part.integer) % amount == 0;
    };
    if (isMultiple(start) ||
        ((start.op == Op::Multiply || (start.op == Op::BitAnd && std::has_single_bit(amount))) &&
         std::ranges::any_of(start.operands, isMultiple)))
      return;
  }
  (diagnostics.report(diag::UnsignedCountdown, test.range)
   << counter.variable->name << (limit == 0 ? phraseText(phrase::UnlessMultipleOf, amount) : ""))
      .note(diag::StepHere, step->range);
}

void checkCountdowns(const Block &block, Diagnostics &diagnostics) {
  for (const Stmt &stmt : block) {
    if (stmt.kind == Kind::Loop)
      checkCountdown(stmt, &stmt == block.data() ? nullptr : &stmt - 1, diagnostics);
    checkCountdowns(stmt.body, diagnostics);
    checkCountdowns(stmt.other, diagnostics);
  }
}

/// Reports a read that no assignment can come before, on the first turn of the loops around it.
class UnsetReads {
public:
  explicit UnsetReads(Diagnostics &diagnostics) : diagnostics(diagnostics) {}

  void walk(const Block &block, bool inLoop, bool guarded) {
    for (const Stmt &stmt : block) {
      for (size_t i = 0; i < stmt.operands.size(); ++i)
        read(stmt.operands[i], stmt.kind == Kind::Assign && i == 0, guarded);
      ir::forEachWritten(stmt, [&](const ir::Variable *written) { unset.erase(written); });
      if (stmt.kind == Kind::Declare && stmt.variable->range.first != 0 &&
          stmt.operands[0].range.first == 0)
        unset.insert(stmt.variable);
      // Under a condition in a loop, a read may be waiting for an earlier turn's assignment.
      bool branches = stmt.kind == Kind::If || stmt.kind == Kind::Switch || stmt.kind == Kind::Loop;
      for (const Block *inner : {&stmt.body, &stmt.other})
        walk(*inner, inLoop || stmt.kind == Kind::Loop, guarded || (inLoop && branches));
    }
  }

private:
  void read(const Expr &expr, bool isTarget, bool guarded) {
    if (expr.op == Op::Variable && !isTarget && !guarded && expr.range.first != 0 &&
        unset.erase(expr.variable))
      (diagnostics.report(diag::ReadBeforeSet, expr.range) << expr.variable->name)
              .note(diag::DeclaredHere, expr.variable->range)
          << expr.variable->name;
    for (size_t i = 0; i < expr.operands.size(); ++i)
      read(expr.operands[i],
           expr.callee ? expr.callee->parameters[i]->writable : isTarget && i == 0,
           guarded || (expr.op == Op::Select && i > 0));
  }

  Diagnostics &diagnostics;
  Variables unset;
};

} // namespace

void warnAboutOrder(const std::vector<OperandCode> &operands, Diagnostics &diagnostics) {
  std::unordered_map<const ir::Variable *, const OperandCode *> writers;
  for (const OperandCode &operand : operands)
    ir::forEachStmt(operand.statements, [&](const Stmt &stmt) {
      ir::forEachWritten(stmt, [&](const ir::Variable *written) {
        if (written && written->writable)
          writers.try_emplace(written, &operand);
      });
    });
  for (const OperandCode &operand : operands) {
    const Expr *clash = nullptr;
    auto check = [&](const Expr &use) {
      if (auto writer = writers.find(use.variable);
          writer != writers.end() && writer->second != &operand)
        clash = &use;
    };
    ir::forEachExpr(operand.statements, check);
    ir::forEachNode(*operand.value, check);
    if (Range where = operand.value->range; clash && (where.first != 0 || clash->range.first != 0))
      return void(diagnostics.report(diag::EvaluationOrder, where.first != 0 ? where : clash->range)
                  << clash->variable->name);
  }
}

void warnAboutValues(const ir::Function &function, const Source &source, Diagnostics &diagnostics) {
  ir::forEachExpr(function.body, [&](const Expr &expr) {
    if (!ir::isComparison(expr.op) || expr.range.first == 0)
      return;
    // A comparison in a macro may be constant for these arguments only.
    std::optional<bool> outcome = fixedOutcome(expr);
    if (outcome && !source[expr.range.first].fromMacro && !source[expr.range.last].fromMacro &&
        expr.operands[1].range.first != 0)
      diagnostics.report(diag::ConstantComparison, expr.range) << (*outcome ? "true" : "false");
  });
  checkCountdowns(function.body, diagnostics);
}

void warnAboutUses(const ir::Function &function, const Variables &used, Diagnostics &diagnostics) {
  UnsetReads(diagnostics).walk(function.body, false, false);
  Variables written;
  ir::forEachStmt(function.body, [&](const Stmt &stmt) {
    ir::forEachWritten(stmt, [&](const ir::Variable *variable) {
      written.insert(variable->role == Role::VoutItems ? variable->source
                     : variable->role == Role::Vout    ? nullptr
                                                       : variable);
    });
  });
  for (const ir::Variable *parameter : function.parameters) {
    if (parameter->isHidden())
      continue;
    if (parameter->writable && !written.contains(parameter))
      diagnostics.report(diag::UnassignedOutput, parameter->range)
          << parameter->name << (parameter->role == Role::Vout ? phrase::Pushed : phrase::Assigned);
    else if (!used.contains(parameter))
      diagnostics.report(diag::UnusedParameter, parameter->range) << parameter->name;
  }
}

} // namespace brcc
