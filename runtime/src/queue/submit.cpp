#include "queue/submit.h"

#include "base/shutdown.h"
#include "launch/run.h"
#include "queue/call_queue.h"

namespace brook {
namespace detail {
namespace {

void settleStreamsOf(const Call &call, FlushCause cause) {
  for (unsigned i = 0; i < call.size(); ++i)
    if (call.stream(i))
      call.stream(i)->settle(cause);
}

/// Whatever is copied from the host or from another device is copied at the call, and what a kernel
/// prints comes before what the host prints next.
bool canWait(const CheckedCall &checked, const Backend &backend) {
  const Call &call = checked.call;
  if (call.kernel.effects.reports || countOf(checked.domain.extent) == 0 || isForkedChild() ||
      threadIsExiting())
    return false;
  for (unsigned i = 0; i < call.size(); ++i) {
    const StreamState *state = call.stream(i);
    if (state ? &state->storage->backend() != &backend || call.changesWidth(i) ||
                    (countOf(state->view) == 0 && call.role(i) != Role::Vout)
              : call.role(i) == Role::Gather)
      return false;
  }
  return true;
}

void queueOrRun(CheckedCall &checked) {
  try {
    Backend &backend = checked.call.backend();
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
  Call call(kernel, arguments);
  const DomainRequest request = takeDomainRequest(kernel);
  exitIfUnhandled([&] {
    if (readsStreamWithError(call))
      propagateErrors(call);
    else if (std::optional<CheckedCall> checked = checkOrRefuse(call, request))
      queueOrRun(*checked);
  });
}

} // namespace brook
