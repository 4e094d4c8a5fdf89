#pragma once

#include "generator/scope.h"

namespace fuzz {

/// A function's statements, which always end. `budget` is roughly their number.
Node functionBody(Dice &dice, Scope scope, int budget);

} // namespace fuzz
