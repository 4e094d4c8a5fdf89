// Brook+'s typed stream.
#ifndef BROOK_STREAM_H
#define BROOK_STREAM_H

#include "brt.hpp"

namespace brook {

namespace detail {
/// `dimensions` runs x first. Any `graphicsType` is refused.
stream declareTyped(const abi::ElementType &type, unsigned rank, const unsigned *dimensions,
                    const char *graphicsType);
stream requireType(const stream &handle, const abi::ElementType &type);
/// Lets a function deduce T and still match no better than a program's own that takes a stream.
/// Its namespace holds nothing for argument-dependent lookup to find.
namespace bases {
template <class T, class Handle> struct StreamOf {};
} // namespace bases
} // namespace detail

/// A stream whose errors wait in error() and errorLog() and do not end the program.
template <class T> class Stream : public stream, public detail::bases::StreamOf<T, Stream<T>> {
public:
  Stream() = default;
  /// `dimensions` runs x first: {width, height}.
  Stream(unsigned short rank, const unsigned *dimensions, const char *graphicsType = nullptr)
      : stream(detail::declareTyped(detail::ElementOf<T>::type, rank, dimensions, graphicsType)) {}
  Stream(const stream &other) : stream(detail::requireType(other, detail::ElementOf<T>::type)) {}
};

} // namespace brook

#endif
