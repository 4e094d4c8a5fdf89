// The whole runtime. Generated code includes this header.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "Algorithms.h"
#include "Npy.h"
#include "Ranks.h"
#include "Stream.h"
#include "brt.hpp"

// Brook+ programs leave these names unqualified. The rest of the namespace stays out of the way.
namespace brook::unqualified {
using brook::Stream;
using namespace brook::errors;
} // namespace brook::unqualified
using namespace brook::unqualified;

// Brook+'s C++ programs count on these too. A .br file does without, and compiles faster.
#ifndef BROOK_LEAN
#include <iostream>
#include <map>
#include <pthread.h>
#include <vector>

namespace brook::unqualified {
using brook::Device, brook::getDevices, brook::useDevices;
} // namespace brook::unqualified
#endif

#endif
