#include "stream/state.h"

#include "base/shutdown.h"
#include "ranks/backend.h"

namespace brook::detail {
namespace {

constexpr Word smallUploadBytes = 64 << 10;

} // namespace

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
  const bool isSmall = storage && countOf(storage->shape()) * type.size <= smallUploadBytes;
  const Region destination =
      elements(isSmall ? FlushCause::SmallUpload : FlushCause::HostAccess).destination(view);
  if (destination.bytes() == 0)
    return;
  if (destination.backend().isDistributed())
    ranks::noteHostData("reads into a stream", shape(), type, source, countOf(view));
  destination.backend().upload(destination, source);
  storage->markWritten();
}

void StreamState::fill(const Bytes &element) const {
  // That needs no kernel, and no flush of calls on other streams.
  if (!storage || countOf(view) * type.size <= smallUploadBytes)
    return upload(repeated(element, storage ? countOf(view) : 0).data());
  const Region destination = elements().destination(view);
  if (destination.backend().isDistributed())
    ranks::noteHostData("fills a stream", shape(), type, element.data(), 1);
  destination.backend().fill(destination, element);
  storage->markWritten();
}

void StreamState::copyFrom(const Region &source) const {
  copyRegion(elements().destination(view), source);
  storage->markWritten();
}

void StreamState::raise(BRerror code, const std::shared_ptr<Failure> &failure) const {
  if (errors && !throwsErrors()) {
    settle(FlushCause::Error);
    return errors->add(code, failure);
  }
  failure->seen = true;
  // An earlier call's failure comes first.
  settle(FlushCause::Error);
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
