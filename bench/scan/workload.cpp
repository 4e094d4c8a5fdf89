// An inclusive sum, by each contender's own library.
#include "workload.h"

#include "boost_compute.h"
#include "scan.h"

#include <numeric>

[[gnu::weak]] void scanCuda(const float *x, float *sums, int count);

namespace bench {
namespace {

void run(Trial &trial) {
  const int count = trial.size(1 << 25, 1 << 28);
  const auto x = smallNumbers(count, 1), expected = smallNumbers(count, 1);
  trial.describe(std::to_string(count) + " floats", 2.0 * x.bytes());
  std::partial_sum(&x[0], &x[count], &expected[0]);
  trial.expect(expected);

  auto xs = streamOf<float>(x, count), sums = brook::stream::create<float>(count);
  addBrook(trial, [&] { brook::inclusiveScan(xs, sums, add); }, sums);
  addCudaPeer(trial, Peer::Cub, scanCuda, x, Output{}, count);
  addBoostScan(trial, x);
  addCopy(trial);
  trial.measure();
}

const Workload workload("scan", run);

} // namespace
} // namespace bench
