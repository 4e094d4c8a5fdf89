// The cost of a launch: a chain of tiny kernels, each of which reverses the one before, so that
// none can be fused.
#include "workload.h"

#include "launches.h"

namespace bench {
namespace {

constexpr int launches = 10000, count = 256;

void addBarePeer(Trial &trial, const Array<int> &x) {
  const opencl::Program program = opencl::build(
#include "launches.cl.inc"
  );
  const auto odd = opencl::allocate(x.bytes()), even = opencl::allocate(x.bytes());
  const opencl::Launch toEven(program, "increment", count, odd, even),
      toOdd(program, "increment", count, even, odd);
  std::vector<opencl::Launch> chain{{program, "increment", count, x, odd}};
  for (int i = 2; i <= launches; i++)
    chain.push_back(i % 2 ? toOdd : toEven);
  opencl::addPeer(trial, Peer::OpenCl, chain, even);
}

void run(Trial &trial) {
  const Array<int> x(count, [](size_t i) { return i; });
  trial.describe(std::to_string(launches) + " of " + std::to_string(count) + " elements");
  trial.expect(Array<int>(count, [](size_t i) { return i + launches; }));

  auto first = streamOf<int>(x, count);
  auto odd = brook::stream::create<int>(count), even = brook::stream::create<int>(count);
  auto chain = [&] {
    for (int i = 0; i < launches; i += 2) {
      increment(count - 1, i ? even : first, odd);
      increment(count - 1, odd, even);
    }
  };
  addBrook(trial, chain, even);
  addBarePeer(trial, x);
  trial.measure();
}

const Workload workload("launches", run);

} // namespace
} // namespace bench
