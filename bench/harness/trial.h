// A trial is one workload at one size: Brook and its peers, timed in turn and then checked.
#pragma once

#include "array.h"

#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

enum class Peer { Brook, Copy, Cuda, Ispc, OpenMp, OpenCl, TunedOpenCl, BoostCompute };
const char *nameOf(Peer peer);

struct Result {
  std::string workload;
  std::string size;
  double bytes = 0; ///< the least traffic of one run, where memory sets the pace
  std::map<Peer, double> seconds;
  std::vector<std::string> faults;
};

struct Tolerance {
  double absolute = 0;
  double outliers = 0; ///< the share of values that may be further off
};

struct Contender {
  Peer peer;
  std::function<void()> start;  ///< one run, which may return early
  std::function<void()> finish; ///< waits for all runs
  std::function<void(void *)> fetch;
  /// Says what is wrong, or nothing. Unless set, what `fetch` gives must be what the trial expects.
  std::function<std::string()> check;
};

class Trial {
public:
  Trial(std::string workload, bool onGpu, int repeats) : onGpu(onGpu), repeats(repeats) {
    result.workload = std::move(workload);
  }

  const bool onGpu;
  int size(int forCpu, int forGpu) const { return onGpu ? forGpu : forCpu; }
  void describe(std::string size, double bytes = 0);

  /// Comes before the contenders, which size their outputs by it.
  template <class T> void expect(const Array<T> &expected, Tolerance tolerance = {});
  size_t outputBytes() const { return expectedBytes; }
  double trafficBytes() const { return result.bytes; }

  void add(Contender contender) { contenders.push_back(std::move(contender)); }
  /// A workload calls this last, while all that its contenders refer to still lives.
  void measure();

  Result result;

private:
  int repeats;
  size_t expectedBytes = 0;
  std::function<std::string(const void *)> compare;
  std::vector<Contender> contenders;
};

template <class T> void Trial::expect(const Array<T> &expected, Tolerance tolerance) {
  expectedBytes = expected.bytes();
  compare = [=](const void *output) -> std::string {
    const T *actual = static_cast<const T *>(output);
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
  };
}

/// A constant of this type at file scope adds a workload to the suite.
struct Workload {
  Workload(const char *name, void (*run)(Trial &));
  static std::vector<const Workload *> &all();

  const char *name;
  void (*run)(Trial &);
};

/// Among a peer's arguments: memory for the expected result.
struct Output {};
/// Among a peer's arguments: memory that it may use as it likes.
struct Scratch {
  size_t bytes;
};

inline std::string shape(int rows, int columns) {
  return std::to_string(rows) + "x" + std::to_string(columns);
}

} // namespace bench
