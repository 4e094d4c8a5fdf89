// The folds of codegen/lower/KeyedScan.h, straight from their definition.
#include "reference/keyed.h"

#include "base/profile.h"
#include "codegen/lower/KeyedScan.h"
#include "reference/backend.h"
#include "reference/folder.h"
#include "reference/observer.h"

#include <algorithm>

namespace brook::detail {
namespace {

using brcc::keyed::blockSize;

std::vector<bool> headsOf(const Region &keys, abi::Scalar keyType) {
  std::vector<bool> heads(countOf(keys.view), true);
  withScalarType(keyType, [&]<class T>(T) {
    const auto *key = reinterpret_cast<const T *>(hostData(keys));
    const size_t width = keys.elementSize / sizeof(T);
    for (size_t i = 1; i < heads.size(); ++i, key += width)
      heads[i] = !std::equal(key, key + width, key + width);
  });
  return heads;
}

class RunFolder {
public:
  RunFolder(const KeyedFold &fold, Observer &observer)
      : fold_(fold.operation, std::vector<void *>(2)), observer_(observer),
        size_(fold.pairs.values.elementSize) {}

  struct Level {
    const std::byte *items;
    const std::vector<bool> &heads;
    /// The elements that an item stands for.
    Word span;
  };

  /// Shows each item's number with what lies before it, and then with the item folded in.
  template <class Before, class After> void scan(const Level &level, Before before, After after) {
    const Bytes carries = carriesOf(level);
    Bytes sum(size_);
    for (Word i = 0; i < level.heads.size(); ++i) {
      if (i % blockSize == 0)
        std::memcpy(sum.data(), &carries[i / blockSize * size_], size_);
      before(i, sum.data());
      append(sum.data(), level, i, level.heads[i]);
      after(i, sum.data());
    }
  }

private:
  void append(std::byte *sum, const Level &level, Word item, bool restarts) {
    observer_.element = item * level.span;
    if (restarts)
      std::memcpy(sum, level.items + item * size_, size_);
    else
      fold_(sum, level.items + item * size_);
  }

  /// What lies before each block.
  Bytes carriesOf(const Level &level) {
    const Word blocks = divideUp(level.heads.size(), blockSize);
    Bytes carries(blocks * size_);
    if (blocks == 1)
      return carries;
    Bytes totals(carries.size());
    std::vector<bool> heads(blocks);
    for (Word i = 0; i < level.heads.size(); ++i) {
      append(&totals[i / blockSize * size_], level, i, i % blockSize == 0 || level.heads[i]);
      if (level.heads[i])
        heads[i / blockSize] = true;
    }
    scan(
        {totals.data(), heads, level.span * blockSize},
        [&](Word block, const std::byte *sum) { std::memcpy(&carries[block * size_], sum, size_); },
        [](Word, const std::byte *) {});
    return carries;
  }

  Folder fold_;
  Observer &observer_;
  const size_t size_;
};

} // namespace

FoldedRuns foldRunsOnHost(const KeyedFold &fold, const Mode &mode) {
  const profile::Span span({profile::Activity::Kernel, fold.name()});
  const Region &keys = fold.pairs.keys, &values = fold.pairs.values;
  const std::vector<bool> heads = headsOf(keys, fold.keyType);
  const Shape shape =
      rowOf(fold.scans ? heads.size() : std::count(heads.begin(), heads.end(), true));
  const Pairs results{fold.scans ? Region{}
                                 : allocateRegion(keys.backend(), shape, keys.elementSize),
                      allocateRegion(keys.backend(), shape, values.elementSize)};
  const auto put = [](const Region &to, Word place, const std::byte *element) {
    std::memcpy(hostElement(to, {place}), element, to.elementSize);
  };
  Word runs = 0;
  const auto before = [&](Word i, const std::byte *sum) {
    if (fold.scans || !heads[i])
      return;
    if (runs > 0)
      put(results.values, runs - 1, sum);
    put(results.keys, runs++, hostElement(keys, {i}));
  };
  const auto after = [&](Word i, const std::byte *sum) {
    if (fold.scans || i + 1 == heads.size())
      put(results.values, fold.scans ? i : runs - 1, sum);
  };
  Observer observer(fold.operation, mode);
  RunFolder(fold, observer).scan({hostData(values), heads, 1}, before, after);
  return {results, observer.takeLog()};
}

} // namespace brook::detail
