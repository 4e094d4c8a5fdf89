#include "library/operation.h"

#include "base/profile.h"

#include <climits>
#include <limits>

namespace brook::detail {

void runOperation(const char *name, Streams inputs, Streams outputs,
                  const std::function<void()> &action) {
  const profile::Work work(name, inputs.size() == 0 ? Shape{} : stateOf(**inputs.begin()).shape());
  std::vector<std::shared_ptr<Failure>> failures;
  for (const stream *input : inputs)
    if (stateOf(*input).hasPendingError())
      for (const auto &failure : stateOf(*input).errors->pendingFailures())
        failures.push_back(failure);
  try {
    if (failures.empty())
      action();
  } catch (const std::exception &) {
    failures.push_back(std::make_shared<Failure>(text(name, ": ", currentCause())));
  }
  for (const stream *output : outputs)
    for (const auto &failure : failures)
      stateOf(*output).raise(BR_ERROR_KERNEL, failure);
}

void settle(Streams inputs) {
  for (const stream *input : inputs)
    stateOf(*input).settle(FlushCause::HostAccess);
}

Pairs pairsOn(Backend &backend, const Pairs &pairs) {
  return {denseOn(backend, pairs.keys),
          pairs.values.buffer ? denseOn(backend, pairs.values) : Region{}};
}

bool holdSameBytes(const Region &a, const Region &b) {
  return !a.buffer || downloaded(a) == downloaded(b);
}

void requireSameShape(const StreamState &a, const char *aName, const StreamState &b,
                      const char *bName) {
  if (!a.storage || !b.storage)
    fail(a.storage ? bName : aName, " could not be created");
  if (a.shape() != b.shape())
    fail(aName, " (", a.describe(), ") must have the shape of ", bName, " (", b.describe(), ")");
}

void requireLike(const StreamState &a, const char *aName, const StreamState &b, const char *bName) {
  requireSameShape(a, aName, b, bName);
  requireSameType(a, aName, b, bName);
}

void requireSameType(const StreamState &a, const char *aName, const StreamState &b,
                     const char *bName) {
  if (!sameType(a.type, b.type))
    fail(aName, " (", a.describe(), ") must have the element type of ", bName, " (", b.describe(),
         ")");
}

void requireScalars(const StreamState &state, const char *name) {
  if (state.type.width != 1 || state.type.scalar == abi::Scalar::Struct)
    fail(name, " (", state.describe(), ") must be integer or floating-point scalars");
}

void requireCountable(const StreamState &state) {
  if (countOf(state.view) >= UINT_MAX)
    fail(state.describe(), " has more than ", UINT_MAX - 1, " elements");
}

void requireIndices(const abi::ElementType &type, const char *name, Word largest) {
  if (type.width != 1 || type.scalar > abi::Scalar::ULong)
    fail(name, " must have an integer type, not ", formatType(type));
  const Word highest = withScalarType(
      type.scalar, []<class T>(T) { return static_cast<Word>(std::numeric_limits<T>::max()); });
  if (largest > highest)
    fail(name, " must have a type that holds ", largest, ", not ", formatType(type));
}

void requireResizable(const StreamState &state, const char *name) {
  if (!state.elements().isWhole(state.view))
    fail(name, " is a domain() of a stream, which cannot be resized");
}

abi::Scalar storedScalar(abi::Scalar scalar) {
  if (scalar == abi::Scalar::Fixed)
    return abi::Scalar::UChar;
  return scalar == abi::Scalar::ShortFixed ? abi::Scalar::UShort : scalar;
}

stream viewAs(const stream &handle, const abi::ElementType &type) {
  const StreamState &state = stateOf(handle);
  if (sameType(state.type, type))
    return handle;
  return makeHandle({type, state.rank, state.view, state.storage, state.errors});
}

stream asRow(const stream &handle) {
  const StreamState &state = stateOf(handle);
  if (leastRank(state.shape()) == 1 && state.view.offset == 0)
    return handle;
  Region row = denseOn(state.storage->backend(), state.contents());
  row.view = denseView(rowOf(countOf(row.view)));
  return makeHandle({state.type, 1, row.view, std::make_shared<Storage>(row), state.errors});
}

void settleRow(const stream &row, const stream &original, const StreamState &result) {
  if (stateOrNull(row) != stateOrNull(original))
    result.settle(FlushCause::HostAccess);
}

void resize(StreamState &state, Region elements) {
  state.rank = 1;
  state.view = elements.view;
  state.storage = std::make_shared<Storage>(std::move(elements));
}

void adopt(const StreamState &state, const Region &elements) {
  if (!state.elements().isWhole(state.view))
    return state.copyFrom({elements.buffer, denseView(state.shape()), elements.elementSize});
  state.storage->replace(elements.buffer);
  state.storage->markWritten();
}

} // namespace brook::detail
