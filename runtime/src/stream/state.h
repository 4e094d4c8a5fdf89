// What a stream handle points to.
#pragma once

#include "base/error.h"
#include "stream/errors.h"
#include "stream/storage.h"

#include <brook/StreamHandle.h>

#include <optional>

namespace brook::detail {

/// What a view takes from the stream that it is part of.
struct StreamDescription {
  abi::ElementType type{};
  unsigned rank = 1;
  View view = denseView(rowOf(0));
  /// Null if the stream could not be made.
  std::shared_ptr<Storage> storage;
  /// Null if an error ends the program.
  std::shared_ptr<ErrorState> errors;
};

struct StreamState final : StreamInterface, StreamDescription {
  explicit StreamState(StreamDescription description) : StreamDescription(std::move(description)) {}

  Shape shape() const { return view.extent; }
  /// "float<4, 6>"
  std::string describe() const;
  /// Runs the calls that wait for its device.
  void settle(FlushCause cause) const {
    if (storage)
      storage->backend().flush(cause, storage.get());
  }
  /// Its storage, with the results of all calls so far. Throws if the stream could not be made.
  Storage &elements(FlushCause cause = FlushCause::HostAccess) const;
  Region contents() const { return elements().contents(view); }
  /// Overwrites all elements from the host.
  void upload(const void *source) const;
  void fill(const Bytes &element) const;
  /// Overwrites all elements from a region of the same shape.
  void copyFrom(const Region &source) const;

  bool hasPendingError() const { return errors && errors->pending(); }
  /// Keeps an error for error() and errorLog(), or else is `fatal`.
  void raise(BRerror code, const std::shared_ptr<Failure> &failure) const;

  /// Runs a public operation on this stream and raises what it throws.
  template <class Action> void attempt(BRerror code, const char *operation, Action action) const {
    throwKeptFailure();
    std::string cause;
    try {
      action();
      return;
    } catch (const std::exception &) {
      cause = currentCause();
    }
    raise(code, std::make_shared<Failure>(text(operation, ' ', describe(), ": ", cause)));
  }

  std::atomic<size_t> references = 0;
  /// Set by execDomain().
  std::optional<Word> launchCount;
  /// For StreamInterface.
  mutable std::array<unsigned, 4> slowestFirst{};
  Bytes hostCopy;
};

inline StreamState *stateOrNull(const stream &handle) {
  return static_cast<StreamState *>(static_cast<StreamInterface *>(handle));
}

/// An empty handle is `fatal`.
StreamState &stateOf(const stream &handle);
stream makeHandle(StreamDescription description);

} // namespace brook::detail
