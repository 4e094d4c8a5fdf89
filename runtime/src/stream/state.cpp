#include "stream/state.h"

#include "base/shutdown.h"

namespace brook::detail {

std::string StreamState::describe() const { return type.name + formatShape(shape(), rank); }

Storage &StreamState::elements(FlushCause cause) const {
  if (!storage)
    fail("the stream could not be created");
  // The queue's thread may have held the storage's mutex at the fork.
  if (storage->backend().waiting)
    refuseInForkedChild();
  settle(cause);
  return *storage;
}

void StreamState::upload(const void *source) const {
  // Waiting calls keep their streams alive, so they must not pile up behind large uploads.
  constexpr Word smallBytes = 64 << 10;
  const bool isSmall = storage && countOf(storage->shape()) * type.size <= smallBytes;
  const Region destination =
      elements(isSmall ? FlushCause::SmallUpload : FlushCause::HostAccess).destination(view);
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
  settle(FlushCause::Error);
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
