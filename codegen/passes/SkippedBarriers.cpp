#include "codegen/passes/SkippedBarriers.h"
#include "codegen/passes/Rewrite.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <span>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

/// Such a call is always the whole of an operand, and never a loop's condition.
bool waits(const Expr &operand) {
  return operand.op == Op::Call && operand.callee->effects.barrier;
}

bool holdsBarrier(const Stmt &stmt) {
  return stmt.kind == Kind::Barrier || std::ranges::any_of(stmt.operands, waits) ||
         std::ranges::any_of(stmt.body, holdsBarrier) ||
         std::ranges::any_of(stmt.other, holdsBarrier);
}

bool jumpsFar(std::span<const Stmt> statements) {
  bool found = false;
  forEachStmt(statements, [&](const Stmt &stmt) {
    found |= stmt.kind == Kind::Return || stmt.kind == Kind::Leave;
  });
  return found;
}

/// Whether a branch or a jump can take a group past a barrier.
bool maySkip(const Block &block) {
  bool mayHaveLeft = false;
  for (const Stmt &stmt : block) {
    if (holdsBarrier(stmt)) {
      const bool leavesLoop =
          stmt.kind == Kind::Loop && (jumpsFar({&stmt, 1}) || jumpsOut(stmt.body, Kind::Break) ||
                                      jumpsOut(stmt.body, Kind::Continue));
      if (mayHaveLeft || leavesLoop || stmt.kind == Kind::If || stmt.kind == Kind::Switch ||
          maySkip(stmt.body) || maySkip(stmt.other))
        return true;
    }
    mayHaveLeft = mayHaveLeft || jumpsFar({&stmt, 1});
  }
  return false;
}

class Inliner {
public:
  explicit Inliner(Module &arena) : arena(arena) {}

  /// A Scope that does what the body does. `result` gets what it returns.
  Stmt expanded(Block body, const Variable *result) {
    const uint32_t base = labels;
    forEachStmt(body, [&](Stmt &stmt) {
      if (stmt.label() != 0)
        stmt.payload = Label{base + stmt.label()};
      labels = std::max(labels, stmt.label());
    });
    Frame frame{++labels, result};
    Stmt scope = statement(Kind::Scope, {}, inlined(std::move(body), frame));
    scope.payload = Label{frame.label};
    return scope;
  }

private:
  struct Frame {
    uint32_t label;
    const Variable *result;
  };

  Block inlined(Block block, const Frame &frame) {
    Block done;
    for (Stmt &stmt : block) {
      if (stmt.kind == Kind::Loop && holdsBarrier(stmt))
        openLoop(stmt);
      stmt.body = inlined(std::move(stmt.body), frame);
      stmt.other = inlined(std::move(stmt.other), frame);
      const bool isOnlyCall = stmt.kind == Kind::Evaluate && waits(stmt.operands[0]);
      for (Expr &operand : stmt.operands)
        if (waits(operand))
          operand = expand(std::move(operand), done);
      if (stmt.kind == Kind::Return) {
        if (frame.result)
          done.push_back(assign(read(*frame.result), std::move(stmt.operands[0])));
        done.push_back(leave(frame.label));
      } else if (!isOnlyCall) {
        done.push_back(std::move(stmt));
      }
    }
    return done;
  }

  /// Every turn gets a barrier. PoCL crashes on a loop that is left for one only in some turns.
  static void openLoop(Stmt &loop) {
    loop.payload = {};
    loop.body.insert(loop.body.begin(), statement(Kind::Barrier));
  }

  const Variable &local(const std::string &name, Expr value, Block &before) {
    const Variable &variable = arena.add(Variable{.name = name, .type = value.type});
    before.push_back(declare(variable, std::move(value)));
    return variable;
  }

  /// Keeps the indices in a place from changing.
  void pin(Expr &place, Block &before) {
    if (!isPartOfOperand(place))
      return;
    pin(place.operands[0], before);
    if (place.operands.size() > 1)
      place.operands[1] = read(local("index", std::move(place.operands[1]), before));
  }

  /// Gives the call's value.
  Expr expand(Expr call, Block &before) {
    const Function &callee = *call.callee;
    Renaming renamed;
    Substitution arrays;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Variable &parameter = *callee.parameters[i];
      Expr &argument = call.operands[i];
      if (parameter.isIndexed() || parameter.isReference() || parameter.role == Role::Shared) {
        renamed[&parameter] = argument.variable;
      } else if (parameter.type.isArray()) {
        pin(argument, before);
        arrays[&parameter] = std::move(argument);
      } else {
        renamed[&parameter] = &local(parameter.name, std::move(argument), before);
      }
    }
    Block body = callee.body;
    forEachStmt(body, [&](Stmt &stmt) {
      if (stmt.kind == Kind::Declare)
        renamed[stmt.variable] = &arena.add(*stmt.variable);
      for (Expr &operand : stmt.operands)
        operand = substituted(std::move(operand), arrays);
    });
    rename(body, renamed);
    const Variable *result =
        call.type.isVoid() ? nullptr : &local("result", zero(call.type), before);
    before.push_back(expanded(std::move(body), result));
    return result ? read(*result) : Expr{};
  }

  Module &arena;
  uint32_t labels = 0;
};

} // namespace

bool hasTangledBarriers(const Function &entry) {
  std::unordered_map<const Function *, unsigned> loops;
  for (const Function *each : withCallees({&entry})) {
    if (!each->effects.barrier)
      continue;
    unsigned &count = loops[each];
    forEachStmt(each->body,
                [&](const Stmt &stmt) { count += stmt.isOpenLoop() && holdsBarrier(stmt); });
    forEachExpr(each->body,
                [&](const Expr &expr) { count += waits(expr) ? loops.at(expr.callee) : 0; });
    if (count > 1 || maySkip(each->body))
      return true;
  }
  return false;
}

Block withBarriersAfterLoops(Block block) {
  Block done;
  for (Stmt &stmt : block) {
    const bool needsBarrier = stmt.isOpenLoop() && holdsBarrier(stmt);
    stmt.body = withBarriersAfterLoops(std::move(stmt.body));
    done.push_back(std::move(stmt));
    if (needsBarrier)
      done.push_back(statement(Kind::Barrier));
  }
  return done;
}

Block withOwnBarriers(Module &arena, const Function &entry) {
  // OpenCL declares local memory only in a kernel's outermost block.
  Block outermost, rest;
  for (const Stmt &stmt : entry.body)
    (stmt.kind == Kind::Declare && stmt.variable->space == Space::Group ? outermost : rest)
        .push_back(stmt);
  outermost.push_back(Inliner(arena).expanded(std::move(rest), nullptr));
  return outermost;
}

} // namespace brcc
