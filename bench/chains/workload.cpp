// Several small kernels in a row, with temporary streams between them. Each peer is one call, or
// the same calls without fusion.
#include "workload.h"

#include "chains.h"

#include <algorithm>
#include <numeric>

[[gnu::weak]] void dotCuda(const float *a, const float *b, float *total, int count);

namespace bench {
namespace {

Extents extentsFor(const Trial &trial) { return Extents(2, trial.size(4096, 8192)); }

void runDot(Trial &trial) {
  const Extents extents = extentsFor(trial);
  const auto a = smallNumbers(extents, 1), b = smallNumbers(extents, 2);
  const int count = a.size();
  trial.describe(shape(extents) + " floats, 2 calls", 2.0 * a.bytes());
  trial.expect(
      Array<float>(1, [&](size_t) { return std::inner_product(&a[0], &a[count], &b[0], 0.0); }));

  auto as = streamOf(a), bs = streamOf(b), total = newStream<float>({1});
  auto start = [&] {
    auto products = newStream<float>(extents);
    times(as, bs, products);
    total_of(products, total);
  };
  addBrook(trial, start, total);
  addCudaPeer(trial, Peer::CuBlas, dotCuda, a, b, Output{}, count);
  python::addPeers(trial, {Peer::Xla, Peer::OpenBlas}, "dot", {a, b});
  trial.measure();
}

void runChain(Trial &trial) {
  const Extents extents = extentsFor(trial);
  const auto a = randomFloats(extents, 1, 0, 1), b = randomFloats(extents, 2, 0, 1);
  trial.describe(shape(extents) + " floats, 5 calls", 3.0 * a.bytes());
  trial.expect(Array<float>(extents, [&](size_t i) { return std::hypot(a[i], b[i]) / 2; }),
               {.absolute = 1e-6});

  auto as = streamOf(a), bs = streamOf(b), r = newStream<float>(extents);
  auto start = [&] {
    auto s = newStream<float>(extents), t = newStream<float>(extents);
    times(as, as, s);
    times(bs, bs, t);
    added(s, t, s);
    root(s, s);
    scaled(0.5f, s, r);
  };
  addBrook(trial, start, r);
  python::addPeers(trial, {Peer::Xla, Peer::Numba}, "chain", {a, b});
  trial.measure();
}

void runSoftmax(Trial &trial) {
  const Extents extents = extentsFor(trial);
  const int side = extents[0];
  const auto a = randomFloats(extents, 1, 0, 1);
  trial.describe(shape(extents) + " floats, 5 calls", 2.0 * a.bytes());
  const Array<double> totals(side, [&](int row) {
    return std::accumulate(&a[row * side], &a[(row + 1) * side], 0.0,
                           [](double total, float x) { return total + std::exp(x); });
  });
  trial.expect(Array<float>(extents, [&](int i) { return std::exp(a[i]) / totals[i / side]; }),
               {.absolute = 2e-5 / side});

  auto as = streamOf(a), r = newStream<float>(extents);
  auto start = [&] {
    auto greatest = newStream<float>({side, 1}), total = newStream<float>({side, 1});
    auto powers = newStream<float>(extents);
    greatest_of(as, greatest);
    subtracted(as, greatest, powers);
    exponential(powers, powers);
    total_of(powers, total);
    divided(powers, total, r);
  };
  addBrook(trial, start, r);
  python::addPeers(trial, {Peer::Xla, Peer::Numba}, "softmax", {a});
  trial.measure();
}

void runLayerNorm(Trial &trial) {
  constexpr int width = 768;
  const Extents extents{trial.size(20000, 80000), width}, ofRows{extents[0], 1};
  const auto a = randomFloats(extents, 1, -1, 1), gains = randomFloats(Extents{1, width}, 2, 0, 1);
  trial.describe(shape(extents) + " floats, 7 calls", 2.0 * a.bytes());
  auto meanOfRow = [&](int row, auto term) {
    return std::transform_reduce(&a[row * width], &a[(row + 1) * width], 0.0, std::plus(), term) /
           width;
  };
  const Array<double> means(extents[0], [&](int row) { return meanOfRow(row, std::identity()); }),
      variances(extents[0], [&](int row) {
        return meanOfRow(row, [&](float x) { return (x - means[row]) * (x - means[row]); });
      });
  trial.expect(Array<float>(extents,
                            [&](int i) {
                              return (a[i] - means[i / width]) /
                                     std::sqrt(variances[i / width] + 1e-5) * gains[i % width];
                            }),
               {.absolute = 1e-5});

  auto as = streamOf(a), gainsOfColumns = streamOf(gains), r = newStream<float>(extents);
  auto calls = [&](auto after) {
    auto total = newStream<float>(ofRows), centred = newStream<float>(extents),
         squares = newStream<float>(extents);
    total_of(as, total), after();
    deviation(width, total, as, centred), after();
    times(centred, centred, squares), after();
    total_of(squares, total), after();
    inverse_spread(width, total, total), after();
    times(centred, total, centred), after();
    times(centred, gainsOfColumns, r), after();
  };
  addWithAndWithoutFusion(trial, calls, r);
  trial.measure();
}

void runDenseLayer(Trial &trial) {
  constexpr int depth = 64;
  const int side = trial.size(2048, 8192);
  const auto x = smallNumbers(Extents{side, depth}, 1),
             weights = smallNumbers(Extents{depth, side}, 2),
             biases = smallNumbers(Extents{1, side}, 3);
  trial.describe(shape(x.extents) + " by " + shape(weights.extents) + ", 3 calls");
  trial.expect(Array<float>(Extents{side, side}, [&](int i) {
    float total = 0;
    for (int k = 0; k < depth; k++)
      total += x[i / side * depth + k] * weights[k * side + i % side];
    return std::max(total + biases[i % side], 0.0f);
  }));

  auto xs = streamOf(x), ws = streamOf(weights), bs = streamOf(biases),
       r = newStream<float>({side, side});
  auto calls = [&](auto after) {
    layer(depth, xs, ws, r), after();
    added(r, bs, r), after();
    rectified(r, r), after();
  };
  addWithAndWithoutFusion(trial, calls, r);
  trial.measure();
}

void runScanOfSquares(Trial &trial) {
  const int count = trial.size(1 << 24, 1 << 26);
  const Array<float> a(count, [](size_t i) { return i % 256 == 0 ? -2 : 0; });
  trial.describe(std::to_string(count) + " floats, 2 calls", 2.0 * a.bytes());
  trial.expect(
      Array<float>(count, [](size_t i) { return static_cast<float>(4 * (1 + (i >> 8))); }));

  auto as = streamOf(a), r = newStream<float>({count});
  auto calls = [&](auto after) {
    times(as, as, r), after();
    brook::inclusiveScan(r, r, total_of), after();
  };
  addWithAndWithoutFusion(trial, calls, r);
  trial.measure();
}

void runSelection(Trial &trial) {
  const int count = trial.size(1 << 24, 1 << 26);
  const Array<float> a(count, [](size_t i) { return i % 4 == 1 ? i % 1000 : 0; });
  trial.describe(std::to_string(count) + " floats, 2 calls");
  trial.expect(Array<float>(count / 4, [](size_t i) { return (4 * i + 1) % 1000; }));

  auto as = streamOf(a), r = newStream<float>({count / 4});
  auto calls = [&](auto after) {
    auto flags = newStream<int>({count});
    exceeds(0.5f, as, flags), after();
    brook::compact(as, flags, r);
  };
  addWithAndWithoutFusion(trial, calls, r);
  trial.measure();
}

const Workload workloads[] = {{"dot", runDot},
                              {"chain", runChain},
                              {"softmax", runSoftmax},
                              {"layer-norm", runLayerNorm},
                              {"dense-layer", runDenseLayer},
                              {"scan-of-squares", runScanOfSquares},
                              {"selection", runSelection}};

} // namespace
} // namespace bench
