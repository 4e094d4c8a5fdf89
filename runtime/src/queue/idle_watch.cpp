#include "queue/idle_watch.h"

#include "base/kernel.h"

#include <algorithm>
#include <csignal>

namespace brook::detail {
namespace {

/// In ticks: how long calls may wait although more keep coming, and how long any wait if they need
/// builds. The thread parks after as long without a call.
constexpr unsigned oldestCalls = 8, patience = 64;

} // namespace

IdleWatch::~IdleWatch() {
  isEnding_ = true;
  isParked_ = false;
  isParked_.notify_one();
  if (thread_.joinable())
    thread_.join();
}

// Waking a thread costs as much as a launch, so it keeps ticking for as long as calls come.
void IdleWatch::noteCall(bool isPatient) {
  if (!thread_.joinable())
    thread_ = std::thread([this] { watch(); });
  isPatient_.store(isPatient, std::memory_order_relaxed);
  ++calls_;
  if (!isArmed_)
    isArmed_ = true;
  if (isParked_ && isParked_.exchange(false))
    isParked_.notify_one();
}

void IdleWatch::noteFlush(bool isEmpty) {
  flushes_.store(flushes_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (isEmpty)
    isArmed_.store(false, std::memory_order_release);
}

void IdleWatch::watch() {
  // The program's signals are for its own threads.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (unsigned quiet = 0, age = 0; !isEnding_;) {
    const unsigned calls = calls_, flushes = flushes_;
    const auto start = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(tick);
    // A kernel's first call is on its way.
    if (lastLoading() >= start)
      continue;
    const bool isArmed = isArmed_;
    quiet = calls == calls_ ? std::min(quiet + 1, patience) : 0;
    age = isArmed && flushes == flushes_ ? age + 1 : 0;
    if (isArmed) {
      if (quiet >= (isPatient_ ? patience : 1))
        flush_(FlushCause::Idle);
      else if (age >= (isPatient_ ? oldestCalls * patience : oldestCalls))
        flush_(FlushCause::Old);
    } else if (quiet >= (sharesCores_ ? 1 : patience)) {
      isParked_ = true;
      if (calls == calls_ && !isArmed_ && !isEnding_)
        isParked_.wait(true);
      isParked_ = false;
    }
  }
}

} // namespace brook::detail
