#include "codegen/fuse/Partition.h"
#include "codegen/fuse/Join.h"
#include "codegen/fuse/Judge.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brcc::fusion {
namespace {

/// A later call can make a group right, by reading or overwriting a result. That seldom takes more
/// calls than this.
constexpr unsigned mostDeclinedInTurn = 4;

class Partitioner {
public:
  Partitioner(const Sequence &sequence, const Target &target,
              const std::function<const char *(const Recipe &)> &refusal)
      : sequence(sequence), calls(sequence.calls), liveness(sequence), judge(sequence, target),
        refusal(refusal) {}

  /// Works from the end: the best way on from each call is a part, and the best way on from there.
  std::vector<Part> run() const {
    std::vector<Part> best(calls.size());
    std::vector<double> rest(calls.size() + 1);
    for (size_t first = calls.size(); first-- > 0;) {
      double apart = judge.secondsOf(first);
      best[first] = {first, first + 1};
      rest[first] = apart + rest[first + 1];
      unsigned declined = 0;
      bool needsTiles = false;
      for (size_t end = first + 2;
           end <= std::min(first + largestGroup, calls.size()) && declined < mostDeclinedInTurn;
           ++end) {
        apart += judge.secondsOf(end - 1);
        Attempt joined = attempt(first, end, needsTiles);
        declined = joined.group ? 0 : declined + 1;
        needsTiles |= joined.group && joined.group->recipe.kind == Kind::Tiles;
        if (!joined.group || joined.seconds >= apart)
          continue;
        // A longer first part wins a tie.
        const double total = joined.seconds - bonusOf(first, end) + rest[end];
        if (total <= rest[first] * (1 + 1e-9)) {
          rest[first] = total;
          best[first] = {first, end, std::move(joined.group), apart - joined.seconds};
        }
      }
    }
    std::vector<Part> parts;
    for (size_t first = 0; first < calls.size(); first = parts.back().end) {
      parts.push_back(std::move(best[first]));
      if (parts.back().end < calls.size())
        parts.back().obstacle = obstacleAfter(parts.back());
    }
    return parts;
  }

private:
  struct Attempt {
    std::optional<Group> group;
    double seconds = 0;
    const char *obstacle = nullptr;
  };

  std::vector<Kind> kindsFor(size_t first, size_t end, bool needsTiles) const {
    auto folds = [](const Call &call) { return call.callee->kernel.isReduction(); };
    const Call &last = calls[end - 1];
    if (std::any_of(&calls[first], &last, folds))
      return {Kind::Rows};
    if (folds(last))
      return last.work.scan == ScanKind::None ? std::vector{Kind::IntoFold, Kind::Rows}
                                              : std::vector{Kind::IntoFold};
    return needsTiles ? std::vector{Kind::Tiles} : std::vector{Kind::Maps, Kind::Tiles};
  }

  /// Each kind but the first takes what the one before it cannot.
  Attempt attempt(size_t first, size_t end, bool needsTiles = false) const {
    Attempt result;
    for (Kind kind : kindsFor(first, end, needsTiles)) {
      std::optional<Group> group;
      try {
        group = join(sequence, liveness, first, end, kind);
        if (kind == Kind::Tiles && group->recipe.members.back().stage == 0)
          continue;
        const double seconds = hasUsualLength(group->recipe) ? judge.secondsOf(*group) : HUGE_VAL;
        if (const char *reason = refusal(group->recipe))
          throw Declined{reason};
        result = {std::move(group), seconds};
        // Along rows, a position costs less.
        if (kind != Kind::IntoFold || !result.group->recipe.footprint.usesPosition)
          break;
      } catch (const Declined &declined) {
        if (group || !result.obstacle)
          result.obstacle = declined.reason;
      }
    }
    return result;
  }

  /// Each number of time steps would need a build of its own.
  static bool hasUsualLength(const Recipe &recipe) {
    const unsigned steps = recipe.members.back().stage;
    return recipe.kind != Kind::Tiles || steps <= 4 || std::has_single_bit(steps);
  }

  /// Whole turns of a loop make the same group each time, and so need only one build.
  double bonusOf(size_t first, size_t end) const {
    const size_t length = end - first;
    const bool repeats = end + length <= calls.size() &&
                         std::ranges::equal(&calls[first], &calls[end], &calls[end],
                                            &calls[end] + length, {}, &Call::callee, &Call::callee);
    return repeats ? 0.6 * dispatchSeconds * static_cast<double>(length) / largestGroup : 0;
  }

  const char *obstacleAfter(const Part &part) const {
    if (part.end - part.first == largestGroup)
      return "a launch holds no more calls";
    const Attempt longer = attempt(part.first, part.end + 1);
    return longer.group ? "it would be no faster" : longer.obstacle;
  }

  const Sequence &sequence;
  const std::vector<Call> &calls;
  const Liveness liveness;
  const Judge judge;
  const std::function<const char *(const Recipe &)> &refusal;
};

} // namespace

std::vector<Part> partition(const Sequence &sequence, const Target &target,
                            const std::function<const char *(const Recipe &)> &refusal) {
  return Partitioner(sequence, target, refusal).run();
}

} // namespace brcc::fusion
