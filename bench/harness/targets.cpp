#include "targets.h"

#include <algorithm>

namespace bench {
namespace {

std::vector<Target> targets(bool onGpu) {
  using enum Peer;
  const Target launches{{"launches"}, {OpenCl}, 0.85};
  std::vector<std::string> kernels{"black-scholes", "mandelbrot", "blur", "nbody",
                                   "matmul",        "spmv",       "md5",  "bitonic"};
  if (onGpu)
    return {{{"triad"}, {Copy}, 0.95},
            {{"sum"}, {Copy}, 0.85},
            {{"row-sums", "column-sums", "stencil"}, {Copy}, 0.8},
            {{"sum"}, {Cuda}, 0.97},
            {{"argmax"}, {Cuda}, 0.85},
            {kernels, {Cuda}, 0.8, 1},
            {{"scan", "histogram"}, {Cuda}, 0.8},
            {{"sort", "sort-pairs"}, {Cuda}, 0.5},
            {{"upload", "download"}, {Cuda}, 2},
            launches};

  kernels.insert(kernels.end(), {"triad", "sum", "argmax", "row-sums", "column-sums", "stencil"});
  return {{kernels, {OpenCl}, 0.95, 4},
          {kernels, {Ispc, OpenMp}, 0.6, 1},
          {{"triad", "sum"}, {TunedOpenCl}, 0.9},
          {{"scan", "histogram", "sort", "sort-pairs"}, {BoostCompute}, 2},
          launches};
}

} // namespace

std::string Score::rivalName() const {
  std::string name = target.rivals.size() > 1 ? "the faster of " : "";
  for (Peer rival : target.rivals)
    name.append(rival == target.rivals.front() ? "" : " and ").append(nameOf(rival));
  return name;
}

double Score::geometricMean() const {
  double logarithms = 0;
  for (const Ratio &each : ratios)
    logarithms += std::log(each.value);
  return std::exp(logarithms / ratios.size());
}

std::optional<double> ratio(const Result &result, const std::vector<Peer> &rivals) {
  std::optional<double> fastest;
  for (const auto &[peer, seconds] : result.seconds)
    if (std::ranges::count(rivals, peer))
      fastest = std::min(seconds, fastest.value_or(seconds));
  if (!fastest || !result.seconds.contains(Peer::Brook))
    return std::nullopt;
  return *fastest / result.seconds.at(Peer::Brook);
}

std::vector<Score> score(const std::vector<Result> &results, bool onGpu) {
  std::vector<Score> scores;
  for (const Target &target : targets(onGpu)) {
    std::vector<Ratio> ratios;
    for (const Result &result : results)
      if (const auto value = ratio(result, target.rivals);
          value && std::ranges::count(target.workloads, result.workload))
        ratios.push_back({result.workload, *value});
    if (!ratios.empty())
      scores.push_back({target, ratios});
  }
  return scores;
}

} // namespace bench
