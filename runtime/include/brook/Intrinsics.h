// All that a function needs to be both host code and kernel code: the vectors, and the intrinsics
// under their plain names. It needs no library at link time.
#ifndef BROOK_INTRINSICS_H
#define BROOK_INTRINSICS_H

#include "VectorDataType.h"

// Unlike <cmath>, these put the overloads for floats in the global namespace.
#include <math.h>
#include <stdlib.h>

using namespace brook::scalar_intrinsics;

#endif
