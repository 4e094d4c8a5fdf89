#pragma once

#include "base/error.h"

#include <cstddef>
#include <sys/mman.h>

namespace brook::detail {

/// Zeroed pages that cost memory only once they are touched.
class Mapping {
public:
  explicit Mapping(size_t size, int flags = 0)
      : size_(size), data_(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0)) {
    if (data_ == MAP_FAILED)
      fail("the host cannot allocate ", formatBytes(static_cast<double>(size)));
  }
  Mapping(const Mapping &) = delete;
  Mapping &operator=(const Mapping &) = delete;
  ~Mapping() { munmap(data_, size_); }

  std::byte *data() const { return static_cast<std::byte *>(data_); }

private:
  size_t size_;
  void *data_;
};

} // namespace brook::detail
