// Steps of conjugate gradients for Poisson's equation, as the gallery takes them.
#include "workload.h"

#include "solver.h"

#include <numeric>

namespace bench {
namespace {

constexpr int steps = 20;

Array<float> solved(const Array<float> &b) {
  const int n = b.extents[0], count = n * n;
  std::vector<double> u(count), r(&b[0], &b[count]), p = r, applied(count);
  auto dot = [](const std::vector<double> &x, const std::vector<double> &y) {
    return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0);
  };
  double rr = dot(r, r);
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for
    for (int i = 0; i < count; i++)
      applied[i] = 4 * p[i] - (i % n > 0 ? p[i - 1] : 0) - (i % n < n - 1 ? p[i + 1] : 0) -
                   (i >= n ? p[i - n] : 0) - (i < count - n ? p[i + n] : 0);
    const double length = rr / dot(p, applied), before = rr;
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
      u[i] += length * p[i];
      r[i] -= length * applied[i];
    }
    rr = dot(r, r);
#pragma omp parallel for
    for (int i = 0; i < count; i++)
      p[i] = r[i] + rr / before * p[i];
  }
  return {b.extents, [&](size_t i) { return u[i]; }};
}

void runSolver(Trial &trial) {
  const int n = trial.size(4096, 4096);
  const auto b = randomFloats(Extents{n, n}, 1, -1, 1);
  trial.describe(std::to_string(steps) + " steps on " + shape(n, n));
  trial.expect(solved(b), {.absolute = 1e-3});

  auto bs = streamOf(b), u = newStream<float>(b.extents), r = newStream<float>(b.extents),
       p = newStream<float>(b.extents), applied = newStream<float>(b.extents);
  auto rr = newStream<float>({1, 1}), before = newStream<float>({1, 1}),
       pAp = newStream<float>({1, 1});
  auto calls = [&](auto after) {
    auto dot = [&](const brook::stream &x, const brook::stream &y, const brook::stream &result) {
      auto products = newStream<float>(b.extents);
      products_of(x, y, products), after();
      add_up(products, result), after();
    };
    restart(bs, u, r, p), after();
    dot(r, r, rr);
    for (int step = 0; step < steps; step++) {
      laplacian(n, p, applied), after();
      dot(p, applied, pAp);
      advance(rr, pAp, p, applied, u, r), after();
      streamSwap(rr, before);
      dot(r, r, rr);
      turn(rr, before, r, p), after();
    }
  };
  addWithAndWithoutFusion(trial, calls, u);
  trial.measure();
}

const Workload workload("conjugate-gradients", runSolver);

} // namespace
} // namespace bench
