#include "codegen/analysis/Affine.h"
#include "codegen/choose/Family.h"
#include "codegen/choose/Folds.h"
#include "codegen/choose/Maps.h"
#include "codegen/choose/Staged.h"
#include "codegen/passes/Passes.h"
#include "codegen/passes/Pipeline.h"
#include "codegen/passes/lanes/Lanes.h"

#include <algorithm>

namespace brcc {
namespace {

/// The variables of jammed rows in lanes must fit a CPU's registers.
constexpr uint64_t mostJammedLaneBytes = 64;
/// Each candidate costs a build. One that is expected to be this much slower is not worth it.
constexpr size_t mostCandidates = 4;
constexpr double widestSpread = 2;

bool hasScatter(const ir::Kernel &kernel) {
  return std::ranges::any_of(kernel.function->parameters,
                             [](const ir::Variable *each) { return ir::isScatter(each->role); });
}

bool gathersAcrossRows(const ir::Function &kernel) {
  std::vector<IndexedAccess> accesses =
      indexedAccessesOf(kernel).value_or(std::vector<IndexedAccess>());
  return std::ranges::any_of(accesses, [](const IndexedAccess &access) {
    const std::optional<Affine> &outermost = access.indices[0];
    return access.indices.size() > 1 ||
           (!access.stream->writable && outermost && outermost->follows(1));
  });
}

/// Only the plain shape names its element, watches for loops cut short, and keeps no arrays.
const char *whyOnlyPlainShape(const ir::Kernel &kernel, const Prospects &prospects,
                              const Target &target) {
  if (prospects.effects.reports)
    return "it has printf or assert";
  if (kernel.hasGroups())
    return "it sets its own groups";
  if (target.faults.limitsTurns && mayTakeManyTurns(prospects))
    return "this driver cuts long loops short";
  if (target.faults.losesPaddedStructs && prospects.effects.paddedStructs)
    return "this driver misplaces structs with gaps";
  return nullptr;
}

Choice chooseMap(const Prospects &prospects, const Situation &situation, const Target &target,
                 const Schedule &base, Schedule unshared) {
  Choice choice;
  std::vector<Candidate> candidates{{std::move(unshared), 1}};
  for (const auto &family : prospects.families) {
    Offer offer = family->offer(situation, target, base);
    std::ranges::move(offer.candidates, std::back_inserter(candidates));
    if (offer.obstacle)
      choice.obstacles.push_back(std::move(*offer.obstacle));
  }
  // What stands in one family's way is of no interest if another serves.
  if (candidates.size() > 1)
    choice.obstacles.clear();
  std::ranges::stable_sort(candidates, {}, &Candidate::time);
  for (const Candidate &each : candidates)
    if (choice.schedules.size() < mostCandidates && each.time <= widestSpread * candidates[0].time)
      choice.schedules.push_back(each.schedule);
  return choice;
}

} // namespace

Schedule plainSchedule(const ir::Kernel &kernel, const Situation &situation, bool checked) {
  Schedule schedule{situation.task};
  schedule.checked = checked;
  schedule.light = !kernel.function->effects.loops;
  // Finding an element in any view takes longer than a light kernel itself, to run and to build.
  schedule.dense = situation.task == Task::Map && situation.dense && !checked;
  if (situation.task != Task::Map)
    schedule.piece = plainPieceOf(kernel);
  return schedule;
}

Prospects::Prospects(const ir::Kernel &kernel) : arena(std::make_shared<ir::Module>()) {
  ir::Module scratch;
  const ir::Function &optimised = *runPipeline(*arena, kernel, {.optimised = true}).element;
  effects = optimised.effects;
  if (kernel.hasGroups() || (kernel.fusion && !kernel.isReduction()))
    return;
  if (const ir::Function *inLanes = lanes::runInLanes(scratch, optimised)) {
    runsInLanes = true;
    gainsByLanes = lanes::paysOff(*inLanes);
    sizeInLanes = inLanes->effects.size;
  }
  Jammed jammed = unrollAndJam(scratch, optimised, jammedRows);
  jams = jammed.function != nullptr;
  jamsInLanes = runsInLanes && jammed.sharesLoads && !hasScatter(kernel) &&
                effects.privateBytes <= mostJammedLaneBytes &&
                lanes::runInLanes(scratch, *jammed.function);
  gathersAcrossRows = kernel.usesPosition() && brcc::gathersAcrossRows(*kernel.function);
  if (!kernel.isReduction() && !effects.reports)
    for (auto familyOf : {panelFamily, neighbourhoodFamily, tallyFamily})
      if (std::unique_ptr<Family> family = familyOf(kernel, optimised))
        families.push_back(std::move(family));
}

Choice fastSchedules(const ir::Kernel &kernel, const Prospects &prospects,
                     const Situation &situation, const Target &target, bool forcesLanes) {
  Schedule base = plainSchedule(kernel, situation, false);
  base.optimised = true;
  base.light = !prospects.effects.loops;
  if (kernel.fusion && situation.task == Task::Map)
    return {stagedSchedules(*kernel.fusion, *situation.work, target, base), {}};
  if (const char *reason = whyOnlyPlainShape(kernel, prospects, target))
    return {{base}, {{kernel.function->range, reason}}};
  base.dense = situation.dense;
  if (situation.task != Task::Map)
    return {foldSchedules(kernel, prospects, situation, target, base), {}};
  return chooseMap(prospects, situation, target, base,
                   mapSchedule(kernel, prospects, situation, target, forcesLanes, base));
}

bool isLegal(const ir::Kernel &kernel, const Prospects &prospects, const Situation &situation,
             const Schedule &s) {
  if (kernel.fusion && situation.task == Task::Map)
    return isLegalInStages(*kernel.fusion, *situation.work, s);
  bool hasPlainShape = !s.chunked && s.group == 0 && s.lanes * s.vector * s.columns * s.rows == 1 &&
                       s.task == situation.task;
  bool namesElements = s.checked || prospects.effects.reports;
  if ((s.task == Task::Map || s.task == Task::Scan ? s.task : Task::Fold) != situation.task ||
      (s.dense && !situation.dense) || (s.checked && s.optimised) ||
      ((s.jammed || s.lanes > 1) && !s.optimised) ||
      (s.lanes != 1 && (s.lanes != ir::laneCount || !prospects.runsInLanes)) ||
      (!hasPlainShape && (namesElements || kernel.hasGroups())))
    return false;
  if (s.sharing.index() != 0)
    return s.optimised && std::ranges::any_of(prospects.families, [&](const auto &family) {
             return family->isLegal(situation, s);
           });
  return s.task == Task::Map ? isLegalMap(prospects, situation, s)
                             : isLegalFoldOrScan(situation, s);
}

// A loop that is marked for unrolling counts as its turns.
bool mayTakeManyTurns(const Prospects &prospects) {
  constexpr uint64_t briefSize = 20'000;
  return prospects.effects.loops || prospects.effects.atomics || prospects.effects.size > briefSize;
}

} // namespace brcc
