#include "opencl/contest.h"

#include <algorithm>
#include <array>
#include <span>

namespace brook::detail {
namespace {

/// A rival seldom gains much, so builds may take only this part of the time.
constexpr double shareOfBuilds = 0.25;
/// By how many samples each side has: how many times slower one must be to lose.
constexpr std::array losingRatios{2.0, 1.5, 1.3, 1.15, 1.08, 1.03};
/// The samples of each side while noise hides which is faster.
constexpr unsigned mostRounds = 24;
/// A candidate's worst time over its best, on a device that has nothing else to do.
constexpr double quietSpread = 1.15;
/// A host that runs ahead of the device asks for this many before it knows any.
constexpr unsigned samplesAhead = 2;
/// Some drivers have no clock.
constexpr unsigned mostLostSamples = 8;

} // namespace

Contest::Contest(size_t candidates, double coldSeconds)
    : coldSeconds_(coldSeconds), entrants_(candidates) {
  entrants_[leader_].standing = Standing::Running;
}

void Contest::resume(size_t leader, const std::vector<bool> &beaten) {
  for (size_t i = 0; i < size(); ++i)
    entrants_[i].standing = beaten[i] ? Standing::Beaten : Standing::Waiting;
  entrants_[leader_ = leader].standing = Standing::Running;
}

std::optional<size_t> Contest::firstFrom(size_t candidate) const {
  for (size_t i = 0; i < size(); ++i)
    if (const size_t each = (candidate + i) % size(); standingOf(each) != Standing::Failed)
      return each;
  return std::nullopt;
}

bool Contest::isOver() const {
  return lostSamples_ >= mostLostSamples ||
         std::ranges::count_if(entrants_, [](const Entrant &each) {
           return each.standing == Standing::Waiting || each.standing == Standing::Running;
         }) <= 1;
}

Contest::Score Contest::scoreOf(size_t candidate, size_t since) const {
  Score score;
  double first = 0;
  for (const auto &[owner, work, seconds, isLost] : std::span(samples_).subspan(since)) {
    score.taken += owner == candidate && !isLost;
    if (owner != candidate || !seconds)
      continue;
    if (score.finished++ == 0) {
      first = score.seen = *seconds / work;
      score.possible = std::max(*seconds - coldSeconds_, 0.0) / work;
    } else {
      score.possible = score.seen = std::min(score.seen, *seconds / work);
      score.worst = std::max(score.worst, *seconds / work);
    }
  }
  if (score.finished <= 2)
    score.worst = std::max(score.worst, first);
  return score;
}

void Contest::admit(const Price &price) {
  for (size_t i = 0; i < size(); ++i) {
    if (standingOf(i) != Standing::Waiting)
      continue;
    const double budget =
        std::max(shareOfBuilds * work_ * scoreOf(leader_, 0).possible - paidSeconds_, 0.0);
    const double seconds = price(i, budget);
    if (seconds > budget)
      return;
    paidSeconds_ += seconds;
    entrants_[i] = {Standing::Running, samples_.size()};
  }
}

// The order is ABBA, as a program may well alternate between two kinds of data.
std::optional<size_t> Contest::dueForSample() const {
  const auto hasRoom = [](const Score &score) {
    return score.taken < std::max(samplesAhead, score.finished + 1);
  };
  std::optional<size_t> due;
  unsigned fewest = mostRounds;
  for (size_t i = 0; i < size(); ++i) {
    if (i == leader_ || standingOf(i) != Standing::Running)
      continue;
    const Score own = scoreOf(i, entrants_[i].since), other = scoreOf(leader_, entrants_[i].since);
    const bool leaderIsDue = other.taken < own.taken + (own.taken % 2 == 0);
    if (const Score &score = leaderIsDue ? other : own; hasRoom(score) && score.taken < fewest) {
      fewest = score.taken;
      due = leaderIsDue ? leader_ : i;
    }
  }
  // Its pace tells when a build is paid for.
  return !due && scoreOf(leader_, 0).taken < samplesAhead ? leader_ : due;
}

Contest::Turn Contest::next(double work, const Price &price) {
  if (isOver())
    return {leader_};
  admit(price);
  work_ += work;
  const std::optional<size_t> due = dueForSample();
  if (!due)
    return {leader_};
  samples_.push_back({*due, work});
  return {*due, samples_.size() - 1};
}

// If noise brings the faster one near the other's best, that one may have had no quiet turn.
bool Contest::mayBeLuck(const Score &faster, const Score &slower) {
  return faster.worst > quietSpread * faster.seen && quietSpread * faster.worst > slower.seen;
}

void Contest::judge(size_t rival) {
  const size_t since = entrants_[rival].since;
  const Score own = scoreOf(rival, since), other = scoreOf(leader_, since);
  const size_t rounds = std::min(own.finished, other.finished);
  const bool inDoubt = own.seen < other.seen ? mayBeLuck(own, other) : mayBeLuck(other, own);
  if (rounds == 0 || (inDoubt && rounds < mostRounds))
    return;
  const double ratio = losingRatios[std::min(rounds, losingRatios.size()) - 1];
  if (other.possible > ratio * own.seen) {
    entrants_[leader_].standing = Standing::Beaten;
    entrants_[leader_].slowness = 1;
    for (Entrant &each : entrants_)
      if (each.slowness)
        *each.slowness *= other.seen / own.seen;
    leader_ = rival;
  } else if (own.possible > ratio * other.seen || rounds >= losingRatios.size()) {
    entrants_[rival].standing = Standing::Beaten;
    entrants_[rival].slowness = own.seen / other.seen;
  }
}

void Contest::record(size_t sample, std::optional<double> seconds) {
  samples_[sample].seconds = seconds;
  samples_[sample].isLost = !seconds;
  lostSamples_ += !seconds;
  // A new leader meets the other rivals with the samples that it has.
  for (size_t judged = size(); judged != leader_;) {
    judged = leader_;
    for (size_t i = 0; i < size(); ++i)
      if (i != leader_ && standingOf(i) == Standing::Running)
        judge(i);
  }
}

void Contest::disqualify(size_t candidate) {
  entrants_[candidate] = {Standing::Failed};
  if (candidate != leader_)
    return;
  for (Entrant &each : entrants_)
    if (each.standing == Standing::Beaten)
      each = {};
  if (const std::optional<size_t> first = firstFrom(0))
    entrants_[leader_ = *first].standing = Standing::Running;
}

} // namespace brook::detail
