// Which elements of its gathers and scatters a part of a launch can touch. It follows the kernel
// with the launch's own constants, and with sets of values in place of positions and data.
#pragma once

#include "ir/IR.h"
#include "support/Geometry.h"
#include "support/Span.h"

#include <functional>
#include <map>

namespace brcc {

struct ReachQuery {
  const ir::Kernel &kernel;
  ir::Math math;
  /// Of the whole launch.
  geometry::Shape shape;
  /// For each parameter, those of its stream.
  std::vector<geometry::Shape> extents;
  /// Gives a constant's bytes, by its parameter's number.
  std::function<const void *(unsigned)> constant;
};

/// For each axis, the positions that run. None is empty.
using Positions = std::array<Spans, 4>;

struct Reach {
  /// For each axis, the indices in order. None lies outside the stream, and none is empty.
  std::array<Spans, 4> indices;
  /// What holds those of the writes alone.
  std::array<Span, 4> written{};
  /// What the indices follow from, as in ValueSet.
  std::array<uint64_t, 4> sources{};
  bool reads = false, stores = false;
  std::set<ir::Atomic> atomics;
};

struct Reaches {
  /// By parameter. A stream that no element touches has none.
  std::map<unsigned, Reach> streams;
  /// The answer holds while these constants keep their values.
  std::set<unsigned> constants;
  /// The kernel was too large to follow, so each stream is taken to be touched everywhere.
  bool gaveUp = false;
};

Reaches findReaches(const ReachQuery &query, const Positions &positions);

} // namespace brcc
