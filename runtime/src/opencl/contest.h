// Decides from the times of real launches which candidate runs next, and which is best. It knows
// neither kernels nor clocks.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace brook::detail {

/// The leader runs until it has taken several times as long as a rival's build would. Then the two
/// take turns, until one is plainly slower. A launch's `work` is any measure to which its time is
/// about proportional, so that launches of different sizes compare.
class Contest {
public:
  enum class Standing { Waiting, Running, Beaten, Failed };

  struct Turn {
    size_t candidate;
    /// If the launch should be timed, what to pass to `record`.
    std::optional<size_t> sample;
  };

  /// The seconds that a candidate's build takes. If that is over the budget, any number over it.
  using Price = std::function<double(size_t candidate, double budget)>;

  /// The first candidate leads. A launch that is timed only once may be `coldSeconds` too slow.
  Contest(size_t candidates, double coldSeconds);

  /// Goes on from what an earlier process found.
  void resume(size_t leader, const std::vector<bool> &beaten);
  /// Some candidate must be left.
  Turn next(double work, const Price &price);
  /// Samples may come late and in any order. One without a time is taken again.
  void record(size_t sample, std::optional<double> seconds);
  /// It cannot run. If it led, those that it has beaten come back.
  void disqualify(size_t candidate);

  size_t size() const { return entrants_.size(); }
  size_t leader() const { return leader_; }
  Standing standingOf(size_t candidate) const { return entrants_[candidate].standing; }
  /// The first that has not failed, counting on and round from this one.
  std::optional<size_t> firstFrom(size_t candidate) const;
  /// No more launches will be timed.
  bool isOver() const;
  /// The time of a beaten candidate over the leader's, if this process measured both.
  std::optional<double> slownessOf(size_t candidate) const { return entrants_[candidate].slowness; }

private:
  struct Entrant {
    Standing standing = Standing::Waiting;
    /// The first sample since it began to run. The device may have been in another state before.
    size_t since = 0;
    std::optional<double> slowness;
  };

  struct Sample {
    size_t candidate;
    double work;
    std::optional<double> seconds;
    bool isLost = false;
  };

  /// One candidate's samples from some point on. Noise only adds, so the least time counts.
  struct Score {
    unsigned taken = 0, finished = 0;
    /// In seconds for each unit of work: the best seen, and the best that it may really be.
    double seen = 0, possible = 0;
    /// The slowest. The first may be cold, and so counts only until two others show the spread.
    double worst = 0;
  };

  Score scoreOf(size_t candidate, size_t since) const;
  void admit(const Price &price);
  std::optional<size_t> dueForSample() const;
  static bool mayBeLuck(const Score &faster, const Score &slower);
  void judge(size_t rival);

  const double coldSeconds_;
  std::vector<Entrant> entrants_;
  std::vector<Sample> samples_;
  size_t leader_ = 0;
  unsigned lostSamples_ = 0;
  /// Of all launches so far, and the builds that they have paid for.
  double work_ = 0, paidSeconds_ = 0;
};

} // namespace brook::detail
