// Runs launches whose regions are in host memory.
#pragma once

#include "reference/observer.h"

namespace brook::detail {

void runReferenceMap(const Launch &launch, Observer &observer);
// These group `radix` at a time. The language's trees have a radix of 2.
void runReferenceReduction(const Launch &launch, Word radix, Observer &observer);
void runReferenceScan(const Launch &launch, Word radix, Observer &observer);

/// The slots that are the same for every element: constants, gathers and scatters.
struct UniformSlots {
  explicit UniformSlots(const Launch &launch);
  UniformSlots(const UniformSlots &) = delete;
  UniformSlots &operator=(const UniformSlots &) = delete;

  std::vector<abi::Array> arrays;
  std::vector<void *> slots;
};

} // namespace brook::detail
