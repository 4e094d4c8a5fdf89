#include "launch/binding.h"

#include "debug/check.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// A dense copy whose elements are cut short, or filled up with zeros.
Region withElementSize(Backend &backend, const Region &source, unsigned size) {
  const Region from = denseOn(backend, source),
               to = zeroedRegion(backend, source.view.extent, size);
  const Shape common{std::min(size, source.elementSize), countOf(source.view), 1, 1};
  const auto asRowsOfBytes = [&](const Region &region) {
    return Region{region.buffer,
                  subView(denseView({region.elementSize, common[1], 1, 1}), {}, common), 1};
  };
  copyRegion(asRowsOfBytes(to), asRowsOfBytes(from));
  return to;
}

/// The calls before this one have run.
Region contentsOf(const StreamState &state) { return state.storage->contents(state.view); }

class Binder {
public:
  Binder(const Call &call, Backend &backend, Launch &launch)
      : call_(call), backend_(backend), launch_(launch) {}

  void bindAll() {
    // Reads come second, so that they can tell whether a write has moved out of their way.
    for (unsigned i = 0; i < call_.size(); ++i) {
      if (call_.role(i) == Role::Constant)
        launch_.bindings[i].constant = call_.data(i);
      else if (call_.role(i) == Role::Reduce)
        launch_.bindings[i].region = reductionResult(i);
      else if (isWritten(call_.role(i)) && call_.stream(i))
        launch_.bindings[i].region = written(i);
    }
    for (unsigned i = 0; i < call_.size(); ++i)
      if (isRead(call_.role(i)))
        launch_.bindings[i].region = call_.stream(i) ? read(i) : hostArray(i);
  }

private:
  bool shareStorage(unsigned other, unsigned index) const {
    return call_.stream(other) && call_.stream(other)->storage == call_.stream(index)->storage;
  }

  /// Whether another parameter with such a role has elements of the same storage.
  template <class Test> bool isSharedWith(unsigned index, Test test) const {
    for (unsigned i = 0; i < call_.size(); ++i)
      if (i != index && test(call_.role(i)) && shareStorage(i, index))
        return true;
    return false;
  }

  /// Of two outputs that are one stream, the later wins.
  bool isSuperseded(unsigned index) const {
    const StreamState &state = *call_.stream(index);
    for (unsigned i = index + 1; i < call_.size(); ++i)
      if (call_.role(i) == Role::Output && shareStorage(i, index) &&
          call_.stream(i)->view.offset == state.view.offset)
        return call_.role(index) == Role::Output;
    return false;
  }

  /// Each element reads the place that it writes, and does so first.
  bool isInPlace(unsigned reader, unsigned writer) const {
    const View &from = call_.stream(reader)->view;
    const View &to = call_.stream(writer)->view;
    return isInput(call_.role(reader)) && call_.role(writer) == Role::Output &&
           from.offset == to.offset && from.extent == to.extent;
  }

  bool isReadElsewhere(unsigned output) const {
    for (unsigned i = 0; i < call_.size(); ++i)
      if (isRead(call_.role(i)) && shareStorage(i, output) && !isInPlace(i, output))
        return true;
    return false;
  }

  bool overwritesAll(unsigned index) const {
    const StreamState &state = *call_.stream(index);
    return call_.role(index) == Role::Output && call_.kernel.parameters[index].overwritten &&
           state.storage->isWhole(state.view) && launch_.domain.extent == launch_.domain.shape;
  }

  Region written(unsigned index) const {
    const StreamState &state = *call_.stream(index);
    // A scatter is also read, and its clamped indices need a zero to find.
    if (countOf(state.view) == 0)
      return {zeroedRegion(backend_, oneElement, state.type.size).buffer, View{}, state.type.size};
    state.storage->moveTo(backend_);
    if (isSharedWith(index, isWritten))
      return isSuperseded(index) ? cloneRegion(backend_, contentsOf(state)) : contentsOf(state);
    if (!overwritesAll(index))
      return contentsOf(state);
    // The reads keep the old buffer, and nothing is copied.
    if (isReadElsewhere(index))
      return allocateRegion(backend_, state.shape(), state.type.size);
    return state.storage->destination(state.view);
  }

  Region reductionResult(unsigned index) const {
    const StreamState *state = call_.stream(index);
    if (state && state->storage->isWhole(state->view) && !isSharedWith(index, isRead) &&
        &state->storage->backend() == &backend_)
      return state->storage->destination(state->view);
    return allocateRegion(backend_, state ? state->shape() : oneElement,
                          call_.kernel.parameters[index].type.size);
  }

  Region read(unsigned index) const {
    const StreamState &state = *call_.stream(index);
    const unsigned size = call_.kernel.parameters[index].type.size;
    // A gather clamps to the edge, so it needs an element to find there.
    if (countOf(state.view) == 0)
      return zeroedRegion(backend_, oneElement, size);
    if (!state.storage->everWritten())
      reportUnwritten(call_.kernel, index, state.describe());
    Region region = contentsOf(state);
    if (call_.changesWidth(index))
      return withElementSize(backend_, region, size);
    bool needsCopy = &region.backend() != &backend_;
    for (unsigned i = 0; i < call_.size() && !needsCopy; ++i) {
      const Region &other = launch_.bindings[i].region;
      needsCopy = isWritten(call_.role(i)) && other.buffer == region.buffer &&
                  !isInPlace(index, i) && overlap(other.view, region.view, state.storage->shape());
    }
    if (needsCopy)
      return cloneRegion(backend_, region);
    return region;
  }

  Region hostArray(unsigned index) const {
    const Parameter &parameter = call_.kernel.parameters[index];
    return uploadedRegion(backend_, parameter.declaredShape, parameter.type.size,
                          call_.data(index));
  }

  const Call &call_;
  Backend &backend_;
  Launch &launch_;
};

} // namespace

void bindArguments(const Call &call, Backend &backend, Launch &launch) {
  Binder(call, backend, launch).bindAll();
}

void commitResults(const Call &call, const Launch &launch) {
  for (unsigned i = 0; i < call.size(); ++i) {
    if (!isWritten(call.role(i)) || !call.kernel.parameters[i].isPassedByCaller)
      continue;
    const Region &result = launch.bindings[i].region;
    const StreamState *state = call.stream(i);
    if (!state) {
      if (result.buffer)
        result.backend().download(result, const_cast<void *>(call.data(i)), Wait::Yes);
      continue;
    }
    if (countOf(state->view) == 0)
      continue;
    // Where one stream is two outputs, the later one is committed last and so stays.
    if (state->storage->isWhole(state->view))
      state->storage->replace(result.buffer);
    else if (call.role(i) == Role::Reduce)
      state->copyFrom(result);
    state->storage->markWritten();
  }
}

} // namespace brook::detail
