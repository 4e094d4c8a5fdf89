#include "workload.h"

#include "triad.h"

BENCH_NATIVE_PEERS(triad, float scale, const float *a, const float *b, float *r, int count);

namespace bench {
namespace {

const char *const source =
#include "triad.cl.inc"
    ;

void addTunedPeer(Trial &trial, float scale, const Array<float> &a, const Array<float> &b) {
  const int count = a.size();
  const opencl::Buffer r = opencl::allocate(a.bytes());
  const opencl::Launch launch(opencl::build(source), trial.onGpu ? "triadWide" : "triadChunks",
                              trial.onGpu ? opencl::Range::groups(count / 4 / 256, 256)
                                          : opencl::Range::groups(count / 16 / 4096, 1),
                              scale, a, b, r);
  opencl::addPeer(trial, Peer::TunedOpenCl, {launch}, r);
}

void run(Trial &trial) {
  const int count = trial.size(1 << 25, 1 << 28);
  const float scale = 3;
  const auto a = smallNumbers(count, 1), b = smallNumbers(count, 2);
  trial.describe(std::to_string(count) + " floats", 3.0 * a.bytes());
  trial.expect(Array<float>(count, [&](size_t i) { return a[i] + scale * b[i]; }));

  auto as = streamOf<float>(a, count), bs = streamOf<float>(b, count);
  auto r = brook::stream::create<float>(count);
  addBrook(trial, [&] { triad(scale, as, bs, r); }, r);
  addNativePeers(trial, triadPeers, scale, a, b, Output{}, count);
  opencl::addPlainPeer(trial, source, "triad", count, scale, a, b);
  addTunedPeer(trial, scale, a, b);
  addCopy(trial);
  trial.measure();
}

const Workload workload("triad", run);

} // namespace
} // namespace bench
