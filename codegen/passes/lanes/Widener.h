// The state of the widen pass, which WidenValues.cpp and Widen.cpp share.
#pragma once

#include "codegen/passes/lanes/Lanes.h"

#include <span>

namespace brcc::lanes {

class Widener {
public:
  Widener(ir::Module &module, const Variances &variances) : module(module), variances(variances) {}
  ir::Function run(const ir::Function &flat);

private:
  /// A way to load all lanes' elements as one vector.
  struct Shortcut {
    ir::Expr applies, start;
    /// The element that each lane takes, unless they are in order.
    std::optional<ir::Expr> order;
  };

  // WidenValues.cpp
  const ir::Variable &widened(const ir::Variable &variable);
  ir::Expr saved(const char *name, ir::Expr value);
  /// A scalar if it is uniform.
  ir::Expr value(const ir::Expr &expr);
  ir::Expr wide(const ir::Expr &expr);
  /// The value of an index, which lanes that are not live may also load from.
  ir::Expr index(const ir::Expr &expr);
  ir::Expr elementOffset(const ir::Expr &load, ir::Expr column);
  ir::Expr arrayPlace(const ir::Expr &element);
  void guessInterior(std::span<const ir::Stmt> declarations, const ir::Expr &column);
  Shortcut interior(const ir::Expr &model, const ir::Expr &first);
  std::vector<Shortcut> butterfly(const ir::Expr &model, const ir::Expr &column);
  Shortcut window(const ir::Expr &model, const ir::Expr &columns);
  void loads(std::span<const ir::Stmt> declarations);

  // Widen.cpp
  void tryInteriorFirst(const ir::Block &body);
  /// Returns whether lanes may have left for a scope around the block.
  bool block(std::span<const ir::Stmt> statements, ir::Block &into, bool isLoopBody = false);
  bool statement(const ir::Stmt &stmt);
  void assignment(const ir::Stmt &stmt);
  bool branch(const ir::Stmt &stmt);
  bool scope(const ir::Stmt &stmt);
  ir::Stmt ifAnyLive(ir::Block body) const;

  ir::Module &module;
  const Variances &variances;
  std::unordered_map<const ir::Variable *, const ir::Variable *> variables;
  /// The lanes that are running.
  ir::Expr live;
  /// For each divergent scope, the lanes that wait at its end.
  std::unordered_map<uint32_t, ir::Expr> parked;
  /// The divergent scopes that the statements so far have left.
  std::set<uint32_t> left;
  /// How many divergent statements surround this point.
  unsigned level = 0;
  ir::Block *out = nullptr;

  /// While the copy of the body for the interior of rows is made.
  struct Guess {
    /// Not 0 once a load has had to leave its place.
    ir::Expr missed;
    std::vector<const ir::Variable *> gathers;
  };
  std::optional<Guess> guess;
};

} // namespace brcc::lanes
