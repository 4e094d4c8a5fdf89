// What variables hold at one point of a kernel, as expressions that any work-item can work out.
#pragma once

#include "ir/IR.h"

#include <functional>
#include <unordered_map>

namespace brcc {

/// Ints for the x, y, z and w of an element's position, and then a uint for the turn of a loop.
using Symbols = std::array<const ir::Variable *, 5>;
constexpr unsigned turnSymbol = 4;

/// A bit for each symbol that the expression mentions.
unsigned symbolsIn(const ir::Expr &expr, const Symbols &symbols);

bool readsGather(const ir::Expr &expr);

/// One component, with swizzles and arithmetic on vectors taken apart.
ir::Expr componentOf(const ir::Expr &expr, unsigned component);

/// A formula mentions only symbols, constants, tables and gathers. It is defined for all values of
/// the symbols, and holds no loop.
class Definitions {
public:
  /// The kernel assigns to none of its constants or positions, and has kept all its guards.
  Definitions(const ir::Function &kernel, const Symbols &symbols);

  /// Nothing if it depends on anything else, or would be too large.
  std::optional<ir::Expr> of(const ir::Expr &expr) const;
  void define(const ir::Variable &variable, const std::optional<ir::Expr> &formula);
  void define(const ir::Variable &variable, unsigned component, std::optional<ir::Expr> formula);
  /// Of the statement and those within it.
  void forgetWrites(const ir::Stmt &stmt);

  /// Sees each statement while the formulas are those before it, and may change it. It says whether
  /// to go on to the statements within.
  using Visit = std::function<bool(ir::Stmt &)>;
  void follow(ir::Block &block, const Visit &visit);

private:
  std::optional<ir::Expr> expanded(const ir::Expr &expr) const;
  std::optional<ir::Expr> byComponents(const ir::Expr &expr) const;
  void assign(const ir::Expr &place, const ir::Expr &value);

  /// One for each component of a vector, and otherwise one.
  std::unordered_map<const ir::Variable *, std::vector<std::optional<ir::Expr>>> known;
};

} // namespace brcc
