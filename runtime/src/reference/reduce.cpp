// The fold of codegen/schedule/Trees.h, straight from its definition.
#include "reference/backend.h"
#include "reference/folder.h"
#include "reference/run.h"

namespace brook::detail {
namespace {

/// Folds one axis of a region into a dense one.
class AxisFolder {
public:
  AxisFolder(const Launch &launch, const Region &input, const brcc::AxisFold &axis, Word radix,
             Observer &observer)
      : uniform_(launch), fold_(launch.kernel, uniform_.slots), observer_(observer), input_(input),
        axis_(axis), radix_(radix), size_(input.elementSize), hasGaps_(!isContiguous(input.view)),
        spares_(deepest * size_) {}

  void foldInto(std::byte *results) {
    for (Word outer = 0; outer < axis_.outer; ++outer)
      for (Word column = 0; column < axis_.inner; ++column, results += size_)
        foldRun(outer * axis_.length * axis_.inner + column, axis_.length, results, spares_.data());
  }

private:
  static constexpr size_t deepest = 64;

  const std::byte *element(Word number) {
    observer_.element = number;
    return hostElement(input_, hasGaps_ ? positionOf(number, input_.view.extent) : Shape{number});
  }

  void foldRun(Word first, Word count, std::byte *result, std::byte *spare) {
    if (count == 1) {
      std::memcpy(result, element(first), size_);
      return;
    }
    Word part = 1;
    while (part * radix_ < count)
      part *= radix_;
    foldRun(first, part, result, spare);
    for (Word done = part; done < count; done += part) {
      foldRun(first + done * axis_.inner, std::min(part, count - done), spare, spare + size_);
      fold_(result, spare);
    }
  }

  UniformSlots uniform_;
  Folder fold_;
  Observer &observer_;
  const Region &input_;
  const brcc::AxisFold axis_;
  const Word radix_;
  const size_t size_;
  const bool hasGaps_;
  Bytes spares_;
};

} // namespace

void runReferenceReduction(const Launch &launch, Word radix, Observer &observer) {
  Region input = launch.bindings[*findParameter(launch.kernel, Role::Input)].region;
  const std::vector<brcc::AxisFold> folds = brcc::axisFolds(input.view.extent, launch.blocks);
  for (const brcc::AxisFold &axis : folds) {
    const Region results =
        &axis == &folds.back()
            ? launch.bindings[*findParameter(launch.kernel, Role::Reduce)].region
            : allocateRegion(input.backend(), rowOf(axis.outer * axis.inner), input.elementSize);
    AxisFolder(launch, input, axis, radix, observer).foldInto(hostData(results));
    input = results;
  }
}

} // namespace brook::detail
