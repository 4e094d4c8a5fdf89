// How a shared library that brcc built offers its kernels to the C API. Programs do not use this
// header.
#ifndef BROOK_EMBEDDED_H
#define BROOK_EMBEDDED_H

#include "abi.h"

namespace brook::abi {

/// It makes itself known, and its library must never be unloaded.
struct Embedded {
  /// Takes every kernel of one module, in order.
  explicit Embedded(const Kernel *list);
  Embedded(const Embedded &) = delete;
  Embedded &operator=(const Embedded &) = delete;

  const Kernel *kernels;
  const Embedded *earlier = nullptr;
};

} // namespace brook::abi

#endif
