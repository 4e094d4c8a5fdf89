// How a fold and a scan group their elements. It depends on the shape alone, so every device, every
// schedule and the reference back end give the same bits.
//
// A run of n > 1 elements folds as (its first p) op (the rest), where p is the largest power of two
// below n. So neighbours pair up, then pairs of pairs, and any aligned piece whose length is a
// power of two can be folded apart from the others.
//
// The first k elements scan to (the scan of the first k - p) op (the fold of the next p), where p
// is the largest power of two that divides k. The scan of none is an exclusive scan's first value;
// in an inclusive scan it is left out. So a piece needs only the scan of what lies before it.
#pragma once

#include "support/Geometry.h"

#include <vector>

namespace brcc {

/// Folds a row-major [outer][length][inner] into [outer][inner].
struct AxisFold {
  geometry::Word outer, length, inner;
};

/// A reduction into a shape of `blocks` folds one axis after another, x first, which keeps the
/// elements' order. An axis that is folded whole joins the next one. There is at least one fold.
std::vector<AxisFold> axisFolds(const geometry::Shape &shape, const geometry::Shape &blocks);

} // namespace brcc
