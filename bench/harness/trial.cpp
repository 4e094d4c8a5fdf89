#include "trial.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <new>

namespace bench {
namespace {

/// Short runs are batched to last this long, so that waking the device is not what is timed.
constexpr double shortestSample = 0.03;

double secondsPerRun(const Contender &contender, int runs) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < runs; i++)
    contender.start();
  contender.finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

double sample(const Contender &contender, double estimate) {
  // An untimed run pays for taking the device and its caches over from the previous contender.
  if (estimate < 2 * shortestSample)
    secondsPerRun(contender, 1);
  return secondsPerRun(contender, static_cast<int>(std::ceil(shortestSample / estimate)));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

} // namespace

std::shared_ptr<void> allocateOnHost(size_t bytes) {
  static constexpr std::align_val_t page{4096};
  return {operator new(bytes, page), [](void *memory) { operator delete(memory, page); }};
}

const char *nameOf(Peer peer) {
  switch (peer) {
  case Peer::Brook: return "Brook";
  case Peer::Copy: return "device copy";
  case Peer::Cuda: return "CUDA";
  case Peer::Ispc: return "ISPC";
  case Peer::OpenMp: return "OpenMP";
  case Peer::OpenCl: return "plain OpenCL";
  case Peer::TunedOpenCl: return "tuned OpenCL";
  case Peer::BoostCompute: return "Boost.Compute";
  }
  return "";
}

Workload::Workload(const char *name, void (*run)(Trial &)) : name(name), run(run) {
  all().push_back(this);
}

std::vector<const Workload *> &Workload::all() {
  static std::vector<const Workload *> workloads;
  return workloads;
}

void Trial::describe(std::string size, double bytes) {
  result.size = std::move(size);
  result.bytes = bytes;
}

void Trial::measure() {
  std::map<Peer, double> estimates;
  for (const Contender &contender : contenders) {
    secondsPerRun(contender, 1); // builds kernels and touches memory
    estimates[contender.peer] = secondsPerRun(contender, 1);
  }

  std::map<Peer, std::vector<double>> samples;
  for (int repeat = 0; repeat < repeats; repeat++)
    for (const Contender &contender : contenders)
      samples[contender.peer].push_back(sample(contender, estimates[contender.peer]));

  const auto output = allocateOnHost(expectedBytes);
  auto fetchAndCompare = [&](const Contender &contender) {
    std::memset(output.get(), 0xff, expectedBytes);
    contender.fetch(output.get());
    return compare(output.get());
  };
  for (const Contender &contender : contenders) {
    const std::string fault = contender.check ? contender.check() : fetchAndCompare(contender);
    if (fault.empty())
      result.seconds[contender.peer] = median(samples[contender.peer]);
    else
      result.faults.push_back(nameOf(contender.peer) + (": " + fault));
  }
  contenders.clear();
}

} // namespace bench
