// Builds the control-flow graph of a kernel with its calls expanded, but with no edge across a
// barrier. A read races with the writes that it can reach in that graph, or that can reach it.
#include "frontend/sema/Flow.h"
#include "ir/Walk.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace brcc {

namespace {

using namespace ir;
using Kind = Stmt::Kind;

class Races {
public:
  std::unordered_set<const Expr *> run(const Function &kernel) {
    Frame outermost;
    for (const Variable *parameter : kernel.parameters) {
      if (parameter->role == Role::Shared || parameter->role == Role::Scatter)
        outermost.memories[parameter] = parameter;
      if (parameter->role == Role::Instance)
        positional.insert(parameter);
    }
    walkFunction(kernel, outermost);

    std::unordered_set<const Expr *> racing;
    for (const auto &[memory, uses] : memories) {
      std::vector<bool> before = reached(uses.writes, &BasicBlock::previous),
                        after = reached(uses.writes, &BasicBlock::next);
      for (const Read &read : uses.reads)
        if (before[read.basicBlock] || after[read.basicBlock] ||
            (read.seesOtherGroups && !uses.writes.empty()))
          racing.insert(read.nodes.begin(), read.nodes.end());
    }
    return racing;
  }

private:
  struct BasicBlock {
    std::vector<size_t> previous, next;
  };

  struct Read {
    size_t basicBlock;
    /// The calls that lead to the read, and then the read itself.
    std::vector<const Expr *> nodes;
    /// No barrier orders the writes of other groups.
    bool seesOtherGroups;
  };

  struct Uses {
    std::vector<size_t> writes;
    std::vector<Read> reads;
  };

  struct Frame {
    /// The kernel's shared variable or scatter behind each of this function's parameters.
    std::unordered_map<const Variable *, const Variable *> memories;
    size_t onReturn = 0, onBreak = 0, onContinue = 0;
  };

  std::vector<bool> reached(std::vector<size_t> pending,
                            std::vector<size_t> BasicBlock::*links) const {
    std::vector<bool> seen(basicBlocks.size());
    while (!pending.empty()) {
      size_t basicBlock = pending.back();
      pending.pop_back();
      if (!seen[basicBlock])
        std::ranges::copy(basicBlocks[basicBlock].*links, std::back_inserter(pending));
      seen[basicBlock] = true;
    }
    return seen;
  }

  size_t newBasicBlock() {
    basicBlocks.emplace_back();
    return basicBlocks.size() - 1;
  }

  void link(size_t from, size_t to) {
    basicBlocks[from].next.push_back(to);
    basicBlocks[to].previous.push_back(from);
  }

  void moveTo(size_t basicBlock) { link(std::exchange(current, basicBlock), basicBlock); }

  void branchFrom(size_t basicBlock) {
    current = newBasicBlock();
    link(basicBlock, current);
  }

  void jumpTo(size_t basicBlock) {
    link(current, basicBlock);
    current = newBasicBlock();
  }

  bool isPositional(const Expr &expr) const {
    bool found = false;
    forEachNode(expr, [&](const Expr &part) { found |= positional.contains(part.variable); });
    return found;
  }

  void call(const Expr &expr, const Frame &frame) {
    Frame callee;
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      const Variable *parameter = expr.callee->parameters[i];
      auto memory = frame.memories.find(rootOf(expr.operands[i]).variable);
      bool byReference = parameter->isIndexed() || parameter->role == Role::Array;
      if (byReference && memory != frame.memories.end())
        callee.memories[parameter] = memory->second;
      if (isPositional(expr.operands[i]))
        positional.insert(parameter);
      visit(expr.operands[i], frame, byReference);
    }
    if (callee.memories.empty() && !expr.callee->effects.barrier)
      return;
    calls.push_back(&expr);
    walkFunction(*expr.callee, callee);
    calls.pop_back();
  }

  /// Of a place, only the indices are read.
  void visit(const Expr &expr, const Frame &frame, bool isPlace = false) {
    if (expr.op == Op::Call)
      return call(expr, frame);
    for (const Expr &operand : expr.operands)
      visit(operand, frame, isPlace && isPartOfOperand(expr) && &operand == expr.operands.data());
    auto memory = frame.memories.find(expr.variable);
    if (isPlace || memory == frame.memories.end() ||
        (expr.op != Op::Variable && expr.op != Op::Access))
      return;
    Read read{current, calls, expr.op == Op::Access && !isPositional(expr)};
    read.nodes.push_back(&expr);
    memories[memory->second].reads.push_back(std::move(read));
  }

  void walkFunction(const Function &function, Frame &frame) {
    frame.onReturn = newBasicBlock();
    walk(function.body, frame);
    moveTo(frame.onReturn);
  }

  void loop(const Stmt &stmt, Frame &frame) {
    size_t head = newBasicBlock(), outerBreak = std::exchange(frame.onBreak, newBasicBlock()),
           outerContinue = std::exchange(frame.onContinue, newBasicBlock());
    moveTo(head);
    const Expr &test = stmt.operands[0];
    visit(test, frame);
    if (test.op != Op::Literal || test.integer == 0)
      link(current, frame.onBreak);
    branchFrom(current);
    walk(stmt.body, frame);
    moveTo(std::exchange(frame.onContinue, outerContinue));
    walk(stmt.other, frame);
    link(current, head);
    current = std::exchange(frame.onBreak, outerBreak);
  }

  void branch(const Stmt &stmt, Frame &frame) {
    size_t fork = current, join = newBasicBlock();
    for (const Block *arm : {&stmt.body, &stmt.other}) {
      branchFrom(fork);
      walk(*arm, frame);
      moveTo(join);
    }
  }

  void switchStatement(const Stmt &stmt, Frame &frame) {
    size_t fork = current, outerBreak = std::exchange(frame.onBreak, newBasicBlock());
    if (std::ranges::none_of(stmt.body, &Stmt::carries<ir::DefaultCase>))
      link(fork, frame.onBreak);
    for (const Stmt &each : stmt.body) {
      moveTo(newBasicBlock());
      link(fork, current);
      walk(each.body, frame);
    }
    moveTo(std::exchange(frame.onBreak, outerBreak));
  }

  void operands(const Stmt &stmt, const Frame &frame) {
    bool writes = stmt.kind == Kind::Assign || stmt.kind == Kind::Atomic;
    for (const Expr &operand : stmt.operands)
      visit(operand, frame, stmt.kind == Kind::Assign && &operand == stmt.operands.data());
    const Variable *target = writes ? rootOf(stmt.operands[0]).variable : stmt.variable;
    if (auto memory = frame.memories.find(target); memory != frame.memories.end())
      memories[memory->second].writes.push_back(current);
    else if (target && isPositional(stmt.operands.back()))
      positional.insert(target);
  }

  void walk(const Block &block, Frame &frame) {
    for (const Stmt &stmt : block) {
      if (stmt.kind != Kind::Loop)
        operands(stmt, frame);
      switch (stmt.kind) {
      case Kind::Loop: loop(stmt, frame); break;
      case Kind::If: branch(stmt, frame); break;
      case Kind::Switch: switchStatement(stmt, frame); break;
      case Kind::Break: jumpTo(frame.onBreak); break;
      case Kind::Continue: jumpTo(frame.onContinue); break;
      case Kind::Return: jumpTo(frame.onReturn); break;
      case Kind::Barrier: current = newBasicBlock(); break;
      default: walk(stmt.body, frame);
      }
    }
  }

  std::vector<BasicBlock> basicBlocks{1};
  size_t current = 0;
  std::unordered_map<const Variable *, Uses> memories;
  /// Variables computed from instance(), which let each group have a place of its own.
  std::unordered_set<const Variable *> positional;
  std::vector<const Expr *> calls;
};

} // namespace

std::unordered_set<const ir::Expr *> findRacingReads(const ir::Function &kernel) {
  return Races().run(kernel);
}

} // namespace brcc
