// Values as formulas in an element's position, in the counters of loops and in constants.
#pragma once

#include "ir/IR.h"

#include <unordered_map>

namespace brcc {

/// An int or uint as a sum modulo 2^32. Unlike an Affine form it may hold any function of the
/// position, and its factors are numbers.
struct Sum {
  struct Term {
    /// An int that is no sum itself.
    ir::Expr part;
    int32_t factor;
  };
  std::vector<Term> terms;
  int32_t constant = 0;

  Sum() = default;
  explicit Sum(int32_t constant) : constant(constant) {}
  explicit Sum(const ir::Expr &word);

  void add(const Sum &other, int32_t factor);
  int32_t factorOf(const ir::Variable *variable) const;
  ir::Expr toInt() const;
};

/// Whether it is one int or uint.
bool isScalarWord(const ir::Type &type);

/// The same value with each sum spelled in one way.
ir::Expr normalised(ir::Expr expr);

/// Follows variables that are set once. Every formula has a value at any position.
class Formulas {
public:
  /// A launch's positions must stay below the first, and below the second if `usesFloats`.
  static constexpr int64_t positionLimit = 1 << 30, floatPositionLimit = 1 << 23;

  /// Four ints, x first.
  std::array<const ir::Variable *, 4> position{};
  /// Each counts from 0 to one less than this.
  std::unordered_map<const ir::Variable *, int64_t> turns;
  /// Some formula relies on floats holding positions exactly.
  bool usesFloats = false;

  void define(const ir::Variable &variable, const ir::Expr &value);
  /// A scalar in its normal form, unless it depends on anything else or is too long.
  std::optional<ir::Expr> of(const ir::Expr &expr, unsigned component = 0);

  bool followsPosition(const ir::Expr &formula) const;
  /// Its least and greatest value, if it holds nothing but counters and the position.
  std::optional<std::pair<int64_t, int64_t>> rangeOf(const Sum &sum,
                                                     int64_t limit = positionLimit) const;

private:
  std::optional<ir::Expr> expanded(const ir::Expr &expr, unsigned component);
  std::optional<ir::Expr> expandedWhole(const ir::Expr &expr);
  std::optional<ir::Expr> expandedCall(const ir::Expr &call, unsigned component);
  std::optional<Sum> wholeNumberIn(const ir::Expr &real) const;
  ir::Expr withoutFloats(ir::Expr expr);

  std::unordered_map<const ir::Variable *, std::vector<std::optional<ir::Expr>>> known;
};

} // namespace brcc
