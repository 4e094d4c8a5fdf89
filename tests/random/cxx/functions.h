#pragma once

#include "generator/node.h"

namespace fuzz::cxx {

/// Random plain functions, a kernel that calls them, and the host function that calls them too and
/// compares. Its number is its seed.
Node generateFunctions(int number);

} // namespace fuzz::cxx
