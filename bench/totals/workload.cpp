// The library's sum, minimum, maximum and argmax, which Thrust has only with a result on the host,
// and fill.
#include "workload.h"

#include <algorithm>
#include <cstring>
#include <numeric>

template <class T, class Total>
[[gnu::weak]] void librarySumCub(const T *x, Total *total, int count);
[[gnu::weak]] void minimumCub(const float *x, float *least, int count);
[[gnu::weak]] void maximumCub(const double *x, double *largest, int count);
[[gnu::weak]] void fillThrust(float *x, float value, int count);
[[gnu::weak]] int argmaxCub(const float *x, void *room, int count);
[[gnu::weak]] int argmaxThrust(const float *x, void *room, int count);
[[gnu::weak]] float hostSumCub(const float *x, void *room, int count);
[[gnu::weak]] float hostSumThrust(const float *x, void *room, int count);

namespace bench {
namespace {

template <class T> Array<T> single(T value) {
  return {1, [=](size_t) { return value; }};
}

template <class T, class Total, class Call>
void runOnDevice(Trial &trial, const Array<T> &x, const char *noun, Total expected, Call call,
                 void (*peer)(const T *, Total *, int)) {
  trial.describe(std::to_string(x.size()) + noun, x.bytes());
  trial.expect(single(expected));
  const auto xs = streamOf(x), result = brook::stream::create<Total>(1);
  addBrook(trial, [&] { call(xs, result); }, result);
  addCudaPeer(trial, Peer::Cub, peer, x, Output{}, x.size());
  trial.measure();
}

template <class Result> using HostPeer = Result (*)(const float *, void *, int);

template <class Result, class Call>
void runToHost(Trial &trial, const Array<float> &x, Result expected, Call call,
               HostPeer<Result> cub, HostPeer<Result> thrust) {
  trial.describe(std::to_string(x.size()) + " floats", x.bytes());
  trial.expect(single(expected));
  const auto add = [&](Peer peer, auto run) {
    trial.add({peer, {run, [] {}}, [=](void *to) { *static_cast<Result *>(to) = run(); }});
  };
  const auto xs = streamOf(x);
  add(Peer::Brook, [&] { return static_cast<Result>(call(xs)); });
  std::optional<NativeArguments> placed;
  if (trial.onGpu && trial.method.withPeers && cub) {
    const auto *data = static_cast<float *>(placed.emplace(*gpuMemory(), 16).place(x));
    add(Peer::Cub, [&, data] { return cub(data, placed->place(Output{}), x.size()); });
    add(Peer::Thrust, [&, data] { return thrust(data, nullptr, x.size()); });
  }
  trial.measure();
}

float sumOf(const Array<float> &x) { return std::accumulate(&x[0], &x[x.size()], 0.0); }
const auto sumInto = [](const auto &x, const auto &total) { brook::sum(x, total); };

/// The GPU's sizes are 2^28 elements, shifted right by `shift`.
template <int shift> int countFor(const Trial &trial) {
  return trial.size(1 << 25, 1 << 28) >> shift;
}

template <int shift> void runSum(Trial &trial) {
  const auto x = smallNumbers(countFor<shift>(trial), 1);
  runOnDevice(trial, x, " floats", sumOf(x), sumInto, librarySumCub<float, float>);
}

void runBytes(Trial &trial) {
  const auto x = randomIntegers<unsigned char>(countFor<0>(trial), 1);
  runOnDevice(trial, x, " bytes", std::accumulate(&x[0], &x[x.size()], 0UL), sumInto,
              librarySumCub<unsigned char, unsigned long>);
}

void runMinimum(Trial &trial) {
  const auto x = randomFloats(countFor<0>(trial), 1, -1, 1);
  runOnDevice(
      trial, x, " floats", *std::min_element(&x[0], &x[x.size()]),
      [](const auto &from, const auto &to) { brook::minimum(from, to); }, minimumCub);
}

void runMaximum(Trial &trial) {
  const Array<double> x(countFor<1>(trial), [](size_t i) { return randomBits(1, i) / 3.0; });
  runOnDevice(
      trial, x, " doubles", *std::max_element(&x[0], &x[x.size()]),
      [](const auto &from, const auto &to) { brook::maximum(from, to); }, maximumCub);
}

template <int shift> void runSumToHost(Trial &trial) {
  const auto x = smallNumbers(countFor<shift>(trial), 1);
  runToHost(
      trial, x, sumOf(x), [](const auto &from) { return brook::sum<float>(from); }, hostSumCub,
      hostSumThrust);
}

template <int shift> void runArgmax(Trial &trial) {
  // The largest value occurs many times.
  const Array<float> x(countFor<shift>(trial), [](size_t i) { return randomBits(1, i) % 100000; });
  runToHost<int>(
      trial, x, std::max_element(&x[0], &x[x.size()]) - &x[0],
      [](const auto &from) { return brook::argmax(from); }, argmaxCub, argmaxThrust);
}

template <int shift> void runFill(Trial &trial) {
  const int count = countFor<shift>(trial);
  static constexpr float value = 1.5;
  trial.describe(std::to_string(count) + " floats", 4.0 * count);
  trial.expect(Array<float>(count, [](size_t) { return value; }));
  const auto x = brook::stream::create<float>(count);
  addBrook(trial, [&] { x.fill(value); }, x);
  addCudaPeer(trial, Peer::Thrust, fillThrust, Output{}, value, count);
  trial.measure();
}

const Workload workloads[] = {{"total-sum", runSum<0>},
                              {"total-sum-medium", runSum<4>},
                              {"total-sum-bytes", runBytes},
                              {"total-minimum", runMinimum},
                              {"total-maximum", runMaximum},
                              {"total-to-host", runSumToHost<0>},
                              {"total-to-host-medium", runSumToHost<4>},
                              {"total-to-host-small", runSumToHost<8>},
                              {"total-argmax", runArgmax<0>},
                              {"total-argmax-medium", runArgmax<4>},
                              {"total-argmax-small", runArgmax<8>},
                              {"fill", runFill<0>},
                              {"fill-medium", runFill<4>}};

} // namespace
} // namespace bench
