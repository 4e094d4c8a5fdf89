#include "reference/backend.h"
#include "reference/folder.h"
#include "reference/run.h"

namespace brook::detail {
namespace {

/// An inclusive scan in place.
class Scanner {
public:
  Scanner(const Launch &launch, const Region &elements, Word runLength, Observer &observer)
      : fold_(launch.kernel, std::vector<void *>(2)), observer_(observer),
        data_(hostData(elements)), count_(countOf(elements.view)), runLength_(runLength),
        scratch_(elements.elementSize) {}

  /// Scans the last of every `stride` elements: each run of them, then the runs' totals.
  void scan(Word stride) {
    const Word count = count_ / stride;
    for (Word i = 1; i < count; ++i)
      if (i % runLength_ != 0)
        prepend(i * stride - 1, (i + 1) * stride - 1);
    if (count <= runLength_)
      return;
    scan(stride * runLength_);
    for (Word i = runLength_; i < count; ++i)
      if ((i + 1) % runLength_ != 0)
        prepend((i - i % runLength_) * stride - 1, (i + 1) * stride - 1);
  }

private:
  void prepend(Word earlier, Word later) {
    const size_t size = scratch_.size();
    observer_.element = later;
    std::memcpy(scratch_.data(), data_ + earlier * size, size);
    fold_(scratch_.data(), data_ + later * size);
    std::memcpy(data_ + later * size, scratch_.data(), size);
  }

  Folder fold_;
  Observer &observer_;
  std::byte *data_;
  Word count_;
  Word runLength_;
  Bytes scratch_;
};

} // namespace

void runReferenceScan(const Launch &launch, bool chain, Observer &observer) {
  const Region &input = launch.bindings[*findParameter(launch.kernel, Role::Input)].region;
  const Region &results = launch.bindings[*findParameter(launch.kernel, Role::Reduce)].region;
  const Bytes &first = launch.scan->first;
  std::memcpy(std::copy(first.begin(), first.end(), hostData(results)), hostData(input),
              input.bytes() - first.size());
  Scanner(launch, results, chain ? countOf(results.view) : 16, observer).scan(1);
}

} // namespace brook::detail
