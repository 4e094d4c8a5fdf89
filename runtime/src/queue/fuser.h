// Decides which calls of a window run together, and whether that is worth a build.
#pragma once

#include "codegen/fuse/Partition.h"
#include "queue/fused_launch.h"
#include "queue/fusion_report.h"

namespace brook::detail {

class Fuser {
public:
  explicit Fuser(Backend &backend);

  /// Runs calls from the front of the window, and removes them, until at most `spare` are left or
  /// the next would be fused with one of those. It runs at least one. Throws Unhandled.
  void run(Window &window, size_t spare, FlushCause cause);
  /// Removes the kept calls if nothing can read their outputs any more. Says whether it did.
  bool dropKept(Window &window);

  /// Whether the last launch was of several calls.
  bool endedFused() const { return endedFused_; }
  /// For BRT_PROFILE: a call runs without waiting.
  void countDirect(const Kernel &kernel, const char *reason);

private:
  /// What became of one recipe.
  struct Pattern {
    /// The time that fusing would have saved so far.
    double lostSeconds = 0;
    std::optional<bool> wasBuiltBefore;
    std::unique_ptr<FusedKernel> kernel;
    const char *refusal = nullptr;
  };

  struct Plan {
    bool dropsKept = false;
    std::vector<fusion::Part> parts;
    /// One for each part that has a group.
    std::vector<Pattern *> patterns;
  };

  struct KnownWindow {
    /// Null until it is worth making.
    std::shared_ptr<const Plan> plan;
    unsigned sightings = 0;
  };

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  /// Null if planning is not worth its time.
  std::shared_ptr<const Plan> planFor(const Window &window);
  Plan makePlan(const Window &window);
  void forgetUnbuilt();
  /// Says whether the part's calls have run.
  bool runFused(Window &window, const fusion::Part &part, Pattern &pattern);
  bool pays(const Window &window, const fusion::Part &part, Pattern &pattern);
  /// Says whether the fused kernel keeps the schedule that one of the calls needs.
  bool keepsSharing(const Window &window, const fusion::Group &group, const Kernel &kernel) const;
  void refuse(Pattern &pattern, const char *reason);
  void runFirstAlone(Window &window);

  Backend &backend_;
  const brcc::Target &target_;
  const bool buildsAtOnce_;
  WindowReader reader_;
  std::unordered_map<std::string, KnownWindow, Hash, std::equal_to<>> plans_;
  std::map<fusion::Recipe, Pattern> patterns_;
  size_t built_ = 0;
  /// The time that planning may still take: a small share of what the calls are expected to.
  double planningSeconds_;
  bool hasPlanned_ = false, endedFused_ = false;
  /// Only under BRT_PROFILE, which reads it at exit.
  std::shared_ptr<FusionReport> report_;
};

/// What a call moves, if each element moves one of each stream.
Word bytesMovedBy(const CheckedCall &checked);

} // namespace brook::detail
