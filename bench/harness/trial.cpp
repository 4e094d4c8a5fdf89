#include "trial.h"

#include <cstring>
#include <new>

namespace bench {

std::shared_ptr<void> allocateOnHost(size_t bytes) {
  static constexpr std::align_val_t page{4096};
  return {operator new(bytes, page), [](void *memory) { operator delete(memory, page); }};
}

const char *nameOf(Peer peer) {
  switch (peer) {
  case Peer::Brook: return "Brook";
  case Peer::Unfused: return "unfused";
  case Peer::ByHand: return "fused by hand";
  case Peer::VendorMath: return "vendor math";
  case Peer::FastMath: return "fast math";
  case Peer::CuBlas: return "cuBLAS";
  case Peer::CuSparse: return "cuSPARSE";
  case Peer::Cub: return "CUB";
  case Peer::Thrust: return "Thrust";
  case Peer::Xla: return "XLA";
  case Peer::OpenBlas: return "OpenBLAS";
  case Peer::SciPy: return "SciPy";
  case Peer::Numba: return "Numba";
  case Peer::Copy: return "copy";
  case Peer::Cuda: return "CUDA";
  case Peer::Ispc: return "ISPC";
  case Peer::OpenMp: return "OpenMP";
  case Peer::OpenCl: return "plain OpenCL";
  case Peer::TunedOpenCl: return "tuned OpenCL";
  case Peer::BoostCompute: return "Boost.Compute";
  }
  return "";
}

std::string shape(const Extents &extents) {
  std::string text;
  for (const int extent : extents)
    text.append(text.empty() ? "" : "x").append(std::to_string(extent));
  return text;
}

Workload::Workload(const char *name, std::function<void(Trial &)> run)
    : name(name), run(std::move(run)) {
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

void Trial::add(Contender contender) {
  if (method.withPeers || contender.peer == Peer::Brook)
    contenders.push_back(std::move(contender));
}

std::map<Peer, double> Trial::sampleInTurn() const {
  // Short runs are batched to last this long, so that waking the device is not what is timed.
  const double shortestSample = onGpu ? 0.01 : 0.03;
  std::map<Peer, double> estimates;
  for (const Contender &contender : contenders) {
    if (contender.peer <= Peer::ByHand) // these run in Brook
      runUntilSettled(contender.work);
    else
      secondsPerRun(contender.work, 1); // builds kernels and touches memory
    estimates[contender.peer] = secondsPerRun(contender.work, 1);
  }

  std::map<Peer, std::vector<double>> samples;
  for (int repeat = 0; repeat < method.repeats; repeat++)
    for (const Contender &contender : contenders) {
      double &estimate = estimates[contender.peer];
      // An untimed run pays for taking the device and its caches over from the previous contender.
      if (estimate < 2 * shortestSample)
        secondsPerRun(contender.work, 1);
      estimate =
          secondsPerRun(contender.work, static_cast<int>(std::ceil(shortestSample / estimate)));
      samples[contender.peer].push_back(estimate);
    }

  std::map<Peer, double> medians;
  for (const auto &[peer, seconds] : samples)
    medians[peer] = median(seconds);
  return medians;
}

void Trial::measure() {
  if (method.coldSeconds > 0)
    result.coldStart = watchColdStart(contenders.front().work, method.coldSeconds);
  else
    result.seconds = sampleInTurn();

  const auto actual = allocateOnHost(outputBytes());
  auto fetchAndCompare = [&](const Contender &contender) {
    std::memset(actual.get(), 0xff, outputBytes());
    contender.fetch(actual.get());
    return compare(actual.get());
  };
  for (const Contender &contender : contenders) {
    const std::string fault = contender.check ? contender.check() : fetchAndCompare(contender);
    if (!fault.empty()) {
      result.seconds.erase(contender.peer);
      result.faults.push_back(nameOf(contender.peer) + (": " + fault));
    }
  }
  contenders.clear();
}

} // namespace bench
