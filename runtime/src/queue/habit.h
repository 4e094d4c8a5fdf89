// What a kernel's calls have come to so far. One that is never fused gains nothing by waiting.
#pragma once

#include "support/Geometry.h"

#include <algorithm>
#include <vector>

namespace brook::detail {

class Habit {
public:
  void noteAlone() {
    if (++aloneInTurn_ % aloneToSkip == 0)
      skips_ = mostSkips;
  }
  /// A call was fused, or could have been.
  void noteCompany() { aloneInTurn_ = skips_ = 0; }
  /// A call of that kernel came next, and nothing had flushed the queue. A new one might join.
  void noteSuccessor(const Habit &next) {
    if (std::ranges::count(successors_, &next) == 0) {
      successors_.push_back(&next);
      noteCompany();
    }
  }
  /// Its calls are not worth planning for.
  bool isLoner() const { return aloneInTurn_ >= aloneToIgnore; }
  bool maySkip() const { return skips_ > 0; }
  /// Whether a call that moves so much passes the queue by. After a while calls wait again, in case
  /// the program has changed, and the sooner the more they could gain.
  bool skipsQueue(brcc::geometry::Word bytes) {
    const brcc::geometry::Word price = 1 + bytes / bytesOfSkip;
    const bool skips = price <= skips_;
    skips_ = skips ? skips_ - price : 0;
    return skips;
  }

  /// The program turned to other work after a call.
  void noteIdle() { ++idleInTurn_; }
  /// It came straight back.
  void noteBusy() { idleInTurn_ = 0; }
  /// Whether the device should start on a call at once.
  bool isHurried() const { return idleInTurn_ >= idleToHurry; }

private:
  static constexpr unsigned aloneToIgnore = 16, aloneToSkip = 64, mostSkips = 2048,
                            bytesOfSkip = 512 << 10, idleToHurry = 2;

  unsigned aloneInTurn_ = 0, skips_ = 0, idleInTurn_ = 0;
  std::vector<const Habit *> successors_;
};

} // namespace brook::detail
