#include "reference/backend.h"
#include "reference/folder.h"
#include "reference/run.h"

namespace brook::detail {
namespace {

/// Folds the elements of one block after another, in row-major order.
class BlockReducer {
public:
  BlockReducer(const Launch &launch, Observer &observer)
      : uniform_(launch), fold_(launch.kernel, uniform_.slots), observer_(observer),
        input_(launch.bindings[*findParameter(launch.kernel, Role::Input)].region),
        numbering_(denseView(shapeOf(input_.view))), partials_(deepest * input_.elementSize) {
    for (unsigned axis = 0; axis < 4; ++axis)
      block_[axis] = input_.view.extent[axis] / launch.blocks[axis];
  }

  void reduce(const Shape &blockPosition, bool chain, std::byte *result) {
    for (unsigned axis = 0; axis < 4; ++axis)
      origin_[axis] = blockPosition[axis] * block_[axis];
    if (chain)
      foldChain(countOf(block_), result);
    else
      foldTree(countOf(block_), result, partials_.data());
  }

private:
  static constexpr size_t deepest = 64;

  const std::byte *nextElement() {
    Shape position = origin_;
    for (unsigned axis = 0; axis < 4; ++axis)
      position[axis] += offset_[axis];
    advance(offset_, block_);
    observer_.element = elementAt(numbering_, position);
    return hostElement(input_, position);
  }

  void foldChain(Word count, std::byte *result) {
    std::memcpy(result, nextElement(), input_.elementSize);
    for (Word i = 1; i < count; ++i)
      fold_(result, nextElement());
  }

  void foldTree(Word count, std::byte *result, std::byte *spare) {
    constexpr Word longestChain = 16;
    if (count <= longestChain)
      return foldChain(count, result);
    foldTree(count - count / 2, result, spare);
    foldTree(count / 2, spare, spare + input_.elementSize);
    fold_(result, spare);
  }

  UniformSlots uniform_;
  Folder fold_;
  Observer &observer_;
  const Region &input_;
  View numbering_;
  Bytes partials_;
  Shape block_{};
  Shape origin_{};
  Shape offset_{};
};

} // namespace

void runReferenceReduction(const Launch &launch, bool chain, Observer &observer) {
  const Region &results = launch.bindings[*findParameter(launch.kernel, Role::Reduce)].region;
  BlockReducer reducer(launch, observer);
  std::byte *result = hostData(results);
  Shape position{};
  do {
    reducer.reduce(position, chain, result);
    result += results.elementSize;
  } while (advance(position, launch.blocks));
}

} // namespace brook::detail
