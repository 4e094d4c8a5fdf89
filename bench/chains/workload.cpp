// Several small kernels in a row, with temporary streams between them. Each peer is one call.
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

const Workload workloads[] = {{"dot", runDot}, {"chain", runChain}, {"softmax", runSoftmax}};

} // namespace
} // namespace bench
