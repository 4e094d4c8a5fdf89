#include "queue/submit.h"

#include "base/shutdown.h"
#include "launch/run.h"
#include "queue/call_queue.h"
#include "ranks/backend.h"

namespace brook {
namespace detail {
namespace {

void settleStreamsOf(const Call &call, FlushCause cause) {
  for (unsigned i = 0; i < call.size(); ++i)
    if (call.stream(i))
      call.stream(i)->settle(cause);
}

/// What comes from the host or from another device is copied at the call.
bool canWaitWith(const Call &call, unsigned parameter, const Backend &backend) {
  const StreamState *state = call.stream(parameter);
  if (!state)
    return call.role(parameter) != Role::Gather;
  // A program may count on a stream's death to end its copy to the host, so nothing may delay that.
  return &state->storage->backend() == &backend && !call.changesWidth(parameter) &&
         (countOf(state->view) != 0 || call.role(parameter) == Role::Vout) &&
         !state->storage->isDownloading();
}

/// What a kernel prints comes before what the host prints next. One with parts fuses those itself.
bool canWait(const CheckedCall &checked, const Backend &backend) {
  const Call &call = checked.call;
  if (countOf(checked.domain.extent) == 0)
    return false;
  refuseInForkedChild();
  bool can = !call.kernel.effects.reports && call.kernel.parts.empty() && !threadIsExiting();
  for (unsigned i = 0; can && i < call.size(); ++i)
    can = canWaitWith(call, i, backend);
  return can;
}

void queueOrRun(CheckedCall &checked) {
  throwKeptFailure();
  try {
    Backend &backend = checked.call.backend();
    if (backend.isDistributed())
      ranks::noteCall(checked.call.kernel, checked.domain,
                      [&](unsigned i) { return checked.call.data(i); });
    if (backend.fusionTarget() && canWait(checked, backend) && queueOf(backend).take(checked))
      return;
    backend.flush(FlushCause::DirectCall);
  } catch (const std::exception &) {
    return deliverCurrentError(checked.call);
  }
  settleStreamsOf(checked.call, FlushCause::DirectCall);
  runAlone(checked);
}

std::optional<CheckedCall> checkOrRefuse(Call &call, const DomainRequest &request) {
  try {
    return check(call, request);
  } catch (const std::exception &) {
    settleStreamsOf(call, FlushCause::Error);
    deliverCurrentError(call);
  }
  return std::nullopt;
}

template <class Action> void exitIfUnhandled(Action action) {
  std::string message;
  try {
    return action();
  } catch (Unhandled &unhandled) {
    message = std::move(unhandled.message);
  }
  fatal(message);
}

} // namespace

void launchCall(const Kernel &kernel, const abi::Argument *arguments,
                const DomainRequest &request) {
  Call call(kernel, arguments);
  exitIfUnhandled([&] {
    if (readsStreamWithError(call))
      propagateErrors(call);
    else if (std::optional<CheckedCall> checked = checkOrRefuse(call, request))
      queueOrRun(*checked);
  });
}

void submit(CheckedCall checked) {
  exitIfUnhandled([&] { queueOrRun(checked); });
}

std::optional<Pairs> narrowFlags(const stream &flags, const stream &values) {
  const StreamState &state = stateOf(flags);
  if (!state.storage || !state.storage->backend().waiting || isForkedChild())
    return std::nullopt;
  return queueOf(state.storage->backend()).narrowFlags(stateOf(flags), stateOf(values));
}

} // namespace detail

void abi::launch(const Kernel &descriptor, const Argument *arguments) {
  using namespace detail;
  const detail::Kernel &kernel = kernelOf(descriptor);
  launchCall(kernel, arguments, takeDomainRequest(kernel));
}

} // namespace brook
