// Steps of the heat equation, with repeated edges.
#include "workload.h"

#include "stencil.h"

#include <algorithm>

BENCH_NATIVE_PEERS(stencil, const float *grid, float *r, int side);

namespace bench {
namespace {

const char *const source =
#include "stencil.cl.inc"
    ;

Array<float> afterStep(const Array<float> &grid) {
  const int side = grid.extents[0];
  auto at = [&](int y, int x) {
    return grid[std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1)];
  };
  return {grid.extents, [&](int i) {
            const int y = i / side, x = i % side;
            return 0.2f * (at(y, x) + at(y, x - 1) + at(y, x + 1) + at(y - 1, x) + at(y + 1, x));
          }};
}

void runPlane(Trial &trial) {
  const int side = trial.size(4096, 16384);
  const auto grid = smallNumbers(Extents{side, side}, 1);
  trial.describe(shape(side, side) + " floats", 2.0 * grid.bytes());
  trial.expect(afterStep(grid));

  auto input = streamOf(grid), r = newStream<float>(grid.extents);
  addBrook(trial, [&] { stencil(input, r); }, r);
  addNativePeers(trial, stencilPeers, grid, Output{}, side);
  opencl::addPlainPeer(trial, source, "stencil", {side, side}, grid, side);
  addCopy(trial);
  trial.measure();
}

void runVolume(Trial &trial) {
  const int side = trial.size(256, 512);
  const auto u = smallNumbers(Extents(3, side), 1);
  trial.describe(shape(u.extents) + " floats", 2.0 * u.bytes());
  auto expected = [&](int i) {
    float around = 0;
    for (const int stride : {1, side, side * side}) {
      const int position = i / stride % side;
      around += u[position > 0 ? i - stride : i] + u[position < side - 1 ? i + stride : i];
    }
    return 0.4f * u[i] + 0.1f * around;
  };
  trial.expect(Array<float>(u.extents, expected), {.absolute = 1e-5});

  auto input = streamOf(u), r = newStream<float>(u.extents);
  addBrook(trial, [&] { heat3(input, r); }, r);
  python::addPeers(trial, {Peer::Xla, Peer::Numba}, "heat3", {u});
  addCopy(trial);
  trial.measure();
}

void runSteps(Trial &trial, int side, int steps, std::initializer_list<Peer> peers) {
  const auto grid = smallNumbers(Extents{side, side}, 1);
  trial.describe(std::to_string(steps) + " steps on " + shape(side, side));
  Array<float> expected = grid;
  for (int step = 0; step < steps; step++)
    expected = afterStep(expected);
  trial.expect(expected, {.absolute = 1e-5});

  auto first = streamOf(grid);
  auto odd = newStream<float>(grid.extents), even = newStream<float>(grid.extents);
  auto calls = [&](auto after) {
    for (int step = 0; step < steps; step += 2) {
      stencil(step ? even : first, odd), after();
      stencil(odd, even), after();
    }
  };
  addWithAndWithoutFusion(trial, calls, even);
  python::addPeers(trial, peers, "small_steps", {grid, steps});
  trial.measure();
}

const Workload workloads[] = {
    {"stencil", runPlane},
    {"heat3", runVolume},
    {"small-steps", [](Trial &trial) { runSteps(trial, 256, 1000, {Peer::Xla, Peer::Numba}); }},
    {"steps", [](Trial &trial) { runSteps(trial, trial.size(4096, 8192), 32, {}); }}};

} // namespace
} // namespace bench
