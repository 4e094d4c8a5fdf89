#include "opencl/courier.h"

#include "opencl/tuning/memory.h"

#include <csignal>

namespace brook::detail {
namespace {

using Clock = std::chrono::steady_clock;
/// Waking a thread takes about as long, so a shorter wait spins.
constexpr std::chrono::microseconds nap{60};
/// After so long, the driver itself is waiting for the device.
constexpr std::chrono::milliseconds longestSpin{2};

} // namespace

void Courier::Parcel::setArgument(cl_uint index, size_t size, const void *value) {
  const auto *first = static_cast<const std::byte *>(value);
  values.insert(values.end(), first, first + size);
  // The next value may be a handle, which must be aligned.
  values.resize(roundUp(values.size(), sizeof(cl_mem)));
  arguments.emplace_back(index, size);
}

Courier::~Courier() {
  catchUp();
  isEnding_ = true;
  ++posted_;
  posted_.notify_one();
  if (thread_.joinable())
    thread_.join();
}

bool Courier::takesNext() {
  static const bool hasSpareCore = std::thread::hardware_concurrency() > 1;
  if (!hasSpareCore || run_.fetch_add(1, std::memory_order_relaxed) < tuning::launchesBeforeCourier)
    return false;
  const std::lock_guard lock(posting_);
  try {
    if (!thread_.joinable())
      thread_ = std::thread([this] { work(); });
  } catch (const std::system_error &) {
    run_ = 0;
  }
  return thread_.joinable();
}

Courier::Parcel &Courier::nextParcel() {
  requireSuccess();
  if (posted_ - delivered_ == parcels_.size())
    awaitDelivery(posted_, parcels_.size() / 2);
  Parcel &parcel = parcels_[posted_ % parcels_.size()];
  parcel.arguments.clear();
  parcel.values.clear();
  return parcel;
}

/// Waits until all but `spared` of the first `count` parcels are with the driver.
void Courier::awaitDelivery(unsigned count, unsigned spared) const {
  constexpr int fewParcels = 32;
  const auto left = [&] { return static_cast<int>(count - spared - delivered_); };
  if (left() <= 0)
    return;
  for (const auto start = Clock::now(); left() > 0;)
    if (left() > fewParcels || Clock::now() - start > longestSpin)
      std::this_thread::sleep_for(nap);
}

void Courier::catchUp() const { awaitDelivery(posted_, 0); }

void Courier::giveWay() {
  run_.store(0, std::memory_order_relaxed);
  catchUp();
}

void Courier::requireSuccess() const { require(failure_, "an earlier launch"); }

void Courier::work() {
  // The program's signals are for its own threads.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (unsigned next = 0;; delivered_ = ++next) {
    if (posted_ == next)
      for (const auto idle = Clock::now() + nap; posted_ == next;)
        if (Clock::now() > idle)
          posted_.wait(next);
    if (isEnding_)
      return;
    if (failure_ == CL_SUCCESS)
      if (const cl_int status = deliver(parcels_[next % parcels_.size()]))
        failure_ = status;
  }
}

cl_int Courier::deliver(const Parcel &parcel) const {
  const std::byte *value = parcel.values.data();
  for (const auto &[index, size] : parcel.arguments) {
    if (const cl_int status = clSetKernelArg(parcel.kernel, index, size, value))
      return status;
    value += roundUp(size, sizeof(cl_mem));
  }
  return clEnqueueNDRangeKernel(queue_, parcel.kernel, 3, nullptr, parcel.range.items.data(),
                                parcel.range.group.data(), 0, nullptr, nullptr);
}

} // namespace brook::detail
