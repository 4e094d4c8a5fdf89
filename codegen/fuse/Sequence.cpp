#include "codegen/fuse/Sequence.h"

namespace brcc::fusion {

using geometry::countOf;
using ir::Role;

namespace {

bool ignoresOldValues(const ir::Variable &parameter) {
  return parameter.role == Role::Reduce ||
         (parameter.role == Role::Output && parameter.overwritten);
}

} // namespace

bool coversStream(const Sequence &sequence, const Call &call, unsigned parameter) {
  return countOf(call.work.views[parameter]) ==
             countOf(sequence.streams[call.streams[parameter]].shape) &&
         call.work.domain.extent == call.work.domain.shape;
}

Liveness::Liveness(const Sequence &sequence) : live(sequence.calls.size() + 1) {
  for (const Stream &stream : sequence.streams)
    live.back().push_back(stream.outlives);
  for (size_t number = sequence.calls.size(); number-- > 0;) {
    const Call &call = sequence.calls[number];
    const auto &parameters = call.callee->parameters();
    std::vector<bool> &before = live[number] = live[number + 1];
    for (unsigned i = 0; i < parameters.size(); ++i)
      if (call.streams[i] != none && ignoresOldValues(*parameters[i]) &&
          coversStream(sequence, call, i))
        before[call.streams[i]] = false;
    for (unsigned i = 0; i < parameters.size(); ++i)
      if (call.streams[i] != none && !ignoresOldValues(*parameters[i]))
        before[call.streams[i]] = true;
  }
}

size_t sharingOf(const ir::Kernel &kernel, const Prospects &prospects, const Work &work,
                 const Target &target) {
  if (prospects.families.empty())
    return 0;
  auto best = [&](const Situation &situation) {
    return fastSchedules(kernel, prospects, situation, target, false).schedules[0];
  };
  return planLaunch(kernel, work, target, best).steps[0].schedule.sharing.index();
}

} // namespace brcc::fusion
