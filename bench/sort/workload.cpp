// Random keys, alone and with values, sorted by each contender's own library. The input is kept.
#include "workload.h"

#include "boost_compute.h"

#include <algorithm>

[[gnu::weak]] void sortCuda(const unsigned *keys, unsigned *sorted, int count);
[[gnu::weak]] void sortPairsCuda(const unsigned *keys, const unsigned *values, unsigned *sortedKeys,
                                 unsigned *sortedValues, int count);

namespace bench {
namespace {

/// The same for the same keys in any order.
uint64_t fingerprint(const unsigned *keys, int count) {
  uint64_t total = 0;
  for (int i = 0; i < count; i++)
    total += randomBits(2, keys[i]);
  return total;
}

void runKeys(Trial &trial) {
  const int count = trial.size(1 << 22, 1 << 26);
  const auto keys = randomIntegers<unsigned>(count, 1);
  trial.describe(std::to_string(count) + " keys");
  trial.expectRight<unsigned>(keys.extents, [&](const unsigned *sorted) {
    if (!std::is_sorted(sorted, sorted + count))
      return "the keys are out of order";
    return fingerprint(sorted, count) == fingerprint(keys.data(), count) ? "" : "the keys differ";
  });

  auto input = streamOf<unsigned>(keys, count), sorted = brook::stream::create<unsigned>(count);
  addBrook(trial, [&] { brook::sort(input, sorted); }, sorted);
  addCudaPeer(trial, Peer::Cub, sortCuda, keys, Output{}, count);
  addBoostSort(trial, keys);
  trial.measure();
}

// Each value is its own index, so the sorted values show the whole order.
void runPairs(Trial &trial) {
  const int count = trial.size(1 << 22, 1 << 26);
  const auto keys = randomIntegers<unsigned>(count, 1);
  const Array<unsigned> values(count, std::identity());
  trial.describe(std::to_string(count) + " pairs");
  trial.expectRight<unsigned>(values.extents, [&](const unsigned *order) {
    if (*std::max_element(order, order + count) >= values.size())
      return "a value is no index";
    // These rise strictly only if each index occurs once, in the place that a stable sort gives it.
    const Array<uint64_t> both(count,
                               [&](size_t i) { return uint64_t{keys[order[i]]} << 32 | order[i]; });
    const bool rise =
        std::adjacent_find(&both[0], &both[count], std::greater_equal()) == &both[count];
    return rise ? "" : "the values are out of order";
  });

  auto keyStream = streamOf<unsigned>(keys, count), valueStream = streamOf<unsigned>(values, count);
  auto sorted = brook::stream::create<unsigned>(count);
  auto order = brook::stream::create<unsigned>(count);
  addBrook(trial, [&] { brook::sortByKey(keyStream, valueStream, sorted, order); }, order);
  addCudaPeer(trial, Peer::Cub, sortPairsCuda, keys, values, Scratch{keys.bytes()}, Output{},
              count);
  addBoostSortPairs(trial, keys, values);
  trial.measure();
}

const Workload keys("sort", runKeys);
const Workload pairs("sort-pairs", runPairs);

} // namespace
} // namespace bench
