// What the library's functions share: checking their streams, and delivering their errors.
#pragma once

#include "stream/state.h"

#include <functional>

namespace brook::detail {

using Streams = std::initializer_list<const stream *>;

/// As with a kernel, the outputs receive the inputs' errors, or else what `action` throws.
void runOperation(const char *name, Streams inputs, Streams outputs,
                  const std::function<void()> &action);

/// A call that fails leaves an error, which the operation must find.
void settle(Streams inputs);

/// Dense regions on that back end.
Pairs pairsOn(Backend &backend, const Pairs &pairs);
/// Also true if the first is missing.
bool holdSameBytes(const Region &a, const Region &b);

void requireSameType(const StreamState &a, const char *aName, const StreamState &b,
                     const char *bName);
void requireSameShape(const StreamState &a, const char *aName, const StreamState &b,
                      const char *bName);
/// The same shape and the same element type.
void requireLike(const StreamState &a, const char *aName, const StreamState &b, const char *bName);
void requireScalars(const StreamState &state, const char *name);
/// Sorting, compaction and folds by key count in 32 bits.
void requireCountable(const StreamState &state);
/// The type must be an integer that holds the largest index.
void requireIndices(const abi::ElementType &type, const char *name, Word largest);
void requireResizable(const StreamState &state, const char *name);

/// The integer that stores a fixed-point number, and has its order; any other scalar as it is.
abi::Scalar storedScalar(abi::Scalar scalar);
/// The same elements, as another type of their size.
stream viewAs(const stream &handle, const abi::ElementType &type);
/// The elements as one row that starts its buffer. Unless that is the stream itself, it may share
/// the buffer without the queue's knowing, so the calls that read it must run before any other.
stream asRow(const stream &handle);
/// Runs those calls, whose result this is.
void settleRow(const stream &row, const stream &original, const StreamState &result);

/// Makes a stream one of rank 1, with the elements of a dense region that nothing else uses.
void resize(StreamState &state, Region elements);
/// Gives a stream the elements of a dense region that nothing else uses.
void adopt(const StreamState &state, const Region &elements);

} // namespace brook::detail
