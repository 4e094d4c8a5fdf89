// A GPU's driver takes several times as long over a small launch as all the work before it. In a
// long run of such launches, a thread of the runtime's gives them to the driver, in their order.
#pragma once

#include "base/backend.h"
#include "opencl/api.h"

#include <thread>

namespace brook::detail {

class Courier {
public:
  /// A dispatch, and the arguments that change before it.
  struct Parcel {
    void setArgument(cl_uint index, size_t size, const void *value);

    cl_kernel kernel = nullptr;
    Range range{};
    std::vector<std::pair<cl_uint, size_t>> arguments;
    Bytes values;
  };

  explicit Courier(cl_command_queue queue) : queue_(queue) {}
  ~Courier();

  /// Counts a launch that it could take, and says whether it will.
  bool takesNext();
  /// `pack` fills an empty parcel.
  template <class Pack> void post(Pack pack) {
    const std::lock_guard lock(posting_);
    pack(nextParcel());
    ++posted_;
    posted_.notify_one();
  }

  /// Returns when the driver has all that was posted. Any other use of the queue, and any release
  /// or change of a kernel or a buffer, must wait for that.
  void catchUp() const;
  /// The same, for a command that ends the run.
  void giveWay();
  /// Throws if the driver has ever refused a parcel. No later one was sent.
  void requireSuccess() const;

private:
  Parcel &nextParcel();
  void awaitDelivery(unsigned count, unsigned spared) const;
  void work();
  cl_int deliver(const Parcel &parcel) const;

  cl_command_queue queue_;
  std::array<Parcel, 256> parcels_;
  std::mutex posting_;
  /// The launches since the last other command.
  std::atomic<unsigned> run_ = 0;
  // Both count round. Each has a cache line, since each has its own writer.
  alignas(64) std::atomic<unsigned> posted_ = 0;
  alignas(64) std::atomic<unsigned> delivered_ = 0;
  alignas(64) std::atomic<cl_int> failure_ = CL_SUCCESS;
  std::atomic<bool> isEnding_ = false;
  std::thread thread_;
};

} // namespace brook::detail
