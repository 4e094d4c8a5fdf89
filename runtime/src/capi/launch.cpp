#include "capi/boundary.h"
#include "capi/modules.h"
#include "capi/streams.h"
#include "device/devices.h"
#include "queue/submit.h"

#include <algorithm>
#include <memory_resource>

namespace brook::detail::capi {
namespace {

/// A block's members, as the runtime takes them.
class Arguments {
public:
  Arguments(const brook_kernel &kernel, const void *block, size_t size) {
    if (size != kernel.block_size)
      fail("kernel '", kernel.name, "' takes a block of ", kernel.block_size, " bytes, not ", size);
    // The caller's block may lie at any address.
    auto *aligned = static_cast<std::byte *>(memory_.allocate(size));
    std::memcpy(aligned, &required(static_cast<const std::byte *>(block), "the block"), size);
    list_.reserve(kernel.parameter_count);
    for (const brook_parameter &parameter : std::span(kernel.parameters, kernel.parameter_count))
      add(kernel, parameter, aligned + parameter.offset);
  }

  const abi::Argument *data() const { return list_.data(); }
  /// As Call::backend().
  Backend &backend() const {
    const stream *first = written_ ? written_ : read_;
    return first ? backendOf(*first) : currentBackend();
  }

private:
  void add(const brook_kernel &kernel, const brook_parameter &parameter, const std::byte *member) {
    const brook_role role = parameter.role;
    if (role == BROOK_CONSTANT)
      return list_.push_back({nullptr, member});
    const brook_result given = role == BROOK_REDUCE ? load<brook_result>(member)
                                                    : brook_result{load<brook_stream *>(member)};
    if (!given.stream && !given.value)
      fail("kernel '", kernel.name, "': argument '", parameter.name, "' is null");
    const stream *handle = given.stream ? &given.stream->handle : nullptr;
    list_.push_back({handle, given.value});
    const bool isWritten = role == BROOK_OUTPUT || role == BROOK_SCATTER || role == BROOK_REDUCE;
    if (const stream *&first = isWritten ? written_ : read_; !first)
      first = handle;
  }

  std::array<std::byte, 1024> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<abi::Argument> list_{&memory_};
  const stream *written_ = nullptr, *read_ = nullptr;
};

void launchBlock(const brook_kernel *kernel, const void *block, size_t size,
                 const DomainRequest &request) {
  const Caller caller({});
  const Arguments arguments(required(kernel, "the kernel"), block, size);
  launchCall(kernelOf(descriptorOf(kernel, arguments.backend())), arguments.data(), request);
}

} // namespace
} // namespace brook::detail::capi

using namespace brook::detail;
using namespace brook::detail::capi;

brook_status brook_launch(const brook_kernel *kernel, const void *block, size_t size) {
  return guarded([&] { launchBlock(kernel, block, size, {}); });
}

brook_status brook_launch_over(const brook_kernel *kernel, const void *block, size_t size,
                               size_t rank, const uint64_t *start, const uint64_t *shape) {
  return guarded([&] {
    const Shape extent = fastestFirst(rank, shape, 1),
                origin = start ? fastestFirst(rank, start, 0) : Shape{};
    if (std::max(std::ranges::max(origin), std::ranges::max(extent)) >> 62 != 0)
      fail("the domain of execution is too large");
    // To the runtime, an extent of 0 may mean a dimension that is not used.
    const bool isEmpty = std::ranges::count(extent, 0) != 0;
    launchBlock(kernel, block, size, {origin, isEmpty ? rowOf(0) : extent});
  });
}
