#include "launch/domain.h"

#include <brook/KernelInterface.h>

#include <algorithm>
#include <map>
#include <utility>

namespace brook {
namespace detail {
namespace {

// A plain pointer, null while there are no requests, still works in static destructors.
using Requests = std::map<const Kernel *, DomainRequest>;
thread_local Requests *requests;

DomainRequest &requestFor(const Kernel &kernel) {
  if (!requests)
    requests = new Requests;
  return (*requests)[&kernel];
}

std::optional<Shape> requestedSize(const Call &call, const DomainRequest &request,
                                   const Shape &shape) {
  if (request.size) {
    // uint4(n) leaves zeros in the dimensions that the program does not use.
    Shape size = *request.size;
    for (unsigned axis = 3; axis > 0 && size[axis] == 0 && shape[axis] == 1; --axis)
      size[axis] = 1;
    return size;
  }
  for (unsigned i = 0; i < call.size(); ++i)
    if (call.stream(i) && isWritten(call.role(i)) && call.stream(i)->launchCount)
      return rowOf(*call.stream(i)->launchCount);
  return std::nullopt;
}

void checkStreams(const Call &call, unsigned source, const Shape &extent) {
  for (unsigned i = 0; i < call.size(); ++i) {
    const StreamState *state = call.stream(i);
    if (state && isOutput(call.role(i)) && state->shape() != call.stream(source)->shape())
      fail("the outputs must have one shape, but ", call.describe(i), " differs from ",
           call.describe(source));
    if (state && isInput(call.role(i)) && countOf(state->view) == 0 && countOf(extent) != 0)
      fail(call.describe(i), " is empty, so it cannot be resized to ", formatShape(extent));
  }
}

void checkPositions(const Kernel &kernel, const Shape &origin, const Shape &extent) {
  for (unsigned axis = 0; axis < 4 && countOf(extent) != 0; ++axis) {
    const Word end = origin[axis] + extent[axis];
    if (const char name = "xyzw"[axis]; end > kernel.positionLimits[axis])
      fail("instance().", name, " is an int, and cannot count the launch's ", end, " positions; ",
           end <= Word{1} << 32 ? text("write (uint)instance().", name, " everywhere, or ") : "",
           "give the stream rows, as in <rows, 65536>, and write "
           "(long)instance().y * 65536 + instance().x");
  }
}

void checkGroups(const Kernel &kernel, const Shape &origin, const Shape &extent) {
  const auto &size = kernel.code.groupSize;
  if (size[0] == 0 || countOf(extent) == 0)
    return;
  const bool whole = kernel.code.hasLinearGroups()
                         ? countOf(extent) % size[0] == 0
                         : extent[0] % size[0] == 0 && extent[1] % size[1] == 0 &&
                               extent[2] * extent[3] % size[2] == 0;
  if (!whole)
    fail("GroupSize(", size[0], ", ", size[1], ", ", size[2],
         ") does not divide the launch's shape ", formatShape(extent));

  const ir::GroupLayout &layout = kernel.code.groupLayout;
  const bool inRows = extent[0] % size[0] == 0;
  const bool inSteps = layout.step == 0 || (inRows && origin[0] % size[0] == 0) ||
                       origin[0] / layout.step == (origin[0] + extent[0] - 1) / layout.step;
  if (!inSteps || (layout.withinRows && !inRows))
    fail("only part of a group might reach a syncGroup() that depends on instance().x, because "
         "the launch's ",
         inRows ? text("offset in x, ", origin[0]) : text("width, ", extent[0]),
         ", is not a multiple of the group's width, ", size[0]);
}

std::string describeInputs(const Call &call, const Shape &shape) {
  for (unsigned i = 0; i < call.size(); ++i)
    if (isInput(call.role(i)) && call.stream(i)->shape() == shape)
      return call.describe(i);
  return "the inputs together, " + formatShape(shape);
}

} // namespace

DomainRequest takeDomainRequest(const Kernel &kernel) {
  if (!requests)
    return {};
  const auto node = requests->extract(&kernel);
  if (requests->empty())
    delete std::exchange(requests, nullptr);
  return node ? node.mapped() : DomainRequest{};
}

std::optional<unsigned> shapeSource(const Call &call) {
  if (const auto output = call.firstStream(isOutput))
    return output;
  if (const auto input = call.firstStream(isInput))
    return input;
  if (const auto scatter = call.firstStream(isScatter))
    return scatter;
  return call.firstStream([](Role role) { return role == Role::Vout; });
}

Domain domainOf(const Call &call, const DomainRequest &request) {
  const std::optional<unsigned> source = shapeSource(call);
  Shape shape = source ? call.stream(*source)->shape() : oneElement;
  const Shape origin = request.offset.value_or(Shape{});
  const std::optional<Shape> size = requestedSize(call, request, shape);
  const bool bounded = !size || (source && isOutput(call.role(*source)));
  const bool shaped = bounded || (source && isInput(call.role(*source)));

  Shape extent{};
  Word positions = 1;
  for (unsigned axis = 0; axis < 4; ++axis) {
    extent[axis] = size ? (*size)[axis] : shape[axis] - std::min(shape[axis], origin[axis]);
    const Word end = origin[axis] + extent[axis];
    if (bounded && end > shape[axis])
      fail("the domain of execution ends at ", end, " in ", "xyzw"[axis], ", outside the shape ",
           formatShape(shape));
    shape[axis] = shaped ? std::max(shape[axis], end) : end;
    if (__builtin_mul_overflow(positions, shape[axis], &positions))
      fail("the domain of execution is too large");
  }
  if (source)
    checkStreams(call, *source, extent);
  checkGroups(call.kernel, origin, extent);
  checkPositions(call.kernel, origin, extent);

  return {extent, origin, shape};
}

Domain reductionDomain(const Call &call) {
  Shape shape = oneElement;
  for (unsigned i = 0; i < call.size(); ++i) {
    if (!isInput(call.role(i)))
      continue;
    if (countOf(call.stream(i)->view) == 0)
      fail(call.describe(i), " is empty, so there is nothing to reduce");
    for (unsigned axis = 0; axis < 4; ++axis)
      shape[axis] = std::max(shape[axis], call.stream(i)->shape()[axis]);
  }
  Word positions = 1;
  for (const Word extent : shape)
    if (__builtin_mul_overflow(positions, extent, &positions))
      fail("its inputs together have too many positions");
  checkPositions(call.kernel, {}, shape);
  return {shape, {}, shape};
}

Shape reductionBlocks(const Call &call, const Shape &shape, unsigned result) {
  const StreamState *state = call.stream(result);
  if (!state)
    return oneElement;
  unsigned rank = 1;
  for (unsigned i = 0; i < call.size(); ++i)
    if (isInput(call.role(i)))
      rank = std::max(rank, call.stream(i)->rank);
  const Shape blocks = state->shape();
  if (rank == 2 && state->rank == 1 && blocks[0] == shape[1])
    return {1, shape[1], 1, 1};
  for (unsigned axis = 0; axis < 4; ++axis)
    if (blocks[axis] == 0 || shape[axis] % blocks[axis] != 0)
      fail("each extent of the result, ", call.describe(result), ", must divide that of ",
           describeInputs(call, shape));
  return blocks;
}

} // namespace detail

void KernelInterface::domainOffset(uint4 offset) const {
  detail::requestFor(detail::kernelOf(*kernel_)).offset = {offset.x, offset.y, offset.z, offset.w};
}

void KernelInterface::domainSize(uint4 size) const {
  detail::requestFor(detail::kernelOf(*kernel_)).size = {size.x, size.y, size.z, size.w};
}

} // namespace brook
