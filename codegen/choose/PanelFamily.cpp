#include "codegen/choose/PanelShapes.h"
#include "codegen/passes/PanelLayout.h"
#include "codegen/passes/Pipeline.h"
#include "codegen/passes/lanes/Lanes.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using geometry::Word;

constexpr size_t mostOffered = 3;
/// A work-item's arrays lie on a thread's stack.
constexpr uint64_t mostPackedBytes = 1 << 20;
/// A member fetches into registers, in code that is written out for each value.
constexpr uint64_t mostFetchedValues = 144;
/// A position, rounded up to a whole tile, must fit an int.
constexpr Word longestAxis = Word{1} << 30;

class PanelFamily : public Family {
public:
  explicit PanelFamily(const ir::Kernel &kernel)
      : kernel(kernel), sweeps(findSweeps(arena, *kernel.function)) {
    if (!sweeps.after)
      return;
    runsInLanes = partRunsInLanes(sweeps.after);
    for (const Sweep &sweep : sweeps.each) {
      runsInLanes &= sweep.turns && partRunsInLanes(sweep.before) && partRunsInLanes(sweep.turn);
      for (const SweepOperand &operand : sweep.operands)
        runsInLanes &=
            partRunsInLanes(&fetcherOf(arena, *kernel.function, sweeps.symbols, operand, 0));
    }
  }

  bool hasAnythingToSay() const { return sweeps.after || sweeps.refusal; }

  Offer offer(const Situation &situation, const Target &target,
              const Schedule &base) const override {
    Offer offer;
    if (sweeps.after) {
      const PanelProblem problem(kernel, sweeps, situation, target, base);
      // A GPU has no room for packed panels, and a CPU's groups are slow at barriers.
      for (Candidate &each : !target.isCpu         ? groupPanelShapes(problem)
                             : target.prefersLanes ? packedPanelShapes(problem)
                                                   : std::vector<Candidate>())
        if (offer.candidates.size() < mostOffered && isLegal(situation, each.schedule) &&
            fits(each.schedule, target))
          offer.candidates.push_back(std::move(each));
      if (offer.candidates.empty() && problem.sharedAxis() && !lengthsAgree(*problem.sharedAxis()))
        offer.obstacle = {sweeps.each[0].range,
                          "the loop's length differs between the elements that could share it"};
    }
    if (offer.candidates.empty() && sweeps.refusal)
      offer.obstacle = {sweeps.refused, sweeps.refusal};
    return offer;
  }

  bool isLegal(const Situation &situation, const Schedule &s) const override {
    const auto *panels = std::get_if<Panels>(&s.sharing);
    if (!panels || !sweeps.after || s.jammed || panels->rows % s.rows != 0 ||
        std::ranges::max(situation.work->domain.shape) > longestAxis ||
        std::ranges::max(situation.extent) > longestAxis ||
        (!sweeps.each[0].turn && panels->depth > 1))
      return false;
    const bool isRagged =
        std::ranges::any_of(sweeps.each, [](const Sweep &each) { return !each.turns; });
    if (isRagged &&
        (s.group == 0 || panels->rows * s.columns > 1 || panels->depth % raggedRun != 0))
      return false;
    if (panels->rows > 1 && !lengthsAgree(panels->axis))
      return false;
    if (s.group == 0)
      return runsInLanes && s.lanes > 1 && s.vector == 1 && !panels->alternates &&
             panels->columns % (s.lanes * s.columns) == 0 &&
             panelBytes(sweeps, s) <= mostPackedBytes;
    const unsigned across = panels->columns / s.columns;
    return s.lanes == 1 && std::has_single_bit(s.vector) && s.columns % s.vector == 0 &&
           panels->columns % s.columns == 0 && across % panels->strip == 0 &&
           across * (panels->rows / s.rows) <= s.group && fetchesFew(s);
  }

private:
  bool partRunsInLanes(const ir::Function *part) {
    return !part ||
           lanes::runInLanes(arena, *runPipeline(arena, {part}, {.optimised = true}).element);
  }

  bool fetchesFew(const Schedule &schedule) const {
    return std::ranges::all_of(sweeps.each, [&](const Sweep &sweep) {
      uint64_t values = 0;
      for (const SweepOperand &operand : sweep.operands) {
        const auto [columns, rows, turns] = PanelLayout(sweep, operand, 0, schedule).extent;
        values += uint64_t{columns} * rows * turns;
      }
      return values <= mostFetchedValues * schedule.group;
    });
  }

  bool lengthsAgree(unsigned axis) const {
    return std::ranges::all_of(sweeps.each, [&](const Sweep &each) {
      return each.turns && !ir::mentions(*each.turns, sweeps.symbols[axis]);
    });
  }

  bool fits(const Schedule &schedule, const Target &target) const {
    return schedule.group == 0 ||
           (schedule.group <= std::min(target.largestGroup, target.groupLimits[0]) &&
            panelBytes(sweeps, schedule) <= target.localBytes);
  }

  const ir::Kernel &kernel;
  ir::Module arena;
  const Sweeps sweeps;
  bool runsInLanes = false;
};

} // namespace

std::unique_ptr<Family> panelFamily(const ir::Kernel &kernel, const ir::Function &) {
  auto family = std::make_unique<PanelFamily>(kernel);
  return family->hasAnythingToSay() ? std::move(family) : nullptr;
}

} // namespace brcc
