#include "workload.h"

#include "stencil.h"

#include <algorithm>

BENCH_NATIVE_PEERS(stencil, const float *grid, float *r, int side);

namespace bench {
namespace {

const char *const source =
#include "stencil.cl.inc"
    ;

void run(Trial &trial) {
  const int side = trial.size(4096, 16384);
  const auto grid = smallNumbers(side * side, 1);
  trial.describe(shape(side, side) + " floats", 2.0 * grid.bytes());
  auto at = [&](int y, int x) {
    return grid[std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1)];
  };
  trial.expect(Array<float>(side * side, [&](int i) {
    const int y = i / side, x = i % side;
    return 0.2f * (at(y, x) + at(y, x - 1) + at(y, x + 1) + at(y - 1, x) + at(y + 1, x));
  }));

  auto input = streamOf<float>(grid, side, side), r = brook::stream::create<float>(side, side);
  addBrook(trial, [&] { stencil(input, r); }, r);
  addNativePeers(trial, stencilPeers, grid, Output{}, side);
  opencl::addPlainPeer(trial, source, "stencil", {side, side}, grid, side);
  opencl::addDeviceCopy(trial);
  trial.measure();
}

const Workload workload("stencil", run);

} // namespace
} // namespace bench
