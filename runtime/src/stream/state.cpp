#include "stream/state.h"

namespace brook::detail {

std::string StreamState::describe() const { return type.name + formatShape(shape(), rank); }

Storage &StreamState::elements() const {
  if (!storage)
    fail("the stream could not be created");
  return *storage;
}

void StreamState::upload(const void *source) const {
  const Region destination = elements().destination(view);
  if (destination.bytes() == 0)
    return;
  destination.backend().upload(destination, source);
  storage->markWritten();
}

void StreamState::copyFrom(const Region &source) const {
  copyRegion(elements().destination(view), source);
  storage->markWritten();
}

void StreamState::raise(BRerror code, const std::shared_ptr<Failure> &failure) const {
  if (errors)
    return errors->add(code, failure);
  failure->seen = true;
  fatal(failure->message);
}

StreamState &stateOf(const stream &handle) {
  StreamState *state = stateOrNull(handle);
  if (!state)
    fatal("a stream handle was used before a stream was assigned to it");
  return *state;
}

stream makeHandle(StreamDescription description) {
  return stream(new StreamState(std::move(description)));
}

} // namespace brook::detail
