// Random keys, alone and with values, sorted by each contender's own library. The input is kept.
#include "workload.h"

#include "boost_compute.h"

#include <algorithm>

BENCH_CUDA_PEER(sort, const unsigned *keys, unsigned *sorted, int count);
BENCH_CUDA_PEER(sortPairs, const unsigned *keys, const unsigned *values, unsigned *sortedKeys,
                unsigned *sortedValues, int count);

namespace bench {
namespace {

void runKeys(Trial &trial) {
  const int count = trial.size(1 << 22, 1 << 26);
  const auto keys = randomIntegers<unsigned>(count, 1);
  const auto expected = randomIntegers<unsigned>(count, 1);
  trial.describe(std::to_string(count) + " keys");
  std::sort(&expected[0], &expected[count]);
  trial.expect(expected);

  auto input = streamOf<unsigned>(keys, count), sorted = brook::stream::create<unsigned>(count);
  addBrook(trial, [&] { brook::sort(input, sorted); }, sorted);
  addNativePeers(trial, sortPeers, keys, Output{}, count);
  addBoostSort(trial, keys);
  trial.measure();
}

// Each value is its own index, so the sorted values show the whole order.
void runPairs(Trial &trial) {
  const int count = trial.size(1 << 22, 1 << 26);
  const auto keys = randomIntegers<unsigned>(count, 1);
  const Array<unsigned> values(count, std::identity());
  trial.describe(std::to_string(count) + " pairs");
  const Array<uint64_t> both(count, [&](size_t i) { return uint64_t{keys[i]} << 32 | i; });
  std::sort(&both[0], &both[count]);
  trial.expect(Array<unsigned>(count, [&](size_t i) { return both[i]; }));

  auto keyStream = streamOf<unsigned>(keys, count), valueStream = streamOf<unsigned>(values, count);
  auto sorted = brook::stream::create<unsigned>(count);
  auto order = brook::stream::create<unsigned>(count);
  addBrook(trial, [&] { brook::sortByKey(keyStream, valueStream, sorted, order); }, order);
  addNativePeers(trial, sortPairsPeers, keys, values, Scratch{keys.bytes()}, Output{}, count);
  addBoostSortPairs(trial, keys, values);
  trial.measure();
}

const Workload keys("sort", runKeys);
const Workload pairs("sort-pairs", runPairs);

} // namespace
} // namespace bench
