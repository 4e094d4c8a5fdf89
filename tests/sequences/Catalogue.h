// The kernels that random sequences are made of.
#pragma once

#include <brook/abi.h>

#include <vector>

namespace sequences {

using Kernels = std::vector<const brook::abi::Kernel *>;

struct Catalogue {
  Kernels floatMaps, otherMaps, stencils, gathers, effects, reductions;
};

const Catalogue &catalogue();

} // namespace sequences
