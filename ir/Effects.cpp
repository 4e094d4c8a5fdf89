// Facts that follow from the shape of a function's body.
#include "ir/Analysis.h"
#include "ir/Atomics.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bit>

namespace brcc::ir {
namespace {

constexpr uint64_t saturated = uint64_t{1} << 40;

void include(Effects &effects, const Effects &callee) {
  effects.reports |= callee.reports;
  effects.barrier |= callee.barrier;
  effects.atomics |= callee.atomics;
  effects.usesRace |= callee.usesRace;
  effects.wideAtomics |= callee.wideAtomics;
  effects.needsBothHalves |= callee.needsBothHalves;
  effects.addsReals |= callee.addsReals;
  effects.loops |= callee.loops;
  effects.approximate |= callee.approximate;
  effects.usesDouble |= callee.usesDouble;
  effects.truncates |= callee.truncates;
  effects.narrowStructs |= callee.narrowStructs;
  effects.paddedStructs |= callee.paddedStructs;
  effects.aggregates |= callee.aggregates;
  effects.callDepth = std::max(effects.callDepth, callee.callDepth + 1);
  effects.tables.insert(callee.tables.begin(), callee.tables.end());
}

void notePadding(Effects &effects, const Type &type) {
  effects.paddedStructs |= type.isPadded();
  effects.aggregates |= type.isPadded() && type.record->depth > 1;
}

// A right shift or a division truncates together with the overflow before it.
bool mayTruncate(const Expr &expr) {
  if (!expr.type.isNumeric() || !isInteger(expr.type.scalar) || expr.type.scalar == Scalar::Bool)
    return false;
  if (expr.op == Op::Convert) {
    Scalar from = expr.operands[0].type.scalar;
    return isInteger(from) && from != Scalar::Index && sizeOf(expr.type.scalar) < sizeOf(from);
  }
  return expr.op == Op::BitAnd || expr.op == Op::BitOr || expr.op == Op::ShiftRight ||
         has(expr.op, trait::Divides);
}

void noteAtomic(Effects &effects, const Stmt &stmt) {
  const Type &type = stmt.operands[0].type;
  effects.atomics = true;
  effects.addsReals |= stmt.atomic() == Atomic::Add && isReal(type.scalar);
  effects.usesRace |= exchanges(stmt.atomic());
  if (type.size() != 8)
    return;
  effects.wideAtomics |= 1U << static_cast<unsigned>(stmt.atomic());
  effects.needsBothHalves |= isReal(type.scalar) || !worksInHalves(stmt.atomic());
}

Effects effectsOf(const Function &function) {
  Effects effects{.size = expandedSize(function.body)};
  for (const Variable *parameter : function.parameters) {
    effects.writes |= parameter->writable;
    effects.usesDouble |= parameter->type.contains(Scalar::Double);
    effects.narrowStructs |= parameter->type.isNarrowStruct(parameter->role == Role::Constant ||
                                                            parameter->type.width == 3);
    notePadding(effects, parameter->type);
    if (parameter->isInput() || parameter->isOutput() || parameter->role == Role::Constant)
      effects.privateBytes += parameter->type.size();
  }
  std::set<const Variable *> oldValues;
  forEachStmt(function.body, [&](const Stmt &stmt) {
    using enum Stmt::Kind;
    effects.reports |= stmt.kind == Print || stmt.kind == Report;
    effects.barrier |= stmt.kind == Barrier;
    if (stmt.kind == Atomic)
      noteAtomic(effects, stmt);
    if (stmt.kind == Atomic && rootOf(stmt.operands[0]).variable->role != Role::VoutTickets)
      oldValues.insert(stmt.variable);
    effects.loops |= stmt.isOpenLoop();
    if (stmt.kind == Declare)
      effects.privateBytes += stmt.variable->type.size();
  });
  uint64_t calleeBytes = 0;
  forEachExpr(function.body, [&](const Expr &expr) {
    effects.usesDouble |= expr.type.contains(Scalar::Double);
    effects.truncates |= mayTruncate(expr);
    effects.narrowStructs |= expr.type.isNarrowStruct(false);
    notePadding(effects, expr.type);
    effects.aggregates |= expr.variable && expr.variable->writable && expr.type.isArray();
    effects.reports |= expr.op == Op::Claim;
    if (expr.variable && oldValues.contains(expr.variable)) {
      effects.usesRace = true;
      effects.needsBothHalves |= expr.type.size() == 8;
    }
    effects.approximate |= expr.intrinsic && expr.intrinsic->approximate;
    if (expr.variable && expr.variable->role == Role::Table)
      effects.tables.insert(expr.variable);
    if (expr.callee) {
      include(effects, expr.callee->effects);
      calleeBytes = std::max(calleeBytes, expr.callee->effects.privateBytes);
    }
  });
  effects.privateBytes += calleeBytes;
  return effects;
}

bool completes(const Stmt &stmt) {
  using enum Stmt::Kind;
  if (stmt.kind == If)
    return ir::completes(stmt.body) || ir::completes(stmt.other);
  if (stmt.kind == Scope)
    return stmt.label() != 0 || ir::completes(stmt.body);
  if (stmt.kind == Loop)
    return stmt.operands[0].op != Op::Literal || stmt.operands[0].integer == 0 ||
           jumpsOut(stmt.body, Break) ||
           (jumpsOut(stmt.other, Break) &&
            (ir::completes(stmt.body) || jumpsOut(stmt.body, Continue)));
  if (stmt.kind == Switch)
    return std::ranges::none_of(stmt.body, &Stmt::carries<DefaultCase>) ||
           jumpsOut(stmt.body, Break) || ir::completes(stmt.body.back().body);
  return !has(stmt.kind, trait::Jumps);
}

} // namespace

uint64_t expandedSize(const Block &block) {
  uint64_t size = 0;
  for (const Stmt &stmt : block) {
    uint64_t own = expandedSize(stmt.body) + expandedSize(stmt.other);
    for (const Expr &operand : stmt.operands)
      forEachNode(operand, [&](const Expr &expr) {
        own = std::min(saturated, own + 1 + (expr.callee ? expr.callee->effects.size : 0));
      });
    size = std::min(saturated, size + own * std::max(stmt.unrolledTurns(), 1U));
  }
  return size;
}

Function &Module::add(Function function) {
  function.effects = effectsOf(function);
  return functions.emplace_back(std::move(function));
}

bool sameTree(const Expr &left, const Expr &right) {
  return left.op == right.op && left.type == right.type && left.payload == right.payload &&
         left.variable == right.variable && left.callee == right.callee &&
         left.intrinsic == right.intrinsic && left.integer == right.integer &&
         std::bit_cast<uint64_t>(left.real) == std::bit_cast<uint64_t>(right.real) &&
         std::ranges::equal(left.operands, right.operands, sameTree);
}

bool completes(const Block &block) {
  return std::ranges::all_of(block, [](const Stmt &stmt) { return completes(stmt); });
}

bool jumpsOut(const Block &block, Stmt::Kind jump) {
  using enum Stmt::Kind;
  return std::ranges::any_of(block, [&](const Stmt &stmt) {
    bool catches = stmt.kind == Loop || (stmt.kind == Switch && jump == Break);
    return stmt.kind == jump ||
           (!catches && (jumpsOut(stmt.body, jump) || jumpsOut(stmt.other, jump)));
  });
}

} // namespace brcc::ir
