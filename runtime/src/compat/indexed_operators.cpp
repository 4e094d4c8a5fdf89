// streamGatherOp and streamScatterOp. Each step may depend on the one before, so they run on the
// host, in order.
#include "base/kernel.h"
#include "debug/check.h"
#include "debug/print.h"
#include "launch/call.h"
#include "launch/execute.h"
#include "reference/folder.h"
#include "reference/observer.h"
#include "stream/state.h"

#include <brook/StreamOperators.h>

#include <algorithm>
#include <cmath>
#include <functional>

using namespace brook;
using namespace brook::detail;

namespace {

/// Changes `result` in place.
using Operation = std::function<void(std::byte *result, const std::byte *operand)>;

enum class Indexed { Scatter, Gather };

const char *nameOf(Indexed kind) {
  return kind == Indexed::Gather ? "streamGatherOp into" : "streamScatterOp into";
}

/// As a kernel's gather: rounded as Brook rounds, and clamped to the edge.
Shape indexedPosition(const std::vector<Component> &components, const std::byte *index,
                      const Shape &shape) {
  Shape position{};
  for (size_t axis = 0; axis < components.size(); ++axis) {
    const double value = std::floor(components[axis].number(index) + 0.25);
    if (value > 0)
      position[axis] = static_cast<Word>(std::min(value, static_cast<double>(shape[axis] - 1)));
  }
  return position;
}

void checkOperands(const StreamState &result, const StreamState &index, const StreamState &array) {
  if (!sameType(result.type, array.type))
    fail("the array ", array.describe(), " has another element type");
  if (index.shape() != result.shape())
    fail("the index stream ", index.describe(), " has another shape");
  if (index.type.scalar == abi::Scalar::Struct || index.type.width < leastRank(array.shape()))
    fail("the index stream ", index.describe(), " needs a component for each dimension of ",
         array.describe());
  if (countOf(array.view) == 0 && countOf(index.view) != 0)
    fail("the array ", array.describe(), " is empty");
}

/// `makeOperation` takes the element type, and throws if it cannot work on it.
/// `beforeStoring` may still refuse the results.
template <class Make>
void apply(
    Indexed kind, const stream &resultHandle, const stream &indexHandle, const stream &arrayHandle,
    Make makeOperation, const std::function<void()> &beforeStoring = [] {}) {
  const StreamState &result = stateOf(resultHandle);
  const StreamState &index = stateOf(indexHandle);
  const StreamState &array = stateOf(arrayHandle);
  const bool gathers = kind == Indexed::Gather;
  result.attempt(BR_ERROR_KERNEL, nameOf(kind), [&] {
    checkOperands(result, index, array);
    const Operation operation = makeOperation(result.type);
    const std::vector<Component> components = componentsOf(index.type);
    const Bytes indices = downloaded(index.contents());
    Bytes results = downloaded(result.contents());
    Bytes items = downloaded(array.contents());
    const View layout = denseView(array.shape());
    const size_t size = result.type.size;
    for (Word i = 0; i < countOf(index.view); ++i) {
      const Shape place = indexedPosition(components, &indices[i * index.type.size], array.shape());
      std::byte *item = &items[elementAt(layout, place) * size];
      if (gathers) {
        std::memcpy(&results[i * size], item, size);
        operation(item, &results[i * size]);
      } else {
        operation(&results[i * size], item);
      }
    }
    beforeStoring();
    if (gathers)
      array.upload(items.data());
    result.upload(results.data());
  });
}

auto fromKernel(const Kernel &kernel, Observer &observer) {
  return [&](const abi::ElementType &type) -> Operation {
    requireBinaryOperator(kernel, type);
    return [&observer, fold = Folder(kernel, std::vector<void *>(2))](
               std::byte *into, const std::byte *operand) mutable {
      fold(into, operand);
      ++observer.element;
    };
  };
}

/// Runs an operator with a kernel as its operation, and reports what the kernel logs.
void applyKernel(Indexed kind, const stream &result, const stream &index, const stream &array,
                 const Kernel &kernel) {
  stateOf(result).attempt(BR_ERROR_KERNEL, nameOf(kind), [&] {
    Observer observer(kernel, configuredMode());
    apply(kind, result, index, array, fromKernel(kernel, observer), [&] {
      const Log log = observer.takeLog();
      printLines(kernel, log);
      reportFindings(kernel, stateOf(result).shape(), log.findings);
    });
  });
}

/// Applies `combine` to each component. Integers wrap.
template <class Combine> auto componentwise(Combine combine) {
  return [combine](const abi::ElementType &type) -> Operation {
    if (type.scalar > abi::Scalar::Double)
      fail("this operation needs integer or floating-point elements; pass a reduce kernel");
    return withScalarType(type.scalar, [&]<class T>(T) -> Operation {
      using Wide = std::conditional_t<std::is_integral_v<T>, Word, T>;
      return [combine, size = type.size](std::byte *result, const std::byte *operand) {
        for (unsigned at = 0; at < size; at += sizeof(T)) {
          const auto value = static_cast<T>(combine(static_cast<Wide>(load<T>(result + at)),
                                                    static_cast<Wide>(load<T>(operand + at))));
          std::memcpy(result + at, &value, sizeof value);
        }
      };
    });
  };
}

Operation assignment(const abi::ElementType &type) {
  return [size = type.size](std::byte *result, const std::byte *operand) {
    std::memcpy(result, operand, size);
  };
}

} // namespace

void streamScatterOp(const stream &result, const stream &index, const stream &array,
                     const KernelInterface &operation) {
  applyKernel(Indexed::Scatter, result, index, array, kernelOf(operation.descriptor()));
}

void streamScatterOp(const stream &result, const stream &index, const stream &array,
                     ScatterOperation operation) {
  const auto with = [&](auto make) { apply(Indexed::Scatter, result, index, array, make); };
  switch (operation) {
  case ScatterOperation::Assign: return with(assignment);
  case ScatterOperation::Add: return with(componentwise(std::plus()));
  case ScatterOperation::Multiply: return with(componentwise(std::multiplies()));
  }
}

void streamGatherOp(const stream &result, const stream &index, const stream &array,
                    const KernelInterface &operation) {
  applyKernel(Indexed::Gather, result, index, array, kernelOf(operation.descriptor()));
}

void streamGatherOp(const stream &result, const stream &index, const stream &array,
                    GatherOperation operation) {
  const auto with = [&](auto make) { apply(Indexed::Gather, result, index, array, make); };
  switch (operation) {
  case GatherOperation::Fetch: return with(assignment);
  case GatherOperation::Increment:
    return with(componentwise([](auto value, auto) { return value + 1; }));
  }
}
