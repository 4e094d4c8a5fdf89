// The kernels behind sum, minimum, maximum and argmax.
#pragma once

#include "base/kernel.h"

#include <brook/Algorithms.h>

namespace brook::detail {

/// A reduction (x, result) of integers or floating-point numbers, by component.
const Kernel &foldKernel(Total total, abi::Scalar scalar, unsigned width);

/// Whether a sum may count such scalars in a wider type: one of the same kind, or for fixed-point
/// numbers, float.
bool widensTo(abi::Scalar from, abi::Scalar to);
/// A map (x, result) that does so.
const Kernel &wideningKernel(abi::Scalar from, abi::Scalar to, unsigned width);

/// A map (words, result) that adds the integers of 8 or 16 bits in so many bytes.
const Kernel &packedSumKernel(abi::Scalar from, abi::Scalar to);
constexpr unsigned packedBytes = 8;

// An entry is a scalar and then an index, each of half its size.

/// A map (x, entry, block) that gives each element its row-major index in its block, whose extents
/// are a uint4. If the blocks are whole rows, it ignores those.
const Kernel &numberingKernel(abi::Scalar scalar, bool inRows);
/// A reduction of entries to the first largest.
const Kernel &largestEntryKernel(abi::Scalar scalar);
/// A map (entry, index).
const Kernel &entryIndexKernel(abi::Scalar scalar, abi::Scalar index);

} // namespace brook::detail
