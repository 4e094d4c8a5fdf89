// Brook's stream operators.
#ifndef BROOK_STREAM_OPERATORS_H
#define BROOK_STREAM_OPERATORS_H

#include "KernelInterface.h"

inline void streamRead(const brook::stream &s, const void *source,
                       brook::detail::CallSite site = brook::detail::CallSite::here()) {
  s.read(source, nullptr, site);
}
inline void streamWrite(const brook::stream &s, void *destination,
                        brook::detail::CallSite site = brook::detail::CallSite::here()) {
  s.write(destination, nullptr, site);
}
// These are for a program that takes a pointer to the function.
template <int = 0> void streamRead(const brook::stream &s, const void *source) {
  s.read(source, nullptr, {});
}
template <int = 0> void streamWrite(const brook::stream &s, void *destination) {
  s.write(destination, nullptr, {});
}
template <class Memory, class = brook::detail::IfTypedMemory<Memory>>
[[gnu::always_inline]] inline void
streamRead(const brook::stream &s, Memory &&source,
           brook::detail::CallSite site = brook::detail::CallSite::here()) {
  if (brook::detail::admits(s, brook::detail::describeMemory(source), brook::BR_ERROR_READ))
    s.read(static_cast<const void *>(source), nullptr, site);
}
template <class Memory, class = brook::detail::IfTypedMemory<Memory>>
[[gnu::always_inline]] inline void
streamWrite(const brook::stream &s, Memory &&destination,
            brook::detail::CallSite site = brook::detail::CallSite::here()) {
  if (brook::detail::admits(s, brook::detail::describeMemory(destination), brook::BR_ERROR_WRITE))
    s.write(static_cast<void *>(destination), nullptr, site);
}
template <class Range, brook::detail::IfRange<const Range &> * = nullptr>
void streamRead(const brook::stream &s, const Range &source,
                brook::detail::CallSite site = brook::detail::CallSite::here()) {
  s.read(source, nullptr, site);
}
template <class Range, brook::detail::IfRange<Range> * = nullptr>
void streamWrite(const brook::stream &s, Range &&destination,
                 brook::detail::CallSite site = brook::detail::CallSite::here()) {
  s.write(destination, nullptr, site);
}
inline void streamRead(brook::StreamInterface *s, const void *source,
                       brook::detail::CallSite site = brook::detail::CallSite::here()) {
  brook::stream(s).read(source, nullptr, site);
}
inline void streamWrite(brook::StreamInterface *s, void *destination,
                        brook::detail::CallSite site = brook::detail::CallSite::here()) {
  brook::stream(s).write(destination, nullptr, site);
}
inline void streamSwap(brook::stream &a, brook::stream &b) { a.swap(b); }

/// The extents, x first, with zeros past the rank.
float4 streamSize(const brook::stream &s);
/// Prints the elements, one row to a line.
void streamPrint(brook::StreamInterface *s, bool flatten = false);

namespace brook {

enum class ScatterOperation { Assign, Add, Multiply };
enum class GatherOperation { Fetch, Increment };

/// Copies one element to the host. The indices run slowest first.
template <class... Numbers> void readItem(StreamInterface *s, void *destination, Numbers... index) {
  const unsigned position[4] = {static_cast<unsigned>(index)...};
  stream(s)->readItem(destination, position);
}

/// What fills the rest of the last row of a vout stream of floats: infinity.
float getSentinel();
/// A stream of that rank which holds one sentinel.
stream *sentinelStream(int rank);

} // namespace brook

using brook::getSentinel, brook::sentinelStream;

inline constexpr auto STREAM_SCATTER_ASSIGN = brook::ScatterOperation::Assign;
inline constexpr auto STREAM_SCATTER_ADD = brook::ScatterOperation::Add;
inline constexpr auto STREAM_SCATTER_MUL = brook::ScatterOperation::Multiply;
inline constexpr auto STREAM_GATHER_FETCH = brook::GatherOperation::Fetch;
inline constexpr auto STREAM_GATHER_INC = brook::GatherOperation::Increment;

/// For each i, folds array[index[i]] into result[i]. Despite its name, this is what Brook did.
void streamScatterOp(const brook::stream &result, const brook::stream &index,
                     const brook::stream &array, const brook::KernelInterface &operation);
void streamScatterOp(const brook::stream &result, const brook::stream &index,
                     const brook::stream &array, brook::ScatterOperation operation);

/// For each i in order, sets result[i] to array[index[i]] and then applies the operation to the
/// latter.
void streamGatherOp(const brook::stream &result, const brook::stream &index,
                    const brook::stream &array, const brook::KernelInterface &operation);
void streamGatherOp(const brook::stream &result, const brook::stream &index,
                    const brook::stream &array, brook::GatherOperation operation);

#endif
