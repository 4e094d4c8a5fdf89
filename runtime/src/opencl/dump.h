// BRT_DUMP. A folder that cannot be written fails the launch.
#pragma once

#include "base/backend.h"
#include "codegen/Form.h"

namespace brook::detail {

/// Writes NAME.schedule, NAME.ir and NAME.cl, and returns that name.
std::string dumpForm(const Kernel &kernel, const brcc::Schedule &schedule, const brcc::Form &form,
                     const std::string &steps);

/// Adds a line to launches.txt, which names the form of one dispatch.
void dumpDispatch(const Launch &launch, const std::string &form, const Range &range);

} // namespace brook::detail
