// Each element folds a row of one operand with a column of another.
#include "workload.h"

#include "matmul.h"
#include "product.h"

#include <algorithm>

[[gnu::weak]] void floatProductCuda(const float *a, const float *b, float *r, Product product);
[[gnu::weak]] void doubleProductCuda(const double *a, const double *b, double *r, Product product);

namespace bench {
namespace {

using Kernel = std::function<void(int, brook::stream &, brook::stream &, brook::stream &)>;
/// The element of the result for one row and one column.
using Fold = double (*)(const float *row, const float *column, int depth);

double sumOfProducts(const float *row, const float *column, int depth) {
  double total = 0;
  for (int k = 0; k < depth; k++)
    total += row[k] * column[k];
  return total;
}

double leastSum(const float *row, const float *column, int depth) {
  float best = row[0] + column[0];
  for (int k = 1; k < depth; k++)
    best = std::min(best, row[k] + column[k]);
  return best;
}

double distance(const float *row, const float *column, int depth) {
  double total = 0;
  for (int k = 0; k < depth; k++)
    total += (row[k] - column[k]) * (row[k] - column[k]);
  return std::sqrt(total);
}

/// Without the extents that are 1: a vector has one dimension, and only a batch has three.
Extents extentsOf(int batch, int height, int width) {
  Extents extents{batch, height, width};
  std::erase(extents, 1);
  return extents;
}

/// The rows of a, or the columns of b. Each is a random pick among a few patterns, so that every
/// element of a large product can be checked against a small table.
struct Lines {
  static constexpr int patternCount = 128;
  Array<float> patterns;
  uint32_t seed;

  int patternOf(size_t line) const { return randomBits(seed, line) % patternCount; }
  const float *pattern(int number) const { return &patterns[number * patterns.extents[1]]; }

  template <class T> Array<T> operand(int batch, int count, bool asColumns) const {
    const int depth = patterns.extents[1];
    return {asColumns ? extentsOf(batch, depth, count) : extentsOf(batch, count, depth),
            [&](int i) {
              const int line = asColumns ? i / (depth * count) * count + i % count : i / depth;
              return pattern(patternOf(line))[asColumns ? i / count % depth : i % depth];
            }};
  }
};

template <class T> struct Operands {
  Array<T> a, b;
};

/// Sets what the trial expects, and adds Brook.
template <class T>
Operands<T> prepare(Trial &trial, const Product &p, const Kernel &kernel, Fold fold) {
  constexpr int patterns = Lines::patternCount;
  auto lines = [&](uint32_t seed) {
    // The least of many sums of small numbers would always be the same.
    const Extents extents{patterns, p.depth};
    return Lines{fold == leastSum ? randomFloats(extents, seed, 0, 1000)
                                  : smallNumbers(extents, seed),
                 seed + 2};
  };
  const Lines rows = lines(1), columns = lines(2);
  const Array<double> table(patterns * patterns, [&](int i) {
    return fold(rows.pattern(i / patterns), columns.pattern(i % patterns), p.depth);
  });
  const Array<T> expected(extentsOf(p.batch, p.rows, p.columns), [&](int i) {
    const int row = i / p.columns, column = row / p.rows * p.columns + i % p.columns;
    return table[rows.patternOf(row) * patterns + columns.patternOf(column)];
  });
  trial.expect(expected, {.absolute = fold == distance ? 1e-4 : 0});

  Operands<T> operands{rows.operand<T>(p.batch, p.rows, p.flipA),
                       columns.operand<T>(p.batch, p.columns, !p.flipB)};
  trial.describe(shape(operands.a.extents) + " by " + shape(operands.b.extents),
                 p.columns == 1 ? operands.a.bytes() : 0);
  auto r = newStream<T>(expected.extents);
  addBrook(
      trial,
      [=, a = streamOf(operands.a), b = streamOf(operands.b)]() mutable {
        kernel(p.depth, a, b, r);
      },
      r);
  return operands;
}

template <class T = float> void runProduct(Trial &trial, const Product &p, const Kernel &kernel) {
  const auto [a, b] = prepare<T>(trial, p, kernel, sumOfProducts);
  if constexpr (std::is_same_v<T, float>)
    addCudaPeer(trial, Peer::CuBlas, floatProductCuda, a, b, Output{}, p);
  else
    addCudaPeer(trial, Peer::CuBlas, doubleProductCuda, a, b, Output{}, p);
  python::addPeers(trial, {Peer::OpenBlas}, "product", {a, b, p.flipA, p.flipB});
  trial.measure();
}

void runMinPlus(Trial &trial) {
  const int side = trial.size(768, 2048);
  const auto [a, b] = prepare<float>(trial, {side, side, side}, min_plus, leastSum);
  python::addPeers(trial, {Peer::Xla, Peer::Numba}, "min_plus", {a, b});
  trial.measure();
}

// XLA is no peer here, because it takes too long to compile this.
void runDistances(Trial &trial) {
  const int points = trial.size(2000, 8000);
  const auto [a, b] =
      prepare<float>(trial, {points, points, 96, 1, false, true}, distances, distance);
  python::addPeers(trial, {Peer::Numba}, "distances", {a, b});
  trial.measure();
}

Product square(int side, bool flipA = false, bool flipB = false) {
  return {side, side, side, 1, flipA, flipB};
}

Product byVector(int side, bool flip) { return {side, 1, side, 1, flip}; }

const Workload workloads[] = {
    {"matmul", [](Trial &t) { runProduct(t, square(t.size(1024, 4096)), matmul); }},
    {"matmul-nt",
     [](Trial &t) { runProduct(t, square(t.size(1024, 4096), false, true), matmul_nt); }},
    {"matmul-tn", [](Trial &t) { runProduct(t, square(t.size(1024, 4096), true), matmul_tn); }},
    {"matmul-batched",
     [](Trial &t) {
       const int side = t.size(256, 512);
       runProduct(t, {side, side, side, t.size(32, 128)}, matmul_batched);
     }},
    {"matmul-odd", [](Trial &t) { runProduct(t, {1000, 3000, 517}, matmul); }},
    {"matmul-double",
     [](Trial &t) { runProduct<double>(t, square(t.size(1024, 2048)), matmul_double); }},
    {"matvec", [](Trial &t) { runProduct(t, byVector(t.size(4096, 8192), false), matvec); }},
    {"matvec-t", [](Trial &t) { runProduct(t, byVector(t.size(4096, 8192), true), matvec_t); }},
    {"min-plus", runMinPlus},
    {"distances", runDistances}};

} // namespace
} // namespace bench
