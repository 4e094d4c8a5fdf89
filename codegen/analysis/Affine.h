// Indices as affine forms in an element's position and in the counters of loops.
#pragma once

#include "ir/IR.h"

#include <functional>
#include <unordered_map>

namespace brcc {

/// The sum of `offset` and of each symbol times its factor. All are ints, and the sum equals the
/// index modulo 2^32, so a user must test its range before it relies on the order of indices.
struct Affine {
  struct Term {
    /// One component of the position, or a counter.
    const ir::Variable *symbol;
    unsigned component;
    ir::Expr factor;
  };
  /// The factors and the offset are invariant. No factor is the literal 0.
  std::vector<Term> terms;
  ir::Expr offset;

  /// Whether it has a term for this axis of the position.
  bool follows(unsigned axis) const;
};

/// Such as "y*width + k + -1".
std::string print(const Affine &form);

class AffineForms {
public:
  using Test = std::function<bool(const ir::Variable &)>;

  /// `keepsValue` says which variables never change within the code of interest.
  explicit AffineForms(Test keepsValue) : keepsValue(std::move(keepsValue)) {}

  void addSymbol(const ir::Variable &variable);
  /// From here on the variable has this value.
  void define(const ir::Variable &variable, const ir::Expr &value);
  void forget(const ir::Variable &variable) { known.erase(&variable); }

  /// Of one component of an int or uint.
  std::optional<Affine> of(const ir::Expr &expr, unsigned component = 0) const;
  bool isInvariant(const ir::Expr &expr) const;

private:
  std::optional<Affine> ofArithmetic(const ir::Expr &expr, unsigned component) const;

  Test keepsValue;
  std::unordered_map<const ir::Variable *, std::vector<std::optional<Affine>>> known;
};

/// One place where a kernel, or a function that it calls, reads a gather or touches a scatter.
struct IndexedAccess {
  /// The kernel's parameter.
  const ir::Variable *stream;
  ir::Range range;
  /// Before they are clamped, outermost first. Their invariants are the kernel's constants.
  std::vector<std::optional<Affine>> indices;
};

/// Nothing if the kernel, with its calls expanded, is too large to follow.
std::optional<std::vector<IndexedAccess>> indexedAccessesOf(const ir::Function &kernel);

} // namespace brcc
