// Runs straight-line code for a block of elements at once, so that they share their samples.
#pragma once

#include "codegen/passes/Straighten.h"
#include "support/Geometry.h"

#include <functional>

namespace brcc {

/// The elements of a block, x fastest. Each is its distance from the first.
std::vector<geometry::Size3> elementsOf(const geometry::Size3 &block, unsigned spacingInX);

/// Reads a sample whose offsets count from the block's first element.
using ReadSample = std::function<ir::Expr(const Sample &)>;

/// It takes each constant and gather once and each stream for every element, then the four
/// coordinates of the first element. It is not yet in the module.
ir::Function jamBlock(ir::Module &module, const Straight &straight,
                      const std::vector<geometry::Size3> &elements, const ReadSample &readSample);

} // namespace brcc
