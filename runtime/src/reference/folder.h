#pragma once

#include "base/kernel.h"

#include <vector>

namespace brook::detail {

/// Applies a reduction's operator on the host.
class Folder {
public:
  /// `slots` already holds the kernel's constants and gathers.
  Folder(const Kernel &kernel, std::vector<void *> slots)
      : kernel_(&kernel), slots_(std::move(slots)), input_(*findParameter(kernel, Role::Input)),
        result_(*findParameter(kernel, Role::Reduce)) {}

  void operator()(std::byte *result, const std::byte *operand) {
    slots_[input_] = const_cast<std::byte *>(operand);
    slots_[result_] = result;
    kernel_->reference(slots_.data());
  }

private:
  const Kernel *kernel_;
  std::vector<void *> slots_;
  unsigned input_;
  unsigned result_;
};

} // namespace brook::detail
