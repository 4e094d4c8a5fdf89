// Follows the values between adjacent calls, and finds whether one launch would be right for them.
#pragma once

#include "codegen/fuse/Recipe.h"

namespace brcc::fusion {

/// The calls from `first` up to `end`, in this way. It leaves the footprint's sizes open, and does
/// not ask whether the result fits a device. Throws Declined.
Group join(const Sequence &sequence, const Liveness &liveness, size_t first, size_t end, Kind kind);

} // namespace brcc::fusion
