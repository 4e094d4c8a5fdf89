// A scan is a launch of its reduce kernel, so that checking, verifying and profiling cover it.
#include "library/operation.h"
#include "queue/submit.h"

#include <brook/Algorithms.h>

#include <cmath>
#include <limits>

namespace brook {
namespace detail {
namespace {

template <class T> bool canHold(long double value) {
  using Limits = std::numeric_limits<T>;
  return !Limits::is_integer ||
         (value == std::trunc(value) && value >= Limits::lowest() && value <= Limits::max());
}

Bytes firstElement(const FirstValue &first, const abi::ElementType &type) {
  const auto *given = static_cast<const std::byte *>(first.data);
  if (sameType(first.type, type))
    return {given, given + type.size};
  if (first.type.width != 1 || std::max(first.type.scalar, type.scalar) > abi::Scalar::Double)
    fail("the first value has type ", formatType(first.type), ", but the elements have type ",
         formatType(type));
  const long double value =
      withScalarType(first.type.scalar, [&]<class T>(T) -> long double { return load<T>(given); });
  Bytes element(type.size);
  withScalarType(type.scalar, [&]<class T>(T) {
    if (!canHold<T>(value))
      fail("the first value, ", formatElement(first.type, given), ", does not fit in ",
           formatType(type));
    const auto component = static_cast<T>(value);
    for (unsigned at = 0; at < type.size; at += sizeof(T))
      std::memcpy(&element[at], &component, sizeof component);
  });
  return element;
}

void launchScan(const stream &input, const stream &output, const Kernel &kernel,
                const FirstValue *first) {
  runOperation(first ? "exclusiveScan" : "inclusiveScan", {&input}, {&output}, [&] {
    requireBinaryOperator(kernel, stateOf(input).type);
    requireLike(stateOf(output), "the output", stateOf(input), "the input");
    const unsigned result = *findParameter(kernel, Role::Reduce);
    abi::Argument arguments[2] = {};
    arguments[1 - result].handle = &input;
    arguments[result].handle = &output;

    const Shape shape = stateOf(input).shape();
    Scan scan{first ? firstElement(*first, stateOf(input).type) : Bytes()};
    submit({Call(kernel, arguments), {shape, {}, shape}, shape, std::move(scan)});
  });
}

} // namespace

void exclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   const FirstValue &first) {
  launchScan(input, output, kernelOf(operation.descriptor()), &first);
}

} // namespace detail

void inclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   detail::CallSite site) {
  const detail::Caller caller(site, "inclusiveScan");
  detail::launchScan(input, output, detail::kernelOf(operation.descriptor()), nullptr);
}

} // namespace brook
