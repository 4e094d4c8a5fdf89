// The way of a kernel call: check it, bind it, run it, commit its results, or deliver its error.
#include "launch/binding.h"
#include "launch/domain.h"
#include "launch/execute.h"
#include "launch/vout.h"
#include "launch/warnings.h"

namespace brook {
namespace detail {
namespace {

void run(const Call &call, const DomainRequest &request) {
  call.checkArguments();
  Launch launch{call.kernel, {}, std::vector<Binding>(call.size()), {}};
  const bool reduces = call.kernel.code.isReduction();
  if (reduces && (request.offset || request.size))
    fail("a reduction has no domain of execution; reduce a domain() of its input");
  launch.domain = domainOf(call, request);
  if (reduces)
    launch.blocks = reductionBlocks(call);

  const bool empty = countOf(launch.domain.extent) == 0;
  Backend &backend = call.backend();
  if (!empty) {
    warnAboutShapes(call, launch.domain, request);
    bindArguments(call, backend, launch);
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

/// An error goes to the streams that the call should have written, or else to those it reads.
void deliver(const Call &call, const std::shared_ptr<Failure> &failure) {
  const bool writes = call.firstStream(receivesResults).has_value();
  bool delivered = false;
  for (unsigned i = 0; i < call.size(); ++i) {
    const StreamState *state = call.stream(i);
    if (state && (writes ? receivesResults(call.role(i)) : state->errors != nullptr)) {
      state->raise(BR_ERROR_KERNEL, failure);
      delivered = true;
    }
  }
  if (!delivered) {
    failure->seen = true;
    fatal(failure->message);
  }
}

/// Returns true if an input has an error, which its results then have too.
bool propagateErrors(const Call &call) {
  bool found = false;
  for (unsigned i = 0; i < call.size(); ++i) {
    const StreamState *state = call.stream(i);
    if (!state || !isRead(call.role(i)) || !state->hasPendingError())
      continue;
    for (const auto &failure : state->errors->pendingFailures())
      deliver(call, failure);
    found = true;
  }
  return found;
}

} // namespace
} // namespace detail

void abi::launch(const Kernel &descriptor, const Argument *arguments) {
  using namespace detail;
  const detail::Kernel &kernel = kernelOf(descriptor);
  const Call call(kernel, arguments);
  const DomainRequest request = takeDomainRequest(kernel);
  if (propagateErrors(call))
    return;
  std::string cause;
  try {
    run(call, request);
    return;
  } catch (const std::exception &) {
    cause = currentCause();
  }
  deliver(call, std::make_shared<Failure>(text(formatKernel(kernel), ": ", cause)));
}

} // namespace brook
