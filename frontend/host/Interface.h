#pragma once

#include "frontend/sema/Analysis.h"
#include "ir/module/Interface.h"

namespace brcc {

/// Describes the kernels of a file that has no errors, for callers in other languages.
ir::Interface interfaceOf(const Source &source, const Analysis &analysis);

} // namespace brcc
