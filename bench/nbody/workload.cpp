#include "workload.h"

#include "nbody.h"

BENCH_NATIVE_PEERS(nbody, float softening, const float *bodies, float *pull, int count);

namespace bench {
namespace {

const char *const source =
#include "nbody.cl.inc"
    ;

constexpr float softening = 0.01f;

Array<float> pullsInDouble(const Array<float> &bodies, int count) {
  Array<float> pulls(3 * count, [](size_t) { return 0; });
#pragma omp parallel for
  for (int i = 0; i < count; i++) {
    double total[3] = {};
    for (int j = 0; j < count; j++) {
      const float *from = &bodies[4 * i], *to = &bodies[4 * j];
      const double x = to[0] - from[0], y = to[1] - from[1], z = to[2] - from[2];
      const double squared = x * x + y * y + z * z + softening;
      const double strength = to[3] / (squared * std::sqrt(squared));
      total[0] += x * strength;
      total[1] += y * strength;
      total[2] += z * strength;
    }
    std::copy_n(total, 3, &pulls[3 * i]);
  }
  return pulls;
}

void run(Trial &trial) {
  const int count = trial.size(1 << 13, 1 << 16);
  const auto bodies = randomFloats(4 * count, 1, 0, 1);
  trial.describe(std::to_string(count) + " bodies");
  // Pulls are about as large as the count.
  trial.expect(pullsInDouble(bodies, count), {.absolute = 5e-5 * count});

  auto input = streamOf<float4>(bodies, count), pull = brook::stream::create<float3>(count);
  addBrook(trial, [&] { nbody(softening, count, input, input, pull); }, pull);
  addNativePeers(trial, nbodyPeers, softening, bodies, Output{}, count);
  opencl::addPlainPeer(trial, source, "nbody", count, softening, count, bodies);
  trial.measure();
}

const Workload workload("nbody", run);

} // namespace
} // namespace bench
