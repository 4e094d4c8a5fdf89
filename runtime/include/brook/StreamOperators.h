// Brook's stream operators.
#ifndef BROOK_STREAM_OPERATORS_H
#define BROOK_STREAM_OPERATORS_H

#include "KernelInterface.h"

inline void streamRead(const brook::stream &s, const void *source) { s.read(source); }
inline void streamWrite(const brook::stream &s, void *destination) { s.write(destination); }
template <class Memory, class = brook::detail::IfTypedMemory<Memory>>
[[gnu::always_inline]] inline void streamRead(const brook::stream &s, Memory &&source) {
  s.read(source);
}
template <class Memory, class = brook::detail::IfTypedMemory<Memory>>
[[gnu::always_inline]] inline void streamWrite(const brook::stream &s, Memory &&destination) {
  s.write(destination);
}
inline void streamRead(brook::StreamInterface *s, const void *source) {
  brook::stream(s).read(source);
}
inline void streamWrite(brook::StreamInterface *s, void *destination) {
  brook::stream(s).write(destination);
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
