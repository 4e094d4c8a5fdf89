// How adjacent calls are joined. It holds no shape and no constant, so a loop needs only one.
#pragma once

#include "codegen/fuse/Sequence.h"

namespace brcc::fusion {

using Kind = ir::Fusion::Kind;
using Link = ir::Fusion::Link;
using Value = ir::Fusion::Value;

/// A parameter of the fused kernel. It takes the argument of one of the calls.
struct Operand {
  enum class Use : uint8_t {
    Passed, ///< the call takes it as it is
    Loaded,
    /// An input of one element along some axes. As a gather, it leaves the launch dense.
    Spread,
    Stored,
    /// The input of a reduction that the other calls compute. It has a shape, but no elements.
    Computed,
  };

  Use use;
  unsigned member, parameter;
  /// Spread: along these axes it follows the position.
  std::array<bool, 4> follows{};

  auto operator<=>(const Operand &) const = default;
};

struct Member {
  const Callee *callee;
  /// One for each parameter. A gather that takes a value is read through the stencil. An IndexOf
  /// has the operand of its source, if that is resized.
  std::vector<Link> links;
  unsigned stage = 0;
  bool perRow = false;
  const Stencil *stencil = nullptr;

  auto operator<=>(const Member &) const = default;
};

struct Recipe {
  const ir::Variable &parameterOf(const Operand &operand) const {
    return *members[operand.member].callee->parameters()[operand.parameter];
  }

  Kind kind;
  std::vector<Member> members;
  std::vector<Operand> operands;
  std::vector<Value> values;
  ir::Fusion::Footprint footprint;

  auto operator<=>(const Recipe &) const = default;
};

/// Adjacent calls of a sequence that can run as one launch.
struct Group {
  const Call &callOf(const Sequence &sequence, const Operand &operand) const {
    return sequence.calls[first + operand.member];
  }

  size_t first;
  Recipe recipe;
  geometry::Domain domain;
  /// A reduction's results in each dimension.
  geometry::Shape blocks{};
  /// Rows: with more than one, a reduction's operand takes a total for each piece of each row, and
  /// the reduction must then run on those.
  geometry::Word parts = 1;
  /// The stored operands that need a new buffer, because the old one is still read.
  std::set<unsigned> fresh;
  /// It leaves out outputs that may yet be read, so its maps must wait on.
  bool keepsProducers = false;
  /// The alternative of Sharing that one of the calls would lose too much without, or 0.
  size_t sharing = 0;
};

/// Why calls do not fuse: a clause for users.
struct Declined {
  const char *reason;
};

inline void require(bool holds, const char *otherwise) {
  if (!holds)
    throw Declined{otherwise};
}

} // namespace brcc::fusion
