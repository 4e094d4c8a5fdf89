// A family of schedules is one way for the elements of a map to share their work. Each studies a
// kernel once, and then offers schedules for its launches.
#pragma once

#include "codegen/choose/Choose.h"

namespace brcc {

struct Candidate {
  Schedule schedule;
  /// The time that it is expected to take, over that of the schedule without sharing.
  double time;
};

struct Offer {
  std::vector<Candidate> candidates;
  /// Why there are none, if the kernel looks as if there should be.
  std::optional<Obstacle> obstacle;
};

class Family {
public:
  virtual ~Family() = default;

  /// Each candidate is `base` with changes. That is optimised, and has the plain shape.
  virtual Offer offer(const Situation &situation, const Target &target,
                      const Schedule &base) const = 0;
  /// It is false for a schedule of another family.
  virtual bool isLegal(const Situation &situation, const Schedule &schedule) const = 0;
};

// The kernel is a map that neither reports nor has groups. `optimised` is its function after the
// passes, and outlives the family. The result is null if the family has nothing to say.
std::unique_ptr<Family> panelFamily(const ir::Kernel &kernel, const ir::Function &optimised);
std::unique_ptr<Family> neighbourhoodFamily(const ir::Kernel &kernel,
                                            const ir::Function &optimised);
std::unique_ptr<Family> tallyFamily(const ir::Kernel &kernel, const ir::Function &optimised);

} // namespace brcc
