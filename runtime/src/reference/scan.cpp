// The scan of codegen/schedule/Trees.h, straight from its definition.
#include "reference/backend.h"
#include "reference/folder.h"
#include "reference/run.h"

#include <algorithm>

namespace brook::detail {

void runReferenceScan(const Launch &launch, Word radix, Observer &observer) {
  const Region &input = launch.bindings[*findParameter(launch.kernel, Role::Input)].region;
  const Region &results = launch.bindings[*findParameter(launch.kernel, Role::Reduce)].region;
  const Bytes &first = launch.scan->first;
  const size_t size = results.elementSize;
  // Item k is at first the kth element, and in the end the scan of the first k. An exclusive scan's
  // first value is item 0.
  std::byte *items = std::ranges::copy(first, hostData(results)).out;
  const Word count = countOf(results.view) - (first.empty() ? 0 : 1);
  std::memcpy(items, hostData(input), count * size);

  Folder fold(launch.kernel, std::vector<void *>(2));
  Bytes total(size);
  const auto prepend = [&](Word earlier, Word later) {
    observer.element = later - 1;
    std::byte *item = items + (later - 1) * size;
    std::memcpy(total.data(), item - (later - earlier) * size, size);
    fold(total.data(), item);
    std::memcpy(item, total.data(), size);
  };

  // Each item takes in the items of the run that ends there,
  for (Word stride = 1; stride < count; stride *= radix)
    for (Word k = stride; k <= count; k += stride)
      if (k / stride % radix != 1)
        prepend(k - stride, k);
  // and then the scan of all that lies before that run.
  for (Word k = 1; k <= count; ++k) {
    Word run = radix;
    while (k % run == 0)
      run *= radix;
    if (k > run || !first.empty())
      prepend(k - k % run, k);
  }
}

} // namespace brook::detail
