// The variables that a loop advances by a fixed step, and how many turns it takes, in closed form.
#pragma once

#include "codegen/analysis/Definitions.h"

namespace brcc {

/// A scalar that each turn advances once.
struct Induction {
  const ir::Variable *variable;
  unsigned component;
  /// A formula, of the variable's scalar type. For a float it is the literal 0 or 1.
  ir::Expr step;
  /// Its value before the loop, if that has a formula. For a float that moves, a whole literal.
  std::optional<ir::Expr> start;

  ir::Expr place() const;
  /// Its value some turns after it was `from`. `turns` is a uint.
  ir::Expr after(const ir::Expr &from, const ir::Expr &turns) const;
};

struct CountedLoop {
  /// The first is the one that the condition tests.
  std::vector<Induction> inductions;
  /// A uint, in terms of the variables before the loop.
  ir::Expr turns;
  /// The loop may go on after those turns, as when its counter wraps round.
  bool mayGoOn;
};

/// `formulas` are those before the loop, which neither breaks nor returns.
std::optional<CountedLoop> countedLoopOf(const ir::Stmt &loop, const Definitions &formulas);

} // namespace brcc
