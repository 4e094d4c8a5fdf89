// brcc's math functions beside the driver's, in the same Brook source.
#include "workload.h"

#include "fast_math.h"
#include "functions.h"
#include "own_math.h"
#include "vendor_math.h"

#include <array>
#include <tuple>

namespace bench {
namespace {

/// `calls` takes one kind's kernels.
template <class Calls, class Kinds>
void measureKinds(Trial &trial, const Calls &calls, const Kinds &kinds, const brook::stream &out) {
  addBrookPeer(trial, Peer::Brook, [&] { std::apply(calls, std::get<0>(kinds)); }, out);
  addBrookPeer(trial, Peer::VendorMath, [&] { std::apply(calls, std::get<1>(kinds)); }, out);
  addBrookPeer(trial, Peer::FastMath, [&] { std::apply(calls, std::get<2>(kinds)); }, out);
  trial.measure();
}

#define KINDS(name) std::tuple(std::tie(own_##name), std::tie(vendor_##name), std::tie(fast_##name))

/// The others must come near to what brcc's own math gives, which other workloads check.
template <class Start>
void expectOwn(Trial &trial, const Start &start, const brook::stream &out, Extents extents,
               double tolerance) {
  start();
  Array<float> own(std::move(extents), [](size_t) { return 0; });
  streamWrite(out, own.data());
  trial.expect(own, {.absolute = tolerance});
}

void runBlackScholes(Trial &trial) {
  const int count = trial.size(1 << 22, 1 << 26);
  auto price = streamOf(randomFloats(count, 1, 5, 30)),
       strike = streamOf(randomFloats(count, 2, 1, 100)),
       years = streamOf(randomFloats(count, 3, 0.25, 10));
  auto call = newStream<float>({count}), put = newStream<float>({count});
  trial.describe(std::to_string(count) + " options", 20.0 * count);
  const auto calls = [&](auto &kernel) { kernel(0.02f, 0.3f, price, strike, years, call, put); };
  expectOwn(trial, [&] { calls(own_black_scholes); }, put, {count}, 1e-3);
  measureKinds(trial, calls, KINDS(black_scholes), put);
}

template <class Kinds> void runBodies(Trial &trial, const Kinds &kinds) {
  const int count = trial.size(1 << 13, 1 << 16);
  auto bodies = streamOf<float4>(randomFloats(4 * count, 1, 0, 1), count);
  auto pull = newStream<float3>({count});
  trial.describe(std::to_string(count) + " bodies");
  const auto calls = [&](auto &kernel) { kernel(0.01f, count, bodies, bodies, pull); };
  expectOwn(trial, [&] { calls(own_nbody); }, pull, {3 * count}, 1e-4 * count);
  measureKinds(trial, calls, kinds, pull);
}

void runSoftmax(Trial &trial) {
  const int side = trial.size(4096, 8192);
  const Extents extents{side, side};
  auto x = streamOf(randomFloats(extents, 1, -8, 0)), r = newStream<float>(extents);
  trial.describe(shape(extents) + " floats, 4 calls", 8.0 * side * side);
  const auto calls = [&](auto &greatestOf, auto &powersOf, auto &totalOf, auto &sharesOf) {
    auto greatest = newStream<float>({side, 1}), total = newStream<float>({side, 1});
    auto powers = newStream<float>(extents);
    greatestOf(x, greatest);
    powersOf(x, greatest, powers);
    totalOf(powers, total);
    sharesOf(powers, total, r);
  };
  const std::tuple kinds(std::tie(own_greatest, own_powers, own_total, own_shares),
                         std::tie(vendor_greatest, vendor_powers, vendor_total, vendor_shares),
                         std::tie(fast_greatest, fast_powers, fast_total, fast_shares));
  expectOwn(trial, [&] { std::apply(calls, std::get<0>(kinds)); }, r, extents, 1e-4 / side);
  measureKinds(trial, calls, kinds, r);
}

struct Timed {
  double (*exact)(double x, double y);
  double first, step;
};

double rsqrt(double x) { return 1 / std::sqrt(x); }

using Calls = std::function<void(int, const brook::stream &, const brook::stream &)>;

template <class T>
void runFunction(Trial &trial, const Timed &function,
                 const std::array<std::tuple<Calls>, 3> &kinds) {
  constexpr int turns = 63, period = 64;
  const int count = trial.size(1 << 15, 1 << 24);
  const Array<double> sums(period, [&](int i) {
    const double start = static_cast<double>(i) / period;
    double sum = 0;
    for (int turn = 0; turn < turns; turn++)
      sum += function.exact(function.first + (start + turn) * function.step, 1.25 + start);
    return sum;
  });
  trial.describe(std::to_string(static_cast<long>(count) * turns) + " calls");
  trial.expect(Array<T>(count, [&](int i) { return sums[i % period]; }), {.absolute = 0.01});
  auto starts =
      streamOf(Array<T>(count, [](int i) { return static_cast<T>(i % period) / period; }));
  auto r = newStream<T>({count});
  measureKinds(trial, [&](auto &kernel) { kernel(turns, starts, r); }, kinds, r);
}

const Workload programs[] = {
    {"math-black-scholes", runBlackScholes},
    {"math-nbody", [](Trial &trial) { runBodies(trial, KINDS(nbody)); }},
    {"math-nbody-rsqrt", [](Trial &trial) { runBodies(trial, KINDS(nbody_rsqrt)); }},
    {"math-softmax", runSoftmax}};

#define TIMED(T, name, call, first, step)                                                          \
  {#T "-" #name, [](Trial &trial) {                                                                \
     runFunction<T>(                                                                               \
         trial, {[](double x, [[maybe_unused]] double y) { return call; }, first, step},           \
         {Calls(own_##T##_##name), Calls(vendor_##T##_##name), Calls(fast_##T##_##name)});         \
   }},
#define OF_FLOATS(...) TIMED(float, __VA_ARGS__)
#define OF_DOUBLES(...) TIMED(double, __VA_ARGS__)
const Workload functions[] = {BENCH_FUNCTIONS(OF_FLOATS) BENCH_FUNCTIONS(OF_DOUBLES)};

} // namespace
} // namespace bench
