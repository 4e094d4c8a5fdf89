#include "workload.h"

#include "argmax.h"
#include "entry.h"

#include <algorithm>
#include <bit>

BENCH_NATIVE_PEERS(argmax, const Entry *x, Entry *best, int count);

namespace bench {
namespace {

const char *const source =
#include "entry.h.inc"

#include "argmax.cl.inc"
    ;

void run(Trial &trial) {
  const int count = trial.size(1 << 24, 1 << 27);
  // The largest value occurs many times.
  const Array<Entry> x(count, [](size_t i) {
    return Entry{static_cast<float>(randomBits(1, i) % (1 << 20)), static_cast<int>(i)};
  });
  trial.describe(std::to_string(count) + " pairs", x.bytes());
  const Entry first = *std::ranges::max_element(&x[0], &x[count], {}, &Entry::value);
  trial.expect(
      Array<int>(2, [&](size_t i) { return i ? first.index : std::bit_cast<int>(first.value); }));

  auto xs = streamOf<Best>(x, count), best = brook::stream::create<Best>(1);
  addBrook(trial, [&] { argmax(xs, best); }, best);
  addNativePeers(trial, argmaxPeers.from(Peer::Cub), x, Output{}, count);
  opencl::addTreeReduction(trial, source, opencl::upload(x), count);
  addCopy(trial);
  trial.measure();
}

const Workload workload("argmax", run);

} // namespace
} // namespace bench
