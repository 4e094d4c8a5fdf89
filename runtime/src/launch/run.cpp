#include "launch/run.h"

#include "launch/binding.h"
#include "launch/execute.h"
#include "launch/recovery.h"
#include "launch/vout.h"
#include "launch/warnings.h"

namespace brook::detail {
namespace {

void run(const CheckedCall &checked) {
  const Call &call = checked.call;
  Launch launch{call.kernel, checked.domain, std::vector<Binding>(call.size()), checked.blocks,
                checked.scan};
  const bool empty = countOf(launch.domain.extent) == 0;
  Backend &backend = call.backend();
  if (!empty)
    bindArguments(call, backend, launch);
  if (launch.scan && !empty) {
    Region &source = launch.bindings[*call.firstStream(isInput)].region;
    source = denseOn(backend, source);
  }
  const bool pushes = findParameter(call.kernel, Role::Vout).has_value();
  if (pushes)
    executeWithVouts(call, backend, launch);
  else if (!empty)
    execute(backend, launch);
  if (!empty)
    commitResults(call, launch);
  if (pushes)
    commitVouts(call, launch);
}

bool receivesResults(Role role) { return isWritten(role) || role == Role::Vout; }

void deliver(const Call &call, const std::shared_ptr<Failure> &failure) {
  if (throwsErrors()) {
    failure->seen = true;
    if (!HeldFailure::hold(call, failure->message))
      throw Unhandled{failure->message};
    return;
  }
  const bool writes = call.firstStream(receivesResults).has_value();
  bool isKept = false;
  for (unsigned i = 0; i < call.size(); ++i) {
    const StreamState *state = call.stream(i);
    if (!state || (writes ? !receivesResults(call.role(i)) : !state->errors))
      continue;
    isKept = state->errors != nullptr;
    if (!isKept)
      break;
    state->raise(BR_ERROR_KERNEL, failure);
  }
  if (!isKept) {
    failure->seen = true;
    throw Unhandled{failure->message};
  }
}

bool readsError(const Call &call, unsigned parameter) {
  return call.stream(parameter) && isRead(call.role(parameter)) &&
         call.stream(parameter)->hasPendingError();
}

} // namespace

CheckedCall check(Call &call, const DomainRequest &request) {
  call.checkArguments();
  const bool reduces = call.kernel.code.isReduction();
  if (reduces && (request.offset || request.size))
    fail("a reduction has no domain of execution; reduce a domain() of its input");
  const Domain domain = domainOf(call, request);
  const Shape blocks = reduces ? reductionBlocks(call) : Shape{};
  if (countOf(domain.extent) != 0)
    warnAboutShapes(call, domain, request);
  return {std::move(call), domain, blocks};
}

bool readsStreamWithError(const Call &call) {
  for (unsigned i = 0; i < call.size(); ++i)
    if (readsError(call, i))
      return true;
  return HeldFailure::spoils(call);
}

void runAlone(const CheckedCall &checked) {
  if (readsStreamWithError(checked.call))
    return propagateErrors(checked.call);
  const profile::Work work(checked.call.kernel.name, checked.domain.extent, 1,
                           [&](size_t) { return checked.call.site; });
  Undo undo;
  try {
    undo.save(checked.call);
    run(checked);
  } catch (const std::exception &) {
    undo.restore();
    deliverCurrentError(checked.call);
  }
}

void propagateErrors(const Call &call) {
  HeldFailure::passOn(call);
  for (unsigned i = 0; i < call.size(); ++i)
    if (readsError(call, i))
      for (const auto &failure : call.stream(i)->errors->pendingFailures())
        deliver(call, failure);
}

void deliverCurrentError(const Call &call) {
  std::string message;
  try {
    message = text(formatKernel(call.kernel), ": ", currentCause());
  } catch (const brook::Error &error) {
    message = error.what();
  }
  deliver(call, std::make_shared<Failure>(message));
}

} // namespace brook::detail
