// Sparse rows of 16 entries on average, scattered over a band about 4096 wide.
#include "workload.h"

#include "spmv.h"

#include <numeric>

[[gnu::weak]] std::function<void()> spmvCuda(int *start, int *column, float *value, float *x,
                                             float *r, int rows, int entries);

namespace bench {
namespace {

int evenLength(uint32_t bits) { return 8 + bits % 17; }

/// Pareto's distribution with the exponent 1.5, cut off at 16384.
int powerLawLength(uint32_t bits) {
  return std::min(5.6 * std::pow(0x1p-32 * (bits + 1.0), -1 / 1.5), 16384.0);
}

void run(Trial &trial, int (*length)(uint32_t bits), const char *lengths) {
  const int rows = trial.size(1 << 20, 1 << 22);
  const Array<int> start(rows + 1, [=](size_t i) { return i ? length(randomBits(1, i)) : 0; });
  std::partial_sum(&start[0], &start[rows + 1], &start[0]);
  const int entries = start[rows];
  const Array<int> column(entries,
                          [&](size_t i) { return (i / 16 + randomBits(2, i) % 4096) % rows; });
  const auto value = smallNumbers(entries, 3), x = smallNumbers(rows, 4);
  trial.describe(std::to_string(rows) + " rows of " + lengths, 8.0 * entries + 12.0 * rows);
  trial.expect(Array<float>(rows, [&](size_t row) {
    return std::inner_product(&value[start[row]], &value[start[row + 1]], &column[start[row]], 0.0,
                              std::plus(), [&](float entry, int i) { return entry * x[i]; });
  }));

  auto starts = streamOf(start), columns = streamOf(column), values = streamOf(value);
  auto xs = streamOf(x), r = newStream<float>({rows});
  addBrook(
      trial,
      [&] {
        length == evenLength ? spmv(starts, columns, values, xs, r)
                             : spmv_uneven(starts, columns, values, xs, r);
      },
      r);
  addCudaPeer(trial, Peer::CuSparse, spmvCuda, start, column, value, x, Output{}, rows, entries);
  python::addPeers(trial, {Peer::SciPy, Peer::Numba}, "spmv", {start, column, value, x});
  trial.measure();
}

const Workload even("spmv", [](Trial &t) { run(t, evenLength, "8 to 24"); });
const Workload uneven("spmv-power-law", [](Trial &t) { run(t, powerLawLength, "5 to 16384"); });

} // namespace
} // namespace bench
