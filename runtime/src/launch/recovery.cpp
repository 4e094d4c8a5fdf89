#include "launch/recovery.h"

#include "base/settings.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

thread_local HeldFailure *heldFailure;

bool mayFailAfterWriting(const Kernel &kernel) {
  return settings().check || settings().verify || mayReport(kernel, SiteKind::Assert);
}

} // namespace

HeldFailure::HeldFailure() : outer_(std::exchange(heldFailure, this)) {}
HeldFailure::~HeldFailure() { heldFailure = outer_; }

void HeldFailure::spoilResultsOf(const Call &call) {
  for (unsigned i = 0; i < call.size(); ++i)
    if (call.stream(i) && (isWritten(call.role(i)) || call.role(i) == Role::Vout))
      spoiled_.insert(call.stream(i)->storage.get());
}

bool HeldFailure::hold(const Call &call, const std::string &message) {
  HeldFailure *held = heldFailure;
  if (!held)
    return false;
  if (!held->message)
    held->message = message;
  else if (message != held->message && held->printed_.insert(message).second)
    say("error: " + message);
  held->spoilResultsOf(call);
  return true;
}

bool HeldFailure::spoils(const Call &call) {
  if (!heldFailure || heldFailure->spoiled_.empty())
    return false;
  for (unsigned i = 0; i < call.size(); ++i) {
    const Role role = call.role(i);
    const bool updates =
        isScatter(role) || (role == Role::Output && !call.kernel.parameters[i].overwritten);
    if (call.stream(i) && (isRead(role) || updates) &&
        heldFailure->spoiled_.contains(call.stream(i)->storage.get()))
      return true;
  }
  return false;
}

void HeldFailure::passOn(const Call &call) {
  if (spoils(call))
    heldFailure->spoilResultsOf(call);
}

void Undo::save(const Call &call) {
  if (!throwsErrors() || !mayFailAfterWriting(call.kernel))
    return;
  for (unsigned i = 0; i < call.size(); ++i) {
    const StreamState *state = call.stream(i);
    if (!state || !isWritten(call.role(i)))
      continue;
    // The launch would move it, and write to the new buffer.
    state->storage->moveTo(call.backend());
    const Region place = state->storage->contents(state->view);
    copies_.push_back({place, cloneRegion(place.backend(), place)});
  }
}

void Undo::restore() const {
  try {
    for (const auto &[place, contents] : copies_)
      copyRegion(place, contents);
  } catch (const std::exception &) {
    say("error: a failed kernel's outputs could not be restored: " + currentCause());
  }
}

} // namespace brook::detail
