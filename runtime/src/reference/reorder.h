// Backend::sort and Backend::compact in host memory.
#pragma once

#include "base/backend.h"

namespace brook::detail {

Pairs sortOnHost(const Pairs &pairs, abi::Scalar keyType);
Pairs compactOnHost(const Pairs &pairs, abi::Scalar keyType);

} // namespace brook::detail
