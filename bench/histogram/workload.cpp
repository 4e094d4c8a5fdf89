// How often each value occurs among random bytes.
#include "workload.h"

#include "boost_compute.h"
#include "histogram.h"

BENCH_CUDA_PEER(histogram, const unsigned char *bytes, unsigned *bins, int count);

namespace bench {
namespace {

void run(Trial &trial) {
  const int count = trial.size(1 << 25, 1 << 30), share = trial.size(1024, 64);
  const auto bytes = randomIntegers<unsigned char>(count, 1);
  trial.describe(std::to_string(count) + " bytes", count);
  const Array<unsigned> expected(256, [](size_t) { return 0; });
  for (int i = 0; i < count; i++)
    expected[bytes[i]]++;
  trial.expect(expected);

  auto input = streamOf<uint4>(bytes, count / 16), bins = brook::stream::create<unsigned>(256);
  auto start = [&] {
    clear(bins);
    const brook::stream launched = bins.execDomain(count / 16 / share);
    if (trial.onGpu)
      histogram_in_groups(share, input, launched);
    else
      histogram_apart(share, input, launched);
  };
  addBrook(trial, start, bins);
  addNativePeers(trial, histogramPeers, bytes, Output{}, count);
  addBoostHistogram(trial, bytes);
  trial.measure();
}

const Workload workload("histogram", run);

} // namespace
} // namespace bench
