#pragma once

#include "base/backend.h"

#include <brook/capi.h>

namespace brook::detail::capi {

/// For work on that back end. Throws NeedsReference, or if the kernel cannot be read.
const abi::Kernel &descriptorOf(const brook_kernel *kernel, const Backend &backend);

} // namespace brook::detail::capi
