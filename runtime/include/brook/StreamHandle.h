// brook::stream, which is what a stream declared in a .br file is, and brook::iter.
#ifndef BROOK_STREAM_HANDLE_H
#define BROOK_STREAM_HANDLE_H

#include "Device.h"
#include "ErrorCodes.h"
#include "HostMemory.h"
#include "StreamInterface.h"

#include <type_traits>

namespace brook {

namespace detail {

/// Extents as the program gave them, slowest first. A double holds any that could be valid.
struct Extents {
  unsigned rank;
  double values[4];
};

template <class... Numbers> Extents extentsOf(Numbers... extents) {
  static_assert(sizeof...(Numbers) >= 1 && sizeof...(Numbers) <= 4, "a stream has 1 to 4 extents");
  return {sizeof...(Numbers), {static_cast<double>(extents)...}};
}

enum class OnError { Exit, Record };

template <class... Types>
using IfNumbers = std::enable_if_t<((std::is_arithmetic_v<Types> || std::is_enum_v<Types>) && ...)>;

} // namespace detail

/// A counted reference to a stream or to a part of one. Copies name the same elements.
class stream {
public:
  stream() = default;
  stream(const abi::ElementType &type, const detail::Extents &extents,
         detail::OnError onError = detail::OnError::Exit);
  /// Takes the extents, slowest first, and then -1.
  template <class... Numbers, class = detail::IfNumbers<Numbers...>>
  stream(const StreamType *fields, Numbers... extents) {
    const double list[] = {static_cast<double>(extents)..., -1};
    *this = fromFields(fields, list);
  }
  stream(const unsigned *extents, unsigned rank, const StreamType *fields, bool readOnly = false);
  explicit stream(StreamInterface *shared) : state_(shared) {
    if (state_)
      state_->acquireReference();
  }
  stream(const stream &other) : stream(other.state_) {}
  stream(stream &&other) noexcept { swap(other); }
  stream &operator=(stream other) noexcept {
    swap(other);
    return *this;
  }
  ~stream() {
    if (state_)
      state_->releaseReference();
  }

  /// A stream of zeros. The extents run slowest first, as in `float s<height, width>`.
  template <class T, class... Numbers> static stream create(Numbers... extents) {
    return {detail::ElementOf<T>::type, detail::extentsOf(extents...)};
  }

  /// Gives each handle of an array of any rank a stream of its own. Returns an empty handle, so
  /// that the array's own declaration can call it.
  template <class T, class... Numbers>
  static stream createEach(void *array, decltype(sizeof 0) bytes, Numbers... extents) {
    for (auto i = bytes / sizeof(stream); i-- > 0;)
      static_cast<stream *>(array)[i] = create<T>(extents...);
    return {};
  }

  void swap(stream &other) noexcept {
    StreamInterface *mine = state_;
    state_ = other.state_;
    other.state_ = mine;
  }

  /// Copies from the host. `source` may change as soon as this returns.
  void read(const void *source, const char *flags = nullptr) const;
  /// Copies to the host. With the flag "async", the data is there once isSync() is true.
  void write(void *destination, const char *flags = nullptr) const;
  // These do the same, and let BRT_CHECK see the type and size of the memory.
  template <class Memory, class = detail::IfTypedMemory<Memory>>
  [[gnu::always_inline]] void read(Memory &&source, const char *flags = nullptr) const {
    if (admits(detail::describeMemory(source), BR_ERROR_READ))
      read(static_cast<const void *>(source), flags);
  }
  template <class Memory, class = detail::IfTypedMemory<Memory>>
  [[gnu::always_inline]] void write(Memory &&destination, const char *flags = nullptr) const {
    if (admits(detail::describeMemory(destination), BR_ERROR_WRITE))
      write(static_cast<void *>(destination), flags);
  }
  /// Copies a stream of the same type and shape.
  void assign(const stream &source) const;
  bool isSync() const;
  void finish() const;

  /// The elements from `start` up to but without `end`, x first. It shares them with this stream.
  template <class Start, class End, class = detail::IfNumbers<Start, End>>
  stream domain(Start start, End end) const {
    const long long from = static_cast<long long>(start), to = static_cast<long long>(end);
    return part(1, &from, &to);
  }
  stream domain(const int2 &start, const int2 &end) const;
  stream domain(const int3 &start, const int3 &end) const;
  stream domain(const int4 &start, const int4 &end) const;
  stream domain(const unsigned *start, const unsigned *end) const;
  template <int Width>
  stream domain(const detail::vectors::Vector<unsigned, Width> &start,
                const detail::vectors::Vector<unsigned, Width> &end) const {
    const detail::vectors::VectorOf<long, Width> from = start, to = end;
    long long bounds[2][Width];
    for (int i = 0; i < Width; ++i) {
      bounds[0][i] = from[i];
      bounds[1][i] = to[i];
    }
    return part(static_cast<unsigned>(Width) < rank() ? Width : rank(), bounds[0], bounds[1]);
  }
  /// The same stream, but a kernel that writes it runs only `count` elements.
  stream execDomain(long long count) const;

  /// The first error since the last call.
  BRerror error() const;
  /// The messages of this stream's errors, and of those that reached it from other streams.
  const char *errorLog() const;

  unsigned rank() const;
  /// Dimension 0 is x, the fastest. Those past the rank have extent 1.
  unsigned long long extent(unsigned dimension) const;
  unsigned long long size() const;
  const abi::ElementType &elementType() const;
  Device *getDevices(unsigned *count) const;
  /// Every property concerns Direct3D, and is refused.
  void setProperty(const char *name, void *value) const;

  operator StreamInterface *() const { return state_; }
  StreamInterface *operator->() const;

private:
  /// False, after an error, if checking is on and the memory is too small for a transfer.
  bool admits(const detail::HostMemory &memory, BRerror transfer) const;
  static stream fromFields(const StreamType *fields, const double *extents);
  stream part(unsigned rank, const long long *start, const long long *end) const;

  StreamInterface *state_ = nullptr;
};

/// The two ends of an iterator stream. A scalar stands for every component.
struct range {
  double start[4];
  double end[4];

  template <class Start, class End> range(const Start &from, const End &to) {
    spread(from, start);
    spread(to, end);
  }

private:
  template <class T> static void spread(const T &value, double *components) {
    for (unsigned i = 0; i < 4; ++i) {
      if constexpr (std::is_class_v<T>)
        components[i] = i < detail::ElementOf<T>::type.width ? (&value.x)[i] : 0;
      else
        components[i] = static_cast<double>(value);
    }
  }
};

/// A stream of evenly spaced values, from the start of a range up to but without its end.
class iter : public stream {
public:
  iter() = default;
  iter(const stream &other) : stream(other) {}
  iter(const abi::ElementType &type, const range &ends, const detail::Extents &extents);
  /// Takes the extents, -1, the components of the start, and those of the end.
  template <class... Numbers, class = detail::IfNumbers<Numbers...>>
  iter(StreamType type, Numbers... numbers) {
    const double list[] = {static_cast<double>(numbers)...};
    *this = fromList(type, list, sizeof...(numbers));
  }

  template <class T, class... Numbers> static iter create(const range &ends, Numbers... extents) {
    return {detail::ElementOf<T>::type, ends, detail::extentsOf(extents...)};
  }

private:
  static iter fromList(StreamType type, const double *numbers, unsigned count);
};

} // namespace brook

#endif
