#include "workload.h"

#include "spmv.h"

#include <numeric>

BENCH_NATIVE_PEERS(spmv, const int *start, const int *column, const float *value, const float *x,
                   float *r, int rows);

namespace bench {
namespace {

const char *const source = "#define FUNCTION\n#define GLOBAL global\n"
#include "row_product.h.inc"

#include "spmv.cl.inc"
    ;

void run(Trial &trial) {
  // Rows of 8 to 24 entries, scattered over a band 4096 wide.
  const int rows = trial.size(1 << 20, 1 << 22);
  const Array<int> start(rows + 1, [](size_t i) { return i ? 8 + randomBits(1, i) % 17 : 0; });
  std::partial_sum(&start[0], &start[rows + 1], &start[0]);
  const int entries = start[rows];
  const Array<int> column(entries,
                          [&](size_t i) { return (i / 16 + randomBits(2, i) % 4096) % rows; });
  const auto value = smallNumbers(entries, 3), x = smallNumbers(rows, 4);
  trial.describe(std::to_string(rows) + " rows of about 16", 8.0 * entries + 12.0 * rows);
  trial.expect(Array<float>(rows, [&](size_t row) {
    return std::inner_product(&value[start[row]], &value[start[row + 1]], &column[start[row]], 0.0,
                              std::plus(), [&](float entry, int i) { return entry * x[i]; });
  }));

  auto starts = streamOf<int>(start, rows + 1), columns = streamOf<int>(column, entries);
  auto values = streamOf<float>(value, entries), xs = streamOf<float>(x, rows);
  auto r = brook::stream::create<float>(rows);
  addBrook(trial, [&] { spmv(starts, columns, values, xs, r); }, r);
  addNativePeers(trial, spmvPeers, start, column, value, x, Output{}, rows);
  opencl::addPlainPeer(trial, source, "spmv", rows, start, column, value, x);
  trial.measure();
}

const Workload workload("spmv", run);

} // namespace
} // namespace bench
