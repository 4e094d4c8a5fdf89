#include "targets.h"

#include <algorithm>
#include <fnmatch.h>

namespace bench {
namespace {

using Names = std::vector<std::string>;

std::vector<Target> targets(bool onGpu) {
  using enum Peer;
  const Names otherProducts{"matmul-nt", "matmul-tn", "matmul-batched", "matmul-odd"};
  const Names byVectors{"matvec", "matvec-t"};
  const Names likeCopies{"transpose", "transpose-odd", "permute",    "row-sums", "column-sums",
                         "sums-1x2",  "sums-1x16",     "sums-1x100", "sums-8x1", "sums-2x2",
                         "sums-3x3",  "sums-16x16",    "sum"};
  const Names convolutions{"convolve", "convolve-radius"};
  const Names histograms{"histogram", "histogram-skewed"};
  const Target launches{{"launches"}, {OpenCl}, 0.85};
  const Target filters{{"edges", "sharpen"}, {ByHand}, 0.85};
  const Target math{{"math-*"}, {VendorMath}, onGpu ? 0.9 : 1};
  Names kernels{"black-scholes", "mandelbrot", "blur", "nbody", "md5", "bitonic"};
  if (onGpu)
    return {{{"matmul"}, {CuBlas}, 0.9},
            {otherProducts, {CuBlas}, 0.75},
            {byVectors, {CuBlas}, 1},
            {likeCopies, {Copy}, 0.85},
            {{"triad"}, {Copy}, 0.95},
            {{"stencil"}, {Copy}, 0.8},
            {convolutions, {Xla}, 4},
            {{"spmv"}, {CuSparse}, 0.9},
            {{"spmv-power-law"}, {CuSparse}, 0.6},
            {histograms, {Cub}, 0.8},
            {{"scan"}, {Cub}, 0.95},
            {{"sort", "sort-pairs"}, {Cub}, 0.9},
            {{"sum"}, {Cub}, 0.97},
            {{"argmax"}, {Cub}, 0.85},
            {{"total-*", "reduce-by-key-*", "scan-by-key-*", "lower-bound*", "fill*"},
             {Cub, Thrust},
             0.7},
            {kernels, {Cuda}, 0.8, 1},
            {{"dot"}, {CuBlas}, 0.95},
            {{"chain", "softmax", "small-steps"}, {Xla}, 1},
            {{"steps"}, {Unfused}, 1.8},
            filters,
            {{"conjugate-gradients"}, {Unfused}, 1.3},
            {{"upload", "download"}, {Cuda}, 2},
            launches,
            math};

  kernels.insert(kernels.end(), {"triad", "sum", "argmax", "row-sums", "column-sums", "stencil"});
  return {{{"matmul"}, {OpenBlas}, 0.8},
          {otherProducts, {OpenBlas}, 0.7},
          {byVectors, {OpenBlas}, 0.9},
          {likeCopies, {Copy}, 0.6},
          {convolutions, {Numba}, 1},
          {histograms, {Numba}, 1},
          {{"spmv", "spmv-power-law"}, {SciPy}, 1},
          {kernels, {Ispc, OpenMp}, 0.6, 1},
          {kernels, {OpenCl}, 0.95, 4},
          {{"triad", "sum"}, {TunedOpenCl}, 0.9},
          {{"scan", "sort", "sort-pairs"}, {BoostCompute}, 2},
          {{"dot"}, {OpenBlas}, 0.9},
          {{"chain", "softmax"}, {Numba}, 0.9},
          {{"small-steps"}, {Unfused}, 1},
          {{"steps"}, {Unfused}, 1.3},
          filters,
          {{"conjugate-gradients"}, {Unfused}, 1.2},
          launches,
          math};
}

} // namespace

bool Target::covers(const std::string &workload) const {
  return std::ranges::any_of(workloads, [&](const std::string &pattern) {
    return fnmatch(pattern.c_str(), workload.c_str(), 0) == 0;
  });
}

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
      if (const auto value = ratio(result, target.rivals); value && target.covers(result.workload))
        ratios.push_back({result.workload, *value});
    if (!ratios.empty())
      scores.push_back({target, ratios});
  }
  return scores;
}

} // namespace bench
