// brook::stream, which is what a stream declared in a .br file is, and brook::iter.
#ifndef BROOK_STREAM_HANDLE_H
#define BROOK_STREAM_HANDLE_H

#include "CallSite.h"
#include "Device.h"
#include "Error.h"
#include "ErrorCodes.h"
#include "HostMemory.h"
#include "HostRange.h"
#include "StreamInterface.h"

#include <initializer_list>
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

/// Whether memory that is known to be too small for a transfer is refused without BRT_CHECK too.
enum class Overrun { Allowed, Refused };
template <class Memory>
constexpr Overrun overrunOf =
    std::is_array_v<std::remove_reference_t<Memory>> ? Overrun::Refused : Overrun::Allowed;

/// False after an error.
bool admits(const stream &handle, const HostMemory &memory, BRerror transfer,
            Overrun overrun = Overrun::Allowed);

/// The place of a call that took these handles by value.
CallSite callSiteOf(std::initializer_list<const stream *> parameters);

class AnyVector;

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
  /// A parameter is copied where its call stands. So a kernel's function learns that place, though
  /// its signature, which programs may declare by hand, has no room for it.
  stream(const stream &other, detail::CallSite site = detail::CallSite::here())
      : stream(other.state_) {
    site_ = site;
  }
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
  void read(const void *source, const char *flags = nullptr,
            detail::CallSite site = detail::CallSite::here()) const;
  /// Copies to the host. With the flag "async", the data is there once isSync() is true.
  void write(void *destination, const char *flags = nullptr,
             detail::CallSite site = detail::CallSite::here()) const;
  // These do the same, and let the runtime see the type and size of the memory.
  template <class Memory, class = detail::IfTypedMemory<Memory>>
  [[gnu::always_inline]] void read(Memory &&source, const char *flags = nullptr,
                                   detail::CallSite site = detail::CallSite::here()) const {
    if (detail::admits(*this, detail::describeMemory(source), BR_ERROR_READ,
                       detail::overrunOf<Memory>))
      read(static_cast<const void *>(source), flags, site);
  }
  template <class Memory, class = detail::IfTypedMemory<Memory>>
  [[gnu::always_inline]] void write(Memory &&destination, const char *flags = nullptr,
                                    detail::CallSite site = detail::CallSite::here()) const {
    if (detail::admits(*this, detail::describeMemory(destination), BR_ERROR_WRITE,
                       detail::overrunOf<Memory>))
      write(static_cast<void *>(destination), flags, site);
  }
  // These take a std::vector, or anything else with data() and size(). It must have the stream's
  // element type and size.
  template <class Range, detail::IfRange<Range> * = nullptr>
  void read(Range &&source, const char *flags = nullptr,
            detail::CallSite site = detail::CallSite::here()) const {
    readRange(detail::describeRange<false>(source), flags, site);
  }
  template <class Range, detail::IfRange<Range> * = nullptr>
  void write(Range &&destination, const char *flags = nullptr,
             detail::CallSite site = detail::CallSite::here()) const {
    writeRange(detail::describeRange<true>(destination), flags, site);
  }

  /// A std::vector<T> of the elements, in row-major order.
  template <class T>
  typename detail::StdVector<T>::Type
  toVector(detail::CallSite site = detail::CallSite::here()) const {
    return copyTo<typename detail::StdVector<T>::Type>(site);
  }
  /// The same, with the type of the std::vector that it initialises.
  detail::AnyVector toVector(detail::CallSite site = detail::CallSite::here()) const;

  /// Gives every element one value, on the device. A number stands for every component.
  template <class Value>
  void fill(const Value &value, detail::CallSite site = detail::CallSite::here()) const {
    static_assert(!std::is_pointer_v<Value> && !std::is_array_v<Value>,
                  "fill() takes one element or number");
    if constexpr (std::is_class_v<Value>) {
      fillWith(detail::ElementOf<Value>::type, __builtin_addressof(value), site);
    } else {
      using Plain = std::remove_cv_t<Value>;
      using Number = std::conditional_t<std::is_same_v<Plain, long double>, double, Plain>;
      const auto number = static_cast<Number>(value);
      fillWith(detail::ElementOf<Number>::type, &number, site);
    }
  }

  /// Copies a stream of the same type and shape.
  void assign(const stream &source, detail::CallSite site = detail::CallSite::here()) const;
  bool isSync() const;
  void finish(detail::CallSite site = detail::CallSite::here()) const;

  /// The elements from `start` up to but without `end`, x first. It shares them with this stream.
  template <class Start, class End, class = detail::IfNumbers<Start, End>>
  stream domain(Start start, End end, detail::CallSite site = detail::CallSite::here()) const {
    const long long from = static_cast<long long>(start), to = static_cast<long long>(end);
    return part(1, &from, &to, site);
  }
  stream domain(const int2 &start, const int2 &end,
                detail::CallSite site = detail::CallSite::here()) const;
  stream domain(const int3 &start, const int3 &end,
                detail::CallSite site = detail::CallSite::here()) const;
  stream domain(const int4 &start, const int4 &end,
                detail::CallSite site = detail::CallSite::here()) const;
  stream domain(const unsigned *start, const unsigned *end,
                detail::CallSite site = detail::CallSite::here()) const;
  template <int Width>
  stream domain(const detail::vectors::Vector<unsigned, Width> &start,
                const detail::vectors::Vector<unsigned, Width> &end,
                detail::CallSite site = detail::CallSite::here()) const {
    const detail::vectors::VectorOf<long, Width> from = start, to = end;
    long long bounds[2][Width];
    for (int i = 0; i < Width; ++i) {
      bounds[0][i] = from[i];
      bounds[1][i] = to[i];
    }
    return part(static_cast<unsigned>(Width) < rank() ? Width : rank(), bounds[0], bounds[1], site);
  }
  /// The same stream, but a kernel that writes it runs only `count` elements.
  stream execDomain(long long count, detail::CallSite site = detail::CallSite::here()) const;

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
  friend detail::AnyVector;
  friend detail::CallSite detail::callSiteOf(std::initializer_list<const stream *> parameters);

  static stream fromFields(const StreamType *fields, const double *extents);
  stream part(unsigned rank, const long long *start, const long long *end,
              detail::CallSite site) const;
  void readRange(const detail::HostRange &source, const char *flags, detail::CallSite site) const;
  void writeRange(const detail::HostRange &destination, const char *flags,
                  detail::CallSite site) const;
  void fillWith(const abi::ElementType &type, const void *value, detail::CallSite site) const;
  /// Makes room in a container for the elements, and copies them there.
  void copyTo(const abi::ElementType &type, void *container,
              detail::HostRange (*resize)(void *container, abi::Word count),
              detail::CallSite site) const;

  template <class Container> Container copyTo(detail::CallSite site) const {
    Container elements;
    const auto resize = [](void *given, abi::Word count) {
      Container &container = *static_cast<Container *>(given);
      container.resize(count);
      return detail::describeRange<true>(container);
    };
    copyTo(detail::ElementOf<typename Container::value_type>::type, &elements, resize, site);
    return elements;
  }

  StreamInterface *state_ = nullptr;
  /// Where this handle was copied, or taken as a view.
  detail::CallSite site_{};
};

namespace detail {

/// It copies when it is converted, so only a temporary converts.
class [[nodiscard]] AnyVector {
public:
  AnyVector(const stream &source, CallSite site) : source_(source), site_(site) {}

  template <template <class, class> class Vector, class T, class Allocator>
  operator Vector<T, Allocator>() && {
    return source_.copyTo<Vector<T, Allocator>>(site_);
  }
  /// This handle has no element type for `auto` to find: write toVector<float>(), for example.
  template <class Index> void operator[](Index) const = delete;

private:
  stream source_;
  CallSite site_;
};

} // namespace detail

inline detail::AnyVector stream::toVector(detail::CallSite site) const { return {*this, site}; }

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
