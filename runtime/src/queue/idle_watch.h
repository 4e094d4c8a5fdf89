// A thread that keeps a device from idling behind a queue, while the program does other work.
#pragma once

#include "base/waiting.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

namespace brook::detail {

class IdleWatch {
public:
  /// A program that makes no call for so long has turned to other work.
  static constexpr std::chrono::microseconds tick{120};

  /// `flush` runs on the watch's thread, with FlushCause::Idle or FlushCause::Old.
  /// `sharesCores` says that its ticks take time from the device.
  IdleWatch(std::function<void(FlushCause)> flush, bool sharesCores)
      : flush_(std::move(flush)), sharesCores_(sharesCores) {}
  ~IdleWatch();

  // The caller of these holds the queue's mutex.
  /// A call has joined others that are worth starting. `isPatient` says that they need builds,
  /// which take far longer than any wait. Throws if there can be no thread.
  void noteCall(bool isPatient);
  void noteFlush(bool isEmpty);

private:
  void watch();

  const std::function<void(FlushCause)> flush_;
  const bool sharesCores_;
  std::atomic<unsigned> calls_ = 0, flushes_ = 0;
  std::atomic<bool> isArmed_ = false, isPatient_ = false, isParked_ = false, isEnding_ = false;
  std::thread thread_;
};

} // namespace brook::detail
