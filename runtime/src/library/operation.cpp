#include "library/operation.h"

#include "base/profile.h"

#include <climits>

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

void requireSameShape(const StreamState &a, const char *aName, const StreamState &b,
                      const char *bName) {
  if (!a.storage || !b.storage)
    fail(a.storage ? bName : aName, " could not be created");
  if (a.shape() != b.shape())
    fail(aName, " (", a.describe(), ") must have the shape of ", bName, " (", b.describe(), ")");
}

void requireLike(const StreamState &a, const char *aName, const StreamState &b, const char *bName) {
  requireSameShape(a, aName, b, bName);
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

void adopt(const StreamState &state, const Region &elements) {
  if (!state.elements().isWhole(state.view))
    return state.copyFrom({elements.buffer, denseView(state.shape()), elements.elementSize});
  state.storage->replace(elements.buffer);
  state.storage->markWritten();
}

} // namespace brook::detail
