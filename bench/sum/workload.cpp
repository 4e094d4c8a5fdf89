// One reduction, into a single value, along rows, down columns, and over blocks of other shapes.
#include "workload.h"

#include "sum.h"

#include <numeric>

BENCH_NATIVE_PEERS(sum, const float *x, float *total, int count);
BENCH_NATIVE_PEERS(rowSums, const float *x, float *totals, int side);
BENCH_NATIVE_PEERS(columnSums, const float *x, float *totals, int side);

namespace bench {
namespace {

const char *const source =
#include "sum.cl.inc"
    ;

void addTunedPeer(Trial &trial, const opencl::Buffer &x, int count) {
  using opencl::Range;
  const opencl::Program program = opencl::build(source);
  const int parts = trial.onGpu ? opencl::device().units * 8 : 256;
  const int group = trial.onGpu ? 256 : 1;
  const char *name = trial.onGpu ? "sumStrided" : "sumChunks";
  const auto partial = opencl::allocate(parts * sizeof(float)), total = opencl::allocate(4);
  opencl::addPeer(trial, Peer::TunedOpenCl,
                  {{program, name, Range::groups(parts, group), x, count, partial},
                   {program, name, Range::groups(1, group), partial, parts, total}},
                  total);
}

void runWhole(Trial &trial) {
  const int count = trial.size(1 << 25, 1 << 28);
  const auto x = smallNumbers(count, 1);
  trial.describe(std::to_string(count) + " floats", x.bytes());
  trial.expect(Array<float>(1, [&](size_t) { return std::reduce(&x[0], &x[count], 0.0); }));

  auto xs = streamOf<float>(x, count), total = brook::stream::create<float>(1);
  addBrook(trial, [&] { sum(xs, total); }, total);
  addNativePeers(trial, sumPeers.from(Peer::Cub), x, Output{}, count);
  const opencl::Buffer buffer = opencl::upload(x);
  opencl::addTreeReduction(trial, source, buffer, count);
  addTunedPeer(trial, buffer, count);
  addCopy(trial);
  trial.measure();
}

template <bool rows> void runLines(Trial &trial) {
  const int side = trial.size(4096, 16384);
  const auto x = smallNumbers(side * side, 1);
  trial.describe(shape(side, side) + " floats", x.bytes());
  const Array<float> expected(side, [](size_t) { return 0; });
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++)
      expected[rows ? row : column] += x[row * side + column];
  trial.expect(expected);

  auto xs = streamOf<float>(x, side, side);
  auto totals = brook::stream::create<float>(rows ? side : 1, rows ? 1 : side);
  addBrook(trial, [&] { sum(xs, totals); }, totals);
  addNativePeers(trial, rows ? rowSumsPeers : columnSumsPeers, x, Output{}, side);
  opencl::addPlainPeer(trial, source, rows ? "rowSums" : "columnSums", side, x, side);
  addCopy(trial);
  trial.measure();
}

void runBlocks(Trial &trial, int blockHeight, int blockWidth) {
  const int rows = trial.size(4096, 8192) / blockHeight,
            columns = trial.size(4096, 16384) / blockWidth;
  const int width = columns * blockWidth;
  const auto x = smallNumbers(Extents{rows * blockHeight, width}, 1);
  const Array<float> expected(Extents{rows, columns}, [&](int i) {
    const float *corner = &x[i / columns * blockHeight * width + i % columns * blockWidth];
    float total = 0;
    for (int y = 0; y < blockHeight; y++)
      total = std::accumulate(corner + y * width, corner + y * width + blockWidth, total);
    return total;
  });
  trial.describe(shape(x.extents) + " floats", x.bytes() + expected.bytes());
  trial.expect(expected);

  auto xs = streamOf(x), totals = newStream<float>(expected.extents);
  addBrook(trial, [&] { sum(xs, totals); }, totals);
  addCopy(trial);
  trial.measure();
}

const Workload whole("sum", runWhole);
const Workload rows("row-sums", runLines<true>);
const Workload columns("column-sums", runLines<false>);
const Workload blocks[] = {{"sums-1x2", [](Trial &t) { runBlocks(t, 1, 2); }},
                           {"sums-1x16", [](Trial &t) { runBlocks(t, 1, 16); }},
                           {"sums-1x100", [](Trial &t) { runBlocks(t, 1, 100); }},
                           {"sums-8x1", [](Trial &t) { runBlocks(t, 8, 1); }},
                           {"sums-2x2", [](Trial &t) { runBlocks(t, 2, 2); }},
                           {"sums-3x3", [](Trial &t) { runBlocks(t, 3, 3); }},
                           {"sums-16x16", [](Trial &t) { runBlocks(t, 16, 16); }}};

} // namespace
} // namespace bench
