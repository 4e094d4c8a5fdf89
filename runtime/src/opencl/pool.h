// Device buffers, kept for reuse. The queue is in order, so a buffer that is dropped may be handed
// out again while commands still use it.
#pragma once

#include "opencl/queue.h"

#include <list>

namespace brook::detail {

struct DeviceBuffer final : Buffer {
  using Buffer::Buffer;

  OwnedMemory memory;
  /// Unlike a handle, this is never used twice.
  Word serial = 0;
  /// The driver has taken a dispatch with it, and so has found room for it.
  mutable std::atomic<bool> isPlaced = false;
  /// The program's own memory, if the buffer lies there. It may start within a cache line.
  const void *borrowed = nullptr;
};

inline const DeviceBuffer &deviceBuffer(const Region &region) {
  return static_cast<const DeviceBuffer &>(*region.buffer);
}

inline cl_mem memoryOf(const Region &region) { return deviceBuffer(region).memory.get(); }

class BufferPool {
public:
  BufferPool(Backend &backend, Queue &queue) : backend_(backend), queue_(queue) {}

  std::shared_ptr<Buffer> allocate(Word bytes);
  /// A buffer in the program's own memory, which is never handed out again.
  std::shared_ptr<Buffer> borrow(void *host, Word bytes);
  /// As in Backend.
  std::shared_ptr<Buffer> slice(const std::shared_ptr<Buffer> &whole, Word offset);
  /// Throws if no buffer can be so large.
  void checkSize(Word bytes) const;
  void releaseIdle();

private:
  std::unique_ptr<DeviceBuffer> reuse(Word bytes);
  std::unique_ptr<DeviceBuffer> create(Word bytes);
  void recycle(DeviceBuffer *buffer);
  /// Frees the oldest idle buffers until at most `bytes` remain. Returns how much it freed.
  Word shrinkTo(Word bytes);

  Backend &backend_;
  Queue &queue_;
  std::mutex mutex_;
  /// The most recently dropped is first.
  std::list<std::unique_ptr<DeviceBuffer>> idle_;
  Word idleBytes_ = 0;
  Word made_ = 0;
};

} // namespace brook::detail
