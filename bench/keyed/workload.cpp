// The library's reduceByKey, inclusiveScanByKey and lowerBound.
#include "workload.h"

#include <algorithm>
#include <numeric>

template <class T>
[[gnu::weak]] void reduceByKeyCub(const int *keys, const T *values, int *firsts, T *totals,
                                  int *runs, int count);
template <class T>
[[gnu::weak]] void reduceByKeyThrust(const int *keys, const T *values, int *firsts, T *totals,
                                     int *runs, int count);
template <class T>
[[gnu::weak]] void scanByKeyCub(const int *keys, const T *values, T *sums, int count);
template <class T>
[[gnu::weak]] void scanByKeyThrust(const int *keys, const T *values, T *sums, int count);
[[gnu::weak]] void lowerBoundThrust(const float *sorted, int length, const float *queries,
                                    int *indices, int count);

namespace bench {
namespace {

/// Keys that number runs of random lengths, with values and their sums within each run.
template <class T> struct Runs {
  Runs(Trial &trial, int count, int mean)
      : keys(count, [=](size_t i) { return i > 0 && randomBits(2, i) % mean == 0; }),
        values(count, [](size_t i) { return smallNumber(1, i); }),
        sums(count, [this](size_t i) { return values[i]; }) {
    for (int i = 1; i < count; i++) {
      sums[i] += keys[i] ? 0 : sums[i - 1];
      keys[i] += keys[i - 1];
    }
    trial.describe(std::to_string(count) + (sizeof(T) == 4 ? " floats" : " doubles") +
                   " in runs of " + std::to_string(mean));
  }

  const Array<int> keys;
  const Array<T> values, sums;
};

/// The GPU's sizes are 2^26 elements, shifted right by `shift`.
int countFor(const Trial &trial, int shift) { return trial.size(1 << 24, 1 << 26) >> shift; }

template <class T, int mean, int shift = 0> void runReduce(Trial &trial) {
  const int count = countFor(trial, shift);
  const Runs<T> runs(trial, count, mean);
  const Array<T> expected(runs.keys[count - 1] + 1, [](size_t) { return 0; });
  for (int i = 0; i < count; i++)
    expected[runs.keys[i]] = runs.sums[i];
  trial.expect(expected);

  const auto keys = streamOf(runs.keys), values = streamOf(runs.values),
             firsts = brook::stream::create<int>(1), totals = brook::stream::create<T>(1);
  addBrook(trial, [&] { brook::reduceByKey(keys, values, firsts, totals); }, totals);
  for (const auto &[peer, function] :
       {std::pair(Peer::Cub, &reduceByKeyCub<T>), std::pair(Peer::Thrust, &reduceByKeyThrust<T>)})
    addCudaPeer(trial, peer, function, runs.keys, runs.values, Scratch{runs.keys.bytes()}, Output{},
                Scratch{sizeof(int)}, count);
  trial.measure();
}

template <class T, int mean, int shift = 0> void runScan(Trial &trial) {
  const int count = countFor(trial, shift);
  const Runs<T> runs(trial, count, mean);
  trial.expect(runs.sums);

  const auto keys = streamOf(runs.keys), values = streamOf(runs.values),
             sums = brook::stream::create<T>(count);
  addBrook(trial, [&] { brook::inclusiveScanByKey(keys, values, sums); }, sums);
  for (const auto &[peer, function] :
       {std::pair(Peer::Cub, &scanByKeyCub<T>), std::pair(Peer::Thrust, &scanByKeyThrust<T>)})
    addCudaPeer(trial, peer, function, runs.keys, runs.values, Output{}, count);
  trial.measure();
}

template <int length, bool queriesAreSorted = false> void runSearch(Trial &trial) {
  const int count = countFor(trial, 2);
  const auto rising = [](int size, uint32_t seed) {
    return Array<float>(size, [=](size_t i) { return (i + 0x1p-32 * randomBits(seed, i)) / size; });
  };
  const auto sorted = rising(length, 1);
  const auto queries = queriesAreSorted ? rising(count, 2) : randomFloats(count, 2, 0, 1);
  trial.describe(std::to_string(count) + (queriesAreSorted ? " sorted" : " random") +
                 " queries in " + std::to_string(length) + " floats");
  trial.expect(Array<int>(count, [&](size_t i) {
    return std::lower_bound(&sorted[0], &sorted[length], queries[i]) - &sorted[0];
  }));

  const auto table = streamOf(sorted), wanted = streamOf(queries),
             indices = brook::stream::create<int>(count);
  addBrook(trial, [&] { brook::lowerBound(table, wanted, indices); }, indices);
  addCudaPeer(trial, Peer::Thrust, lowerBoundThrust, sorted, length, queries, Output{}, count);
  trial.measure();
}

const Workload workloads[] = {{"reduce-by-key-1", runReduce<float, 1>},
                              {"reduce-by-key-4", runReduce<float, 4>},
                              {"reduce-by-key-100", runReduce<float, 100>},
                              {"reduce-by-key-5000", runReduce<float, 5000>},
                              {"reduce-by-key-1000000", runReduce<float, 1000000>},
                              {"reduce-by-key-double", runReduce<double, 100>},
                              {"reduce-by-key-medium", runReduce<float, 100, 3>},
                              {"reduce-by-key-small", runReduce<float, 100, 6>},
                              {"scan-by-key-1", runScan<float, 1>},
                              {"scan-by-key-100", runScan<float, 100>},
                              {"scan-by-key-1000000", runScan<float, 1000000>},
                              {"scan-by-key-double", runScan<double, 100>},
                              {"scan-by-key-medium", runScan<float, 100, 3>},
                              {"scan-by-key-small", runScan<float, 100, 6>},
                              {"lower-bound-short", runSearch<1000>},
                              {"lower-bound", runSearch<1 << 20>},
                              {"lower-bound-long", runSearch<1 << 25>},
                              {"lower-bound-sorted", runSearch<1 << 25, true>}};

} // namespace
} // namespace bench
