// Stanford's umbrella header.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

#include "Ranks.h"
#include "brt.hpp"

// Old programs count on these.
#include <iostream>
#include <pthread.h>
#include <vector>
#ifdef _OPENMP
#include <omp.h>
#endif

namespace brook {

namespace stanford {
using Stream = StreamInterface;
using Iter = StreamInterface;
} // namespace stanford

// A lookup of brook::Stream follows this only where Brook+'s template is not declared.
using namespace stanford;

} // namespace brook

#endif
