// A dot product for each element. The peers may share loads among a few rows, but do not tile.
#include "workload.h"

#include "matmul.h"

BENCH_NATIVE_PEERS(matmul, const float *a, const float *b, float *r, int side);

namespace bench {
namespace {

const char *const source =
#include "matmul.cl.inc"
    ;

void run(Trial &trial) {
  const int side = trial.size(768, 2048);
  const auto a = smallNumbers(side * side, 1), b = smallNumbers(side * side, 2);
  trial.describe(shape(side, side) + " floats");
  const Array<float> expected(a.size(), [](size_t) { return 0; });
#pragma omp parallel for
  for (int y = 0; y < side; y++)
    for (int k = 0; k < side; k++)
      for (int x = 0; x < side; x++)
        expected[y * side + x] += a[y * side + k] * b[k * side + x];
  trial.expect(expected);

  auto as = streamOf<float>(a, side, side), bs = streamOf<float>(b, side, side);
  auto r = brook::stream::create<float>(side, side);
  addBrook(trial, [&] { matmul(side, as, bs, r); }, r);
  addNativePeers(trial, matmulPeers, a, b, Output{}, side);
  opencl::addPlainPeer(trial, source, "matmul", {side, side}, side, a, b);
  trial.measure();
}

const Workload workload("matmul", run);

} // namespace
} // namespace bench
