#include "codegen/fuse/Judge.h"
#include "codegen/choose/Staged.h"
#include "codegen/fuse/Limits.h"

#include <algorithm>

namespace brcc::fusion {
namespace {

using namespace geometry;
using ir::Role;
using Use = Operand::Use;

/// In nodes: a stencil that loses little without its neighbourhood.
constexpr uint64_t largestSmallStencil = 400;
/// What a CPU's last cache may hold of one gather.
constexpr Word cachedBytes = 4 << 20;

/// Two passes read the input twice.
double passesOf(const Work &work, const Target &target) {
  return work.scan == ScanKind::None ? 1 : target.isCpu ? 2 : 1.5;
}

unsigned dispatchesOf(const Work &work) {
  return work.scan != ScanKind::None ||
                 countOf(work.domain.shape) / countOf(work.blocks) > longestInOneStep
             ? 2
             : 1;
}

/// Adds up what a launch moves. Two reads of one stream count once.
class Traffic {
public:
  explicit Traffic(const Domain &domain) : elements(countOf(domain.extent)) {}

  void read(const Call &call, unsigned parameter, double passes) {
    if (call.streams[parameter] != none && seen.insert(call.streams[parameter]).second)
      bytes += passes * bytesOf(call, parameter);
  }
  void write(const Call &call, unsigned parameter) { bytes += bytesOf(call, parameter); }

  double bytes = 0;

private:
  double bytesOf(const Call &call, unsigned parameter) const {
    return static_cast<double>(std::min(countOf(call.work.views[parameter]), elements) *
                               call.callee->parameters()[parameter]->type.size());
  }

  Word elements;
  std::set<unsigned> seen;
};

bool needsHalos(const Call &call) {
  const unsigned axis = call.work.domain.shape[1] > 1;
  return call.stencil && std::ranges::any_of(call.stencil->gathers, [&](const auto &gather) {
           return gather.second.edges[axis] != Edge::NeverReached;
         });
}

} // namespace

Judge::Judge(const Sequence &sequence, const Target &target) : sequence(sequence), target(target) {
  facts.reserve(sequence.calls.size());
  while (facts.size() < sequence.calls.size())
    facts.push_back(factsOf(facts.size()));
}

CallFacts Judge::factsOf(size_t number) const {
  const Call &call = sequence.calls[number];
  const Callee &callee = *call.callee;
  const Work &work = call.work;
  for (size_t earlier = 0; earlier < number; ++earlier)
    if (const Call &other = sequence.calls[earlier];
        other.callee == &callee && other.work.domain == work.domain &&
        other.work.views == work.views && other.streams == call.streams)
      return facts[earlier];

  Traffic traffic(work.domain);
  for (unsigned i = 0; i < call.streams.size(); ++i) {
    const ir::Variable &parameter = *callee.parameters()[i];
    if (call.streams[i] != none && parameter.writable)
      traffic.write(call, i);
    if (!parameter.overwritten && parameter.role != Role::Reduce)
      traffic.read(call, i, passesOf(work, target));
  }
  CallFacts found{callee.cost.operations.in(work.domain, work.loopBounds)};
  // Fast forms spend little on a stencil's indices.
  if (call.stencil) {
    found.operations = call.stencil->operations;
    for (const auto &[parameter, gather] : call.stencil->gathers)
      found.operations += 2 * static_cast<double>(gather.offsets.size());
  }
  found.seconds =
      dispatchSeconds * (callee.kernel.isReduction() ? dispatchesOf(work) : 1) +
      Throughput(target, traffic.bytes)
          .secondsFor(traffic.bytes,
                      found.operations * static_cast<double>(countOf(work.domain.extent)));
  found.seconds += needsHalos(call) ? target.exchangeSeconds : 0;
  found.sharing = sharingOf(callee.kernel, callee.prospects, work, target);
  const ir::Effects &effects = callee.prospects.effects;
  if (found.sharing == Sharing(Neighbourhood{}).index() && !effects.loops &&
      effects.size <= largestSmallStencil)
    found.sharing = 0;
  for (unsigned i = 0; i < call.streams.size(); ++i)
    found.gathersFromAfar |=
        callee.parameters()[i]->role == Role::Gather && found.sharing == 0 &&
        !(call.stencil && call.stencil->gathers.contains(i)) &&
        countOf(work.views[i]) * callee.parameters()[i]->type.size() > cachedBytes;
  return found;
}

double Judge::bytesOf(const Group &group) const {
  Traffic traffic(group.domain);
  const Work &last = sequence.calls[group.first + group.recipe.members.size() - 1].work;
  unsigned streams = 0;
  for (const Operand &operand : group.recipe.operands) {
    const Call &call = group.callOf(sequence, operand);
    if (call.streams[operand.parameter] == none || operand.use == Use::Computed)
      continue;
    if (operand.use == Use::Stored || group.recipe.parameterOf(operand).role == Role::Scatter)
      traffic.write(call, operand.parameter);
    if (operand.use != Use::Stored)
      traffic.read(call, operand.parameter, passesOf(last, target));
    streams += countOf(call.work.views[operand.parameter]) > 1;
  }
  // Memory serves many streams at once a little worse, so large calls join only if they share one.
  constexpr double priceOfStream = 0.005;
  return traffic.bytes * (1 + priceOfStream * streams);
}

double Judge::secondsOf(Group &group) const {
  const Recipe &recipe = group.recipe;
  const std::span own = std::span(facts).subspan(group.first, recipe.members.size());
  measure(group.recipe, own);
  checkLimits(group, own, target);
  const auto calls = std::span(sequence.calls).subspan(group.first, own.size());
  const double exchange = std::ranges::any_of(calls, needsHalos) ? target.exchangeSeconds : 0;
  if (recipe.kind == Kind::Tiles) {
    const auto candidates = tileCandidates(recipe.footprint, group.domain.shape, target, {});
    require(!candidates.empty(), "a tile with its rim would not fit on the chip");
    return exchange + dispatchSeconds + candidates[0].time;
  }
  if (recipe.kind == Kind::Rows)
    cutRows(group, target);

  const Work &last = sequence.calls[group.first + recipe.members.size() - 1].work;
  double operations = 0, dispatches = recipe.kind == Kind::IntoFold ? dispatchesOf(last) : 1;
  for (size_t i = 0; i < recipe.members.size(); ++i) {
    const Member &member = recipe.members[i];
    const bool folds = member.callee->kernel.isReduction();
    operations += own[i].operations * (folds ? 1 : passesOf(last, target)) *
                  static_cast<double>(countOf(member.perRow ? group.blocks : group.domain.extent));
    dispatches += folds && group.parts > 1;
  }
  const double bytes = bytesOf(group);
  return exchange + dispatches * dispatchSeconds +
         Throughput(target, bytes).secondsFor(bytes, operations);
}

double fastBuildSeconds(uint64_t size, const Target &target) {
  return (target.isCpu ? 0.6 : 0.1) + (target.isCpu ? 5e-4 : 3e-5) * static_cast<double>(size);
}

} // namespace brcc::fusion
