#include "capi/streams.h"

#include "base/profile.h"
#include "capi/boundary.h"
#include "capi/types.h"
#include "device/devices.h"

#include <algorithm>
#include <bit>

namespace brook::detail::capi {
namespace {

using Owned = std::unique_ptr<brook_stream>;

Owned ownerOf(StreamDescription description) {
  return std::make_unique<brook_stream>(brook_stream{makeHandle(std::move(description))});
}

/// Makes a stream around the storage that `make` gives for its description, if it gives one.
template <class Make>
Owned newStream(const brook_type *type, size_t rank, const uint64_t *extents, Make make) {
  const Shape shape = fastestFirst(rank, extents, 1);
  StreamDescription description{elementTypeOf(type), static_cast<unsigned>(rank), denseView(shape)};
  try {
    bytesFor(shape, description.type.size);
    description.storage = make(description);
  } catch (const std::exception &) {
    fail("cannot create the stream ", description.type.name, formatShape(shape, rank), ": ",
         currentCause());
  }
  return description.storage ? ownerOf(std::move(description)) : nullptr;
}

std::shared_ptr<Storage> zerosFor(const StreamDescription &wanted, Backend &backend) {
  return std::make_shared<Storage>(backend, wanted.view.extent, wanted.type.size);
}

std::shared_ptr<Storage> storageIn(std::shared_ptr<Buffer> buffer,
                                   const StreamDescription &wanted) {
  return std::make_shared<Storage>(Region{std::move(buffer), wanted.view, wanted.type.size});
}

Word bytesOf(const StreamDescription &stream) { return countOf(stream.view) * stream.type.size; }

/// Kernels load 16 bytes at once, or a whole vector.
unsigned alignmentFor(const abi::ElementType &type) {
  return std::max(16U, type.scalar == abi::Scalar::Struct ? 0 : std::bit_floor(type.size));
}

const stream &handleFor(const brook_stream *given, size_t size) {
  const StreamState &state = stateOf(handleOf(given));
  if (size != bytesOf(state))
    fail("the stream ", state.describe(), " has ", bytesOf(state), " bytes, not ", size);
  return given->handle;
}

} // namespace

const stream &handleOf(const brook_stream *given, const char *name) {
  return required(given, name).handle;
}

Shape fastestFirst(size_t rank, const uint64_t *numbers, Word padding) {
  if (rank < 1 || rank > BROOK_MAX_RANK)
    fail("a stream has 1 to ", BROOK_MAX_RANK, " dimensions, not ", rank);
  Shape shape{padding, padding, padding, padding};
  std::ranges::reverse_copy(std::span(&required(numbers, "a shape or a position"), rank),
                            shape.begin());
  return shape;
}

} // namespace brook::detail::capi

using namespace brook::detail;
using namespace brook::detail::capi;

brook_status brook_stream_create(const brook_type *type, size_t rank, const uint64_t *shape,
                                 brook_stream **stream) {
  return making(stream, [&] {
    return newStream(type, rank, shape,
                     [](const auto &wanted) { return zerosFor(wanted, currentBackend()); });
  });
}

brook_status brook_stream_borrow(const brook_type *type, size_t rank, const uint64_t *shape,
                                 void *host, brook_stream **stream) {
  return making(stream, [&] {
    return newStream(type, rank, shape, [&](const StreamDescription &wanted) {
      auto buffer =
          currentBackend().borrow(&required(static_cast<char *>(host), "the host pointer"),
                                  bytesOf(wanted), alignmentFor(wanted.type));
      return buffer ? storageIn(std::move(buffer), wanted) : nullptr;
    });
  });
}

brook_status brook_stream_view(const brook_stream *stream, const uint64_t *start,
                               const uint64_t *end, size_t rank, brook_stream **view) {
  return making(view, [&] {
    StreamDescription part = stateOf(handleOf(stream));
    const Shape from = fastestFirst(part.rank, start, 0), to = fastestFirst(part.rank, end, 1);
    Shape shape{};
    for (unsigned axis = 0; axis < shape.size(); ++axis) {
      if (from[axis] > to[axis] || to[axis] > part.view.extent[axis])
        fail("cannot take a view of the stream ", stateOf(stream->handle).describe(), ": ",
             from[axis], " to ", to[axis], " is not a range within 0 to ", part.view.extent[axis]);
      shape[axis] = to[axis] - from[axis];
    }
    if (rank < leastRank(shape) || rank > BROOK_MAX_RANK)
      fail("a view of the shape ", formatShape(shape), " cannot have the rank ", rank);
    part.rank = rank;
    part.view = subView(part.view, from, shape);
    return ownerOf(std::move(part));
  });
}

brook_status brook_stream_recast(const brook_stream *stream, const brook_type *type, size_t rank,
                                 const uint64_t *shape, brook_stream **recast) {
  return making(recast, [&] {
    const StreamState &old = stateOf(handleOf(stream));
    return newStream(type, rank, shape, [&](const StreamDescription &wanted) {
      if (!old.storage->isWhole(old.view) || bytesOf(wanted) != bytesOf(old))
        fail("it cannot take over from ", old.describe(),
             bytesOf(wanted) == bytesOf(old) ? ", which is a view" : ", which has another size");
      Storage &elements = old.elements(FlushCause::SmallUpload);
      return elements.everWritten() ? storageIn(elements.contents(old.view).buffer, wanted)
                                    : zerosFor(wanted, elements.backend());
    });
  });
}

void brook_stream_release(brook_stream *stream) {
  releaseSafely([](const void *held) { delete static_cast<const brook_stream *>(held); }, stream);
}

brook_status brook_stream_shape(const brook_stream *stream, size_t *rank, uint64_t *shape) {
  return guarded([&] {
    const StreamState &state = stateOf(handleOf(stream));
    required(rank, "the place for the rank") = state.rank;
    std::ranges::reverse_copy(std::span(state.view.extent).first(state.rank),
                              &required(shape, "the place for the shape"));
  });
}

brook_status brook_stream_load(const brook_stream *stream, const void *host, size_t size) {
  return guarded([&] { handleFor(stream, size).read(host, nullptr, {}); });
}

brook_status brook_stream_store(const brook_stream *stream, void *host, size_t size) {
  return guarded([&] { handleFor(stream, size).write(host, nullptr, {}); });
}

brook_status brook_stream_fill(const brook_stream *stream, const void *element, size_t size) {
  return guarded([&] {
    const StreamState &state = stateOf(handleOf(stream));
    if (size != state.type.size)
      fail("an element of ", state.describe(), " has ", state.type.size, " bytes, not ", size);
    const std::byte *first = &required(static_cast<const std::byte *>(element), "the element");
    const profile::Work work("fill()", state.shape());
    state.attempt(brook::BR_ERROR_ASSIGN, "cannot fill the stream",
                  [&] { state.fill({first, first + size}); });
  });
}

brook_status brook_stream_copy(const brook_stream *to, const brook_stream *from) {
  return guarded([&] { handleOf(to).assign(handleOf(from), {}); });
}

brook_status brook_stream_finish(const brook_stream *stream) {
  return guarded([&] { handleOf(stream).finish({}); });
}
