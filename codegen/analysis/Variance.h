// What differs between elements that run together, and which jumps only some of them take.
#pragma once

#include "ir/IR.h"

#include <unordered_map>
#include <unordered_set>

namespace brcc {

enum class Variance : uint8_t {
  Uniform,
  Linear,     ///< one more in each element than in the one before
  Butterfly,  ///< a linear value XOR a uniform one
  Positional, ///< computed from the position, so often adjacent in practice
  Varying,
};

/// Which elements run together.
enum class Across : uint8_t {
  /// Neighbours in x, in lockstep. The function is flattened, so its positions are scalars.
  Lanes,
  /// Neighbours in y, one after another. So each may see another value in a scatter.
  Rows,
};

class Variances {
public:
  Variances(const ir::Function &function, Across across);

  Variance of(const ir::Expr &expr) const;
  Variance of(const ir::Variable *variable) const;
  /// Only some of the elements that enter this Scope may leave it by a Leave.
  bool diverges(uint32_t label) const { return divergentScopes.contains(label); }
  /// Elements that skip this assignment may read the variable later.
  bool needsMask(const ir::Stmt &assignment) const { return masked.contains(&assignment); }

private:
  Variance ofParameter(const ir::Variable &parameter) const;
  void findHomes(const ir::Block &block, std::vector<const ir::Block *> &path);
  void walk(const ir::Block &block, unsigned level);
  void noteWrites(const ir::Stmt &stmt, unsigned level);
  void noteJump(const ir::Stmt &jump, unsigned level);
  void raise(const ir::Variable *variable, Variance variance);

  Across across;
  std::unordered_map<const ir::Variable *, Variance> variables;
  /// The blocks around a variable's uses, as far in as it could have been declared.
  struct Home {
    size_t declaredDepth;
    std::vector<const ir::Block *> path;
  };
  std::unordered_map<const ir::Variable *, Home> homes;
  std::unordered_set<const ir::Block *> loopBodies;
  /// How many divergent statements surround a block.
  std::unordered_map<const ir::Block *, unsigned> levels;
  /// The statements around the statement that is being walked.
  std::vector<const ir::Stmt *> jumpTargets;
  std::unordered_set<const ir::Stmt *> divergentTargets, masked;
  std::unordered_set<uint32_t> divergentScopes;
  bool changed = true;
};

} // namespace brcc
