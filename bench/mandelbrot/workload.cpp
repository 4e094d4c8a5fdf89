#include "workload.h"

#include "mandelbrot.h"

#define FUNCTION static
#include "escape.h"

BENCH_NATIVE_PEERS(mandelbrot, float step, int limit, int *turns, int side);

namespace bench {
namespace {

const char *const source = "#define FUNCTION\n"
#include "escape.h.inc"

#include "mandelbrot.cl.inc"
    ;

void run(Trial &trial) {
  const int side = trial.size(1024, 4096), limit = trial.size(256, 1024);
  const float step = 2.5f / side;
  trial.describe(shape(side, side) + " points of up to " + std::to_string(limit) + " turns");
  // Next to the set, the count depends on which products a compiler fuses.
  trial.expect(
      Array<int>(side * side, [&](size_t i) { return escape(i % side, i / side, step, limit); }),
      {.outliers = 0.01});

  auto turns = brook::stream::create<int>(side, side);
  addBrook(trial, [&] { mandelbrot(step, limit, turns); }, turns);
  addNativePeers(trial, mandelbrotPeers, step, limit, Output{}, side);
  opencl::addPlainPeer(trial, source, "mandelbrot", {side, side}, step, limit);
  trial.measure();
}

const Workload workload("mandelbrot", run);

} // namespace
} // namespace bench
