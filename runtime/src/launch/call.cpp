#include "launch/call.h"

#include "device/devices.h"
#include "ir/Terms.h"

#include <climits>

namespace brook::detail {

Call::Call(const Kernel &kernel, const abi::Argument *arguments)
    : kernel(kernel), arguments_(kernel.parameters.size()) {
  for (unsigned i = 0; arguments && i < size() && kernel.parameters[i].isPassedByCaller; ++i)
    if (arguments[i].handle)
      pass(i, stateOrNull(*arguments[i].handle));
    else
      arguments_[i].data = arguments[i].data;
}

Call::~Call() {
  for (const Argument &argument : arguments_)
    if (holdsStreams_ && argument.stream)
      argument.stream->releaseReference();
}

void Call::keepArguments() {
  size_t bytes = 0;
  for (unsigned i = 0; i < size(); ++i)
    bytes += role(i) == Role::Constant ? kernel.parameters[i].type.size : 0;
  constants_.resize(bytes);
  std::byte *next = constants_.data();
  for (unsigned i = 0; i < size(); ++i)
    if (stream(i)) {
      stream(i)->acquireReference();
    } else if (role(i) == Role::Constant) {
      arguments_[i].data = std::memcpy(next, data(i), kernel.parameters[i].type.size);
      next += kernel.parameters[i].type.size;
    }
  holdsStreams_ = true;
}

void Call::passExtents(const Shape &launch) {
  for (unsigned i = 0; i < size(); ++i) {
    const Parameter &parameter = kernel.parameters[i];
    if (!parameter.extentAxis)
      continue;
    const unsigned source = parameter.source, axis = *parameter.extentAxis;
    const Word extent = (source == i      ? launch
                         : stream(source) ? stream(source)->shape()
                                          : kernel.parameters[source].declaredShape)[axis];
    if (extent > INT_MAX)
      fail("extent() gives ints, but ", source == i ? "the launch" : describe(source), " has ",
           extent, " elements in ", "xyzw"[axis], "; give the stream rows, as in <rows, 65536>");
    extents_.resize(size());
    extents_[i] = static_cast<int>(extent);
    arguments_[i].data = &extents_[i];
  }
}

bool CheckedCall::isAwaited() const {
  for (unsigned i = 0; i < call.size(); ++i)
    if (call.role(i) == Role::Vout || (call.role(i) == Role::Reduce && !call.stream(i)))
      return true;
  return false;
}

std::string Call::describe(unsigned parameter) const {
  const std::string name = text("argument '", kernel.parameters[parameter].name, "'");
  return stream(parameter) ? text(name, " (", stream(parameter)->describe(), ")") : name;
}

bool Call::changesWidth(unsigned parameter) const {
  const abi::ElementType &wanted = kernel.parameters[parameter].type;
  const StreamState *state = stream(parameter);
  return state && isRead(role(parameter)) && wanted.scalar == abi::Scalar::Float &&
         state->type.scalar == abi::Scalar::Float && state->type.width != wanted.width;
}

void Call::checkArgument(unsigned index) const {
  const Parameter &parameter = kernel.parameters[index];
  const StreamState *state = stream(index);
  if (!state) {
    if (arguments_[index].isHandle)
      fail(describe(index), " is a handle that no stream was assigned to");
    if (!data(index))
      fail(describe(index), " is a null pointer");
    return;
  }
  if (!state->storage)
    fail(describe(index), " is a stream that could not be created");
  if (!sameType(state->type, parameter.type) && !changesWidth(index))
    fail(describe(index), " has elements of type ", formatType(state->type),
         ", but the parameter's type is ", formatType(parameter.type));
  if (parameter.role == Role::Vout && !state->storage->isWhole(state->view))
    fail(describe(index), " is a domain() of a stream, which a vout cannot resize");
  const bool indexed = parameter.role == Role::Gather || parameter.role == Role::Scatter;
  if (indexed && leastRank(state->shape()) > parameter.rank)
    fail(describe(index), " has rank ", state->rank, ", but the kernel gives it ",
         counted(parameter.rank, "index", "indices"));
}

void Call::checkArguments() const {
  for (unsigned i = 0; i < size() && kernel.parameters[i].isPassedByCaller; ++i)
    checkArgument(i);
}

Backend &Call::backend() const {
  std::optional<unsigned> first = firstStream(isWritten);
  if (!first)
    first = firstStream([](Role) { return true; });
  return first ? stream(*first)->storage->backend() : currentBackend();
}

void requireBinaryOperator(const Kernel &kernel, const abi::ElementType &type,
                           TakesTerms takesTerms) {
  const auto result = findParameter(kernel, Role::Reduce);
  if (!result || kernel.parameters.size() != 2)
    fail(formatKernel(kernel), " is not a reduction of one input with no other parameter",
         kernel.code.usesPosition() ? " and no position" : "");
  if (!kernel.parts.empty() &&
      (takesTerms == TakesTerms::No || !ir::hasOperatorSignature(*kernel.code.function)))
    fail(formatKernel(kernel), " makes terms of its elements, and so cannot combine two values; "
                               "make the terms in a kernel first");
  if (!sameType(kernel.parameters[*result].type, type))
    fail(formatKernel(kernel), " reduces ", formatType(kernel.parameters[*result].type), ", not ",
         formatType(type));
}

} // namespace brook::detail
