// Moving elements to, from and within a device.
#pragma once

#include "opencl/pool.h"
#include "opencl/staging.h"

namespace brook::detail {

class Transfers {
public:
  explicit Transfers(Queue &queue) : queue_(queue), staging_(queue) {}

  void zero(Buffer &buffer, Word bytes);
  void upload(const Region &destination, const void *source);
  void download(const Region &source, void *destination, Wait wait);
  void copy(const Region &destination, const Region &source);

private:
  struct Deferred {
    Bytes bytes;
    OwnedEvent sent;
  };

  void uploadLater(const Region &destination, const void *source);
  void enqueueTransfer(Direction direction, const Region &region, std::byte *host);
  /// With `mayStop`, an interrupt may keep it from starting.
  void transferNow(Direction direction, const Region &region, std::byte *host, bool mayStop);

  Queue &queue_;
  Staging staging_;
  std::mutex mutex_;
  std::deque<Deferred> deferred_;
  size_t deferredBytes_ = 0;
};

} // namespace brook::detail
