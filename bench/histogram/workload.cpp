// How often each value occurs among random bytes.
#include "workload.h"

#include "histogram.h"

[[gnu::weak]] void histogramCuda(const unsigned char *bytes, unsigned *bins, int count);

namespace bench {
namespace {

template <unsigned percentOfZeros> void run(Trial &trial) {
  const int count = trial.size(1 << 25, 1 << 28);
  const Array<unsigned char> bytes(count, [](size_t i) {
    const uint32_t bits = randomBits(1, i);
    return (bits >> 8) % 100 + 1 > percentOfZeros ? bits : 0;
  });
  trial.describe(std::to_string(count) + " bytes" +
                     (percentOfZeros ? "; " + std::to_string(percentOfZeros) + "% are 0" : ""),
                 count);
  const Array<unsigned> expected(256, [](size_t) { return 0; });
  for (int i = 0; i < count; i++)
    expected[bytes[i]]++;
  trial.expect(expected);

  auto input = streamOf(bytes), bins = newStream<unsigned>({256});
  auto start = [&] {
    clear(bins);
    histogram(input, bins);
  };
  addBrook(trial, start, bins);
  addCudaPeer(trial, Peer::Cub, histogramCuda, bytes, Output{}, count);
  python::addPeers(trial, {Peer::Numba}, "histogram", {bytes});
  trial.measure();
}

const Workload uniform("histogram", run<0>);
const Workload skewed("histogram-skewed", run<90>);

} // namespace
} // namespace bench
