#include "launch/warnings.h"

#include "base/settings.h"
#include "debug/check.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace brook::detail {
namespace {

bool isFirstWarning(const Parameter &parameter) {
  static auto &mutex = *new std::mutex;
  static auto &warned = *new std::set<const Parameter *>;
  const std::lock_guard lock(mutex);
  return warned.insert(&parameter).second;
}

void warnAboutWidth(const Call &call, unsigned index) {
  const Parameter &parameter = call.kernel.parameters[index];
  if (call.changesWidth(index) && isFirstWarning(parameter))
    say(text("warning: ", formatKernel(call.kernel), ": ", call.describe(index), " is read as ",
             parameter.type.name, ", so ",
             parameter.type.width < call.stream(index)->type.width
                 ? "its extra components are dropped"
                 : "its missing components are 0"));
}

void warnAboutIndexOf(const Call &call, unsigned index, const Shape &launch) {
  constexpr Word exactPositions = (1 << 24) + 1;
  const Parameter &parameter = call.kernel.parameters[index];
  const StreamState *source = call.stream(parameter.source);
  if (std::ranges::max(source ? source->shape() : launch) > exactPositions &&
      isFirstWarning(parameter))
    say(text("warning: ", formatKernel(call.kernel),
             ": indexof is a float, which rounds positions past 16777216; instance() is exact"));
}

void warnAboutResizing(const Call &call, unsigned index, const Shape &launch) {
  const StreamState &input = *call.stream(index);
  const Shape shape = input.shape();
  const bool fitsRows =
      leastRank(shape) == 1 && shape[0] == launch[1] && shape[0] != launch[0] && shape[0] > 1;
  bool isEven = true;
  for (unsigned axis = 0; axis < 4; ++axis)
    isEven &= shape[axis] % launch[axis] == 0 || launch[axis] % shape[axis] == 0;
  if (isEven && !(fitsRows && input.rank == 1))
    return;
  reportWarning(call.kernel,
                text(call.describe(index), " is resized ", isEven ? "" : "unevenly ", "to ",
                     formatShape(launch),
                     fitsRows ? text(", along each row; for one value to a row, declare it <",
                                     shape[0], ", 1>")
                              : ", so its elements are not all read equally often"));
}

void warnAboutScatterShape(const Call &call, unsigned scatter) {
  const StreamState &state = *call.stream(scatter);
  if (call.kernel.parameters[scatter].placedByPosition || state.launchCount)
    return;
  for (unsigned i = 0; i < call.size(); ++i)
    if (call.role(i) == Role::Gather && call.stream(i) &&
        countOf(call.stream(i)->view) != countOf(state.view))
      return reportWarning(call.kernel,
                           text("with no input or output stream, the launch covers the ",
                                counted(countOf(state.view), "element", "elements"),
                                " of the scatter, ", call.describe(scatter), ", and not the ",
                                countOf(call.stream(i)->view), " of ", call.describe(i),
                                "; pass that as an input too, or set domainSize()"));
}

} // namespace

void warnAboutShapes(const Call &call, const Domain &domain, const DomainRequest &request) {
  const Shape launch = domain.shape;
  const bool checks = settings().check;
  for (unsigned i = 0; i < call.size(); ++i) {
    warnAboutWidth(call, i);
    if (call.role(i) == Role::IndexOf)
      warnAboutIndexOf(call, i, launch);
    else if (checks && isInput(call.role(i)))
      warnAboutResizing(call, i, launch);
  }
  if (!checks || request.size)
    return;
  if (const auto source = shapeSource(call); source && call.role(*source) == Role::Scatter)
    warnAboutScatterShape(call, *source);
}

} // namespace brook::detail
