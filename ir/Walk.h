// Traversals. Each works on const and on mutable trees.
#pragma once

#include "ir/IR.h"

namespace brcc::ir {

/// Operands come before the expression that uses them.
template <class Tree, class Visit> void forEachNode(Tree &expr, Visit &&visit) {
  for (auto &operand : expr.operands)
    forEachNode(operand, visit);
  visit(expr);
}

template <class Statements, class Visit> void forEachStmt(Statements &block, Visit &&visit) {
  for (auto &stmt : block) {
    visit(stmt);
    forEachStmt(stmt.body, visit);
    forEachStmt(stmt.other, visit);
  }
}

template <class Statements, class Visit> void forEachExpr(Statements &block, Visit &&visit) {
  forEachStmt(block, [&](auto &stmt) {
    for (auto &operand : stmt.operands)
      forEachNode(operand, visit);
  });
}

inline bool isPartOfOperand(const Expr &expr) { return has(expr.op, trait::PartOfOperand); }

/// What a chain of fields, components and array elements starts from.
template <class Tree> Tree &rootOf(Tree &place) {
  return isPartOfOperand(place) ? rootOf(place.operands[0]) : place;
}

inline bool mentions(const Expr &expr, const Variable *variable) {
  bool found = false;
  forEachNode(expr, [&](const Expr &node) { found |= node.variable == variable; });
  return found;
}

/// Visits each variable that this one statement may change, apart from one that it declares.
template <class Visit> void forEachWritten(const Stmt &stmt, Visit &&visit) {
  using enum Stmt::Kind;
  if (has(stmt.kind, trait::Writes))
    visit(rootOf(stmt.operands[0]).variable);
  if (stmt.kind == Atomic && stmt.variable)
    visit(stmt.variable);
  // A call that writes is always the whole of an operand.
  for (const Expr &call : stmt.operands)
    if (call.op == Op::Call)
      for (size_t i = 0; i < call.operands.size(); ++i)
        if (call.callee->parameters[i]->writable)
          visit(rootOf(call.operands[i]).variable);
}

/// These functions and all that they call, each once and after its callees.
std::vector<const Function *> withCallees(const std::vector<const Function *> &roots);

/// The structs in these functions, each once and after those of its members.
std::vector<const Record *> recordsIn(const std::vector<const Function *> &functions);

bool sameTree(const Expr &left, const Expr &right);

/// Whether running the block can go on to the statement after it.
bool completes(const Block &block);

/// Whether the block holds a Break or Continue that belongs to the statement around it.
bool jumpsOut(const Block &block, Stmt::Kind jump);

} // namespace brcc::ir
