#include "codegen/passes/SweepOperands.h"
#include "codegen/analysis/Affine.h"
#include "codegen/passes/Rewrite.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {
namespace {

using namespace ir;

constexpr uint64_t largestOperand = 64;

bool fitsPanel(const Type &type) {
  return !type.isArray() && !type.isVoid() && !type.contains(Scalar::Bool) &&
         !type.contains(Scalar::Index) && type.size() <= largestOperand;
}

/// The innermost index that moves decides. Of its symbols, one with a small factor wins.
unsigned directionOf(const Expr &access, const Symbols &symbols) {
  constexpr int64_t smallFactor = 4;
  AffineForms forms([](const Variable &) { return true; });
  for (const Variable *symbol : symbols)
    forms.addSymbol(*symbol);
  for (auto index = access.operands.rbegin(); index != access.operands.rend(); ++index) {
    unsigned moving = symbolsIn(*index, symbols), adjacent = 0;
    if (std::optional<Affine> form =
            index->op == Op::Clamp ? forms.of(index->operands[0]) : std::nullopt)
      for (const Affine::Term &term : form->terms)
        if (term.factor.op == Op::Literal && std::abs(term.factor.integer) <= smallFactor)
          adjacent |= symbolsIn(read(*term.symbol), symbols);
    for (unsigned symbol : {0U, turnSymbol, 1U, 2U, 3U})
      if (((adjacent != 0 ? adjacent : moving) >> symbol & 1) != 0)
        return symbol;
  }
  return 0;
}

/// Nothing unless one of its gathers depends on all that the formula does.
std::optional<SweepOperand> operandOf(const Expr &formula, const Symbols &symbols) {
  SweepOperand operand{formula, symbolsIn(formula, symbols)};
  forEachNode(formula, [&](const Expr &part) {
    if (part.op == Op::Access && !operand.gather && symbolsIn(part, symbols) == operand.symbols) {
      operand.access = part;
      operand.gather = part.variable;
      operand.along = directionOf(part, symbols);
    }
  });
  return operand.gather && fitsPanel(formula.type) ? std::optional(operand) : std::nullopt;
}

using Test = std::function<bool(const Expr &, const SweepOperand &)>;

std::vector<SweepOperand> hoistAll(Module &module, Block &block, Definitions &formulas,
                                   const Symbols &symbols, const Test &isWanted) {
  std::vector<SweepOperand> found;
  std::function<void(Expr &)> hoist = [&](Expr &expr) {
    if (!readsGather(expr))
      return;
    std::optional<Expr> formula = formulas.of(expr);
    std::optional<SweepOperand> operand = formula ? operandOf(*formula, symbols) : std::nullopt;
    if (!operand || !isWanted(expr, *operand)) {
      std::ranges::for_each(expr.operands, hoist);
      return;
    }
    auto same = std::ranges::find_if(
        found, [&](const SweepOperand &each) { return sameTree(each.value, *formula); });
    if (same == found.end()) {
      // In lanes, a constant is the same for all.
      operand->parameter =
          &module.add(Variable{.name = operand->gather->name + "_value",
                               .type = expr.type,
                               .role = operand->follows(0) ? Role::Input : Role::Constant,
                               .writable = false});
      formulas.define(*operand->parameter, formula);
      same = found.insert(same, std::move(*operand));
    }
    expr = read(*same->parameter);
  };
  formulas.follow(block, [&](Stmt &stmt) {
    // A loop's condition also sees what the loop writes.
    if (stmt.kind == Stmt::Kind::Loop)
      formulas.forgetWrites(stmt);
    for (Expr &operand : stmt.operands) {
      if (stmt.kind != Stmt::Kind::Assign || &operand != stmt.operands.data()) {
        hoist(operand);
        continue;
      }
      // A place stays a place, even if its value is known.
      for (Expr *part = &operand; !part->operands.empty(); part = part->operands.data()) {
        std::ranges::for_each(part->operands.begin() + isPartOfOperand(*part), part->operands.end(),
                              hoist);
        if (!isPartOfOperand(*part))
          break;
      }
    }
    return true;
  });
  removeUnused(block);
  std::erase_if(found, [&](const SweepOperand &operand) {
    bool isUsed = false;
    forEachExpr(block, [&](const Expr &expr) { isUsed |= expr.variable == operand.parameter; });
    return !isUsed;
  });
  return found;
}

} // namespace

std::vector<SweepOperand> hoistOperands(Module &module, Block &turn, Definitions formulas,
                                        const Symbols &symbols) {
  return hoistAll(module, turn, formulas, symbols, [](const Expr &, const SweepOperand &operand) {
    return operand.follows(turnSymbol);
  });
}

std::vector<SweepOperand> hoistCrossings(Module &module, Block &body, Definitions formulas,
                                         const Symbols &symbols) {
  return hoistAll(module, body, formulas, symbols,
                  [](const Expr &expr, const SweepOperand &operand) {
                    return expr.op == Op::Access && operand.follows(0) && operand.along != 0;
                  });
}

} // namespace brcc
