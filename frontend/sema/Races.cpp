// Cuts a kernel, with its calls expanded, into stretches without branches. Control flow links them,
// and a barrier does not. A read races with the writes that a path of links leads to or from.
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
      std::vector<bool> before = reached(uses.writes, &Stretch::previous),
                        after = reached(uses.writes, &Stretch::next);
      for (const Read &read : uses.reads)
        if (before[read.stretch] || after[read.stretch] ||
            (read.seesOtherGroups && !uses.writes.empty()))
          racing.insert(read.nodes.begin(), read.nodes.end());
    }
    return racing;
  }

private:
  struct Stretch {
    std::vector<size_t> previous, next;
  };

  struct Read {
    size_t stretch;
    /// The calls around it, and itself.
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
                            std::vector<size_t> Stretch::*links) const {
    std::vector<bool> seen(stretches.size());
    while (!pending.empty()) {
      size_t stretch = pending.back();
      pending.pop_back();
      if (!seen[stretch])
        std::ranges::copy(stretches[stretch].*links, std::back_inserter(pending));
      seen[stretch] = true;
    }
    return seen;
  }

  size_t fresh() {
    stretches.emplace_back();
    return stretches.size() - 1;
  }

  void link(size_t from, size_t to) {
    stretches[from].next.push_back(to);
    stretches[to].previous.push_back(from);
  }

  void moveTo(size_t stretch) { link(std::exchange(current, stretch), stretch); }

  void branchFrom(size_t stretch) {
    current = fresh();
    link(stretch, current);
  }

  void jumpTo(size_t stretch) {
    link(current, stretch);
    current = fresh();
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
    frame.onReturn = fresh();
    walk(function.body, frame);
    moveTo(frame.onReturn);
  }

  void loop(const Stmt &stmt, Frame &frame) {
    size_t head = fresh(), outerBreak = std::exchange(frame.onBreak, fresh()),
           outerContinue = std::exchange(frame.onContinue, fresh());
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
    size_t fork = current, join = fresh();
    for (const Block *arm : {&stmt.body, &stmt.other}) {
      branchFrom(fork);
      walk(*arm, frame);
      moveTo(join);
    }
  }

  void choice(const Stmt &stmt, Frame &frame) {
    size_t fork = current, outerBreak = std::exchange(frame.onBreak, fresh());
    if (std::ranges::none_of(stmt.body, &Stmt::carries<ir::DefaultCase>))
      link(fork, frame.onBreak);
    for (const Stmt &each : stmt.body) {
      moveTo(fresh());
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
      case Kind::Switch: choice(stmt, frame); break;
      case Kind::Break: jumpTo(frame.onBreak); break;
      case Kind::Continue: jumpTo(frame.onContinue); break;
      case Kind::Return: jumpTo(frame.onReturn); break;
      case Kind::Barrier: current = fresh(); break;
      default: walk(stmt.body, frame);
      }
    }
  }

  std::vector<Stretch> stretches{1};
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
