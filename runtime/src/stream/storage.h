// The elements behind a stream and all of its views.
#pragma once

#include "base/backend.h"

#include <atomic>
#include <mutex>

namespace brook::detail {

class Storage {
public:
  /// Holds zeros, which are written only if something could see them. Where calls are fused, it has
  /// no buffer until one is needed.
  Storage(Backend &backend, const Shape &shape, unsigned elementSize);
  /// Takes over a dense region that already holds its elements.
  explicit Storage(Region contents);
  ~Storage();

  Backend &backend() const { return *backend_; }
  Shape shape() const { return whole_.view.extent; }
  bool isWhole(const View &view) const { return countOf(view) == countOf(whole_.view); }
  bool everWritten() const { return written_.load(std::memory_order_relaxed); }

  /// Throws if it has no buffer yet, and there is no room for one.
  void allocate();
  /// A view's elements, with their values.
  Region contents(const View &view);
  /// A view's elements, for a caller that will overwrite them all.
  Region destination(const View &view);
  /// Call once a write has been accepted, so that a failure leaves the old contents.
  void markWritten();
  /// Takes the buffer that now holds all of the elements.
  void replace(const std::shared_ptr<Buffer> &buffer);
  void moveTo(Backend &backend);

  /// Starts a copy to the host that must end before this storage does.
  void downloadLater(const View &view, void *host);
  /// Whether such a copy may still be under way.
  bool isDownloading();
  bool isIdle();

private:
  Region use(const View &view);

  std::atomic<Backend *> backend_;
  Region whole_;
  std::atomic<bool> hasBuffer_;
  std::atomic<bool> owesZeros_;
  std::atomic<bool> written_;
  std::atomic<bool> usedSinceFence_ = false;
  std::atomic<bool> downloading_ = false;
  std::mutex mutex_;
  /// After its last use, and after its last copy to the host.
  std::unique_ptr<Fence> fence_, downloaded_;
};

} // namespace brook::detail
