// A trial is one workload at one size: Brook and its peers, timed in turn and then checked.
#pragma once

#include "array.h"
#include "timing.h"

#include <cmath>
#include <map>
#include <optional>
#include <string>

namespace bench {

enum class Peer {
  Brook,
  Unfused,
  ByHand,
  VendorMath,
  FastMath,
  CuBlas,
  CuSparse,
  Cub,
  Thrust,
  Xla,
  OpenBlas,
  SciPy,
  Numba,
  Cuda,
  Ispc,
  OpenMp,
  Copy,
  OpenCl,
  TunedOpenCl,
  BoostCompute
};
const char *nameOf(Peer peer);

struct Result {
  std::string workload;
  std::string size;
  double bytes = 0; ///< the least traffic of one run, where memory sets the pace
  std::map<Peer, double> seconds;
  std::optional<ColdStart> coldStart;
  std::map<Peer, std::string> missing; ///< with the reason
  std::vector<std::string> faults;
};

struct Method {
  int repeats = 7;
  bool withPeers = true;
  double coldSeconds = 0; ///< if not zero, Brook's first runs are watched instead of sampled
};

struct Tolerance {
  double absolute = 0;
  double outliers = 0; ///< the share of values that may be further off
};

struct Contender {
  Peer peer;
  Work work;
  std::function<void(void *)> fetch;
  /// Says what is wrong, or nothing. Unless set, what `fetch` gives must be what the trial expects.
  std::function<std::string()> check;
};

/// An array's element type and shape.
struct Layout {
  char kind = 0; ///< 'f', 'i' or 'u', as in NumPy
  size_t elementBytes = 0;
  Extents extents;

  template <class T> static Layout of(Extents extents) {
    const char integer = std::is_signed_v<T> ? 'i' : 'u';
    return {std::is_floating_point_v<T> ? 'f' : integer, sizeof(T), std::move(extents)};
  }
  size_t bytes() const { return elementBytes * countOf(extents); }
};

class Trial {
public:
  Trial(std::string workload, bool onGpu, Method method) : onGpu(onGpu), method(method) {
    result.workload = std::move(workload);
  }

  const bool onGpu;
  const Method method;
  int size(int forCpu, int forGpu) const { return onGpu ? forGpu : forCpu; }
  void describe(std::string size, double bytes = 0);

  /// One of these two comes before the contenders, which size their outputs by it.
  template <class T> void expect(const Array<T> &expected, Tolerance tolerance = {});
  /// `findFault` takes an output, and says what is wrong with it, or nothing.
  template <class T, class FindFault>
  void expectRight(Extents extents, const FindFault &findFault) {
    output = Layout::of<T>(std::move(extents));
    compare = [=](const void *actual) { return findFault(static_cast<const T *>(actual)); };
  }
  const Layout &outputLayout() const { return output; }
  size_t outputBytes() const { return output.bytes(); }
  double trafficBytes() const { return result.bytes; }

  void add(Contender contender);
  /// A workload calls this last, while all that its contenders refer to still lives.
  void measure();

  Result result;

private:
  std::map<Peer, double> sampleInTurn() const;

  Layout output;
  std::function<std::string(const void *)> compare;
  std::vector<Contender> contenders;
};

template <class T> void Trial::expect(const Array<T> &expected, Tolerance tolerance) {
  expectRight<T>(expected.extents, [=](const T *actual) -> std::string {
    size_t wrong = 0, first = expected.size();
#pragma omp parallel for reduction(+ : wrong) reduction(min : first)
    for (size_t i = 0; i < expected.size(); i++)
      if (!(std::abs(static_cast<double>(actual[i]) - expected[i]) <= tolerance.absolute)) {
        wrong++;
        first = std::min(first, i);
      }
    if (wrong <= tolerance.outliers * expected.size())
      return {};
    return std::to_string(wrong) + " wrong values; number " + std::to_string(first) + " is " +
           std::to_string(actual[first]) + ", not " + std::to_string(expected[first]);
  });
}

/// A constant of this type at file scope adds a workload to the suite.
struct Workload {
  Workload(const char *name, std::function<void(Trial &)> run);
  static std::vector<const Workload *> &all();

  const char *name;
  std::function<void(Trial &)> run;
};

/// Among a peer's arguments: memory for the expected result.
struct Output {};
/// Among a peer's arguments: memory that it may use as it likes.
struct Scratch {
  size_t bytes;
};

/// Such as "4096x4096".
std::string shape(const Extents &extents);
inline std::string shape(int rows, int columns) { return shape({rows, columns}); }

} // namespace bench
