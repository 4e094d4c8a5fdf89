#pragma once

#include "base/kernel.h"

#include <brook/capi.h>

namespace brook::detail::capi {

brook_scalar scalarOf(ir::Scalar scalar);
/// It does not point into `type`. Throws if that contradicts itself.
abi::ElementType elementTypeOf(const brook_type *type);

} // namespace brook::detail::capi
