#pragma once

#include <functional>

namespace brook::detail {

/// Runs code that walks the IR, and waits for it. That recurses as deep as a kernel nests, which
/// the caller's stack may not allow, and it folds constants, which the caller's rounding mode must
/// not change. What it throws comes out here.
void onLargeStack(const std::function<void()> &action);

} // namespace brook::detail
