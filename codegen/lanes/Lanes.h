// Runs a kernel on several adjacent elements at once, one in each lane of a vector.
//
//   flatten    inlines calls, splits vectors and structs into scalars, and makes every jump a Leave
//   variance   finds what differs between lanes, and which jumps only some lanes take
//   widen      turns that into vectors, and divergent control flow into masks
#pragma once

#include "ir/IR.h"

#include <unordered_map>
#include <unordered_set>

namespace brcc::lanes {

constexpr unsigned count = 16;

/// The kernel in lanes, or null if it is too large, or needs a group, an atomic or the log.
/// Constants, gathers and scatters stay as they are. Every other parameter becomes one for each of
/// its scalars, in the order of scalarsOf, with the original as its `source`.
const ir::Function *runInLanes(ir::Module &module, const ir::Function &kernel);

/// False if a loop does little but gather from scattered places, which lanes only slow down.
bool paysOff(const ir::Function &inLanes);

/// Whether a driver would take seconds longer over it than over the scalar kernel.
inline bool isSlowToBuild(const ir::Function &inLanes) { return inLanes.effects.size > 2500; }

/// Gives nothing if the result would be too large.
std::optional<ir::Function> flatten(ir::Module &module, const ir::Function &kernel);

enum class Variance : uint8_t {
  Uniform,
  Linear,     ///< one more in each lane than in the lane before
  Butterfly,  ///< a linear value XOR a uniform one
  Positional, ///< computed from the position, so often adjacent in practice
  Varying,
};

class Variances {
public:
  explicit Variances(const ir::Function &flat);

  Variance of(const ir::Expr &expr) const;
  Variance of(const ir::Variable *variable) const;
  /// Only some of the lanes that enter this Scope may leave it by a Leave.
  bool diverges(uint32_t label) const { return divergentScopes.contains(label); }
  /// Lanes that skip this assignment may read the variable later.
  bool needsMask(const ir::Stmt &assignment) const { return masked.contains(&assignment); }

private:
  void findHomes(const ir::Block &block, std::vector<const ir::Block *> &path);
  void walk(const ir::Block &block, unsigned level);
  void raise(const ir::Variable *variable, Variance variance);

  std::unordered_map<const ir::Variable *, Variance> variables;
  /// The blocks around a variable's uses, as far in as it could have been declared.
  struct Home {
    size_t declaredDepth;
    std::vector<const ir::Block *> path;
  };
  std::unordered_map<const ir::Variable *, Home> homes;
  std::unordered_set<const ir::Block *> loopBodies;
  /// How many divergent statements surround a block, or the body of a Scope.
  std::unordered_map<const ir::Block *, unsigned> levels;
  std::unordered_map<uint32_t, unsigned> scopeLevels;
  std::unordered_set<uint32_t> divergentScopes;
  std::unordered_set<const ir::Stmt *> masked;
  bool changed = true;
};

ir::Function widen(ir::Module &module, const ir::Function &flat, const Variances &variances);

} // namespace brcc::lanes
