// Large transfers, shared among threads. One thread's memcpy is slower than a GPU's bus and than a
// CPU's memory, and a GPU reaches its full speed only from pinned memory.
#pragma once

#include "opencl/queue.h"

namespace brook::detail {

enum class Direction { ToDevice, ToHost };

/// Enqueues a read or a write that does not block.
void enqueueBytes(cl_command_queue queue, Direction direction, cl_mem memory, size_t offset,
                  size_t size, std::byte *host, cl_event *event);

class Staging {
public:
  explicit Staging(Queue &queue) : queue_(queue) {}

  /// Returns when the host's memory is no longer needed.
  void transfer(Direction direction, cl_mem memory, size_t offset, std::span<std::byte> host);
  /// Downloads at most a chunk from a GPU. Returns false if `mayStop` and an interrupt comes first.
  bool fetch(cl_mem memory, size_t offset, std::span<std::byte> host, bool mayStop);

private:
  /// A pinned chunk, and the last command that uses it.
  struct Slot {
    OwnedMemory memory;
    std::byte *data = nullptr;
    OwnedEvent busy;
  };
  /// One thread's pair: it copies to or from one while the device works on the other.
  using Lane = std::array<Slot, 2>;

  void send(Slot &slot, Direction direction, cl_mem memory, size_t offset, size_t size);
  void mapAndCopy(Direction direction, cl_mem memory, size_t offset, std::span<std::byte> host);
  void pipeline(Lane &lane, Direction direction, cl_mem memory, size_t offset,
                std::span<std::byte> host);
  Slot makeSlot();

  Queue &queue_;
  std::mutex mutex_;
  std::vector<Lane> lanes_;
};

} // namespace brook::detail
