// Every contender makes one trip through memory for each pass of the network.
#include "workload.h"

#include "bitonic.h"
#include "network.h"

#include <algorithm>

extern "C" void bitonicPassIspc(int size, int distance, const int *keys, int *r, int count);
BENCH_NATIVE_PEERS(bitonic, const int *keys, int *scratch, int *sorted, int count);

#ifdef BENCH_HAS_ISPC
void bitonicIspc(const int *keys, int *scratch, int *sorted, int count) {
  forEachPass(count, keys, scratch, sorted, [&](auto... pass) { bitonicPassIspc(pass..., count); });
}
#endif

namespace bench {
namespace {

void addPlainPeer(Trial &trial, const Array<int> &keys, int count) {
  const opencl::Program program = opencl::build(
#include "bitonic.cl.inc"
  );
  auto input = opencl::upload(keys), scratch = opencl::allocate(keys.bytes()),
       sorted = opencl::allocate(keys.bytes());
  std::vector<opencl::Launch> passes;
  forEachPass(count, &input, &scratch, &sorted, [&](int size, int distance, auto *from, auto *to) {
    passes.emplace_back(program, "bitonic", count, size, distance, *from, *to);
  });
  opencl::addPeer(trial, Peer::OpenCl, passes, sorted);
}

void run(Trial &trial) {
  const int count = trial.size(1 << 20, 1 << 24);
  const auto keys = randomIntegers<int>(count, 1), expected = randomIntegers<int>(count, 1);
  trial.describe(std::to_string(count) + " keys");
  std::sort(&expected[0], &expected[count]);
  trial.expect(expected);

  auto input = streamOf<int>(keys, count);
  auto scratch = brook::stream::create<int>(count), sorted = brook::stream::create<int>(count);
  auto pass = [](int size, int distance, auto *from, auto *to) {
    bitonic(size, distance, *from, *to);
  };
  addBrook(trial, [&] { forEachPass(count, &input, &scratch, &sorted, pass); }, sorted);
  addNativePeers(trial, bitonicPeers, keys, Scratch{keys.bytes()}, Output{}, count);
  addPlainPeer(trial, keys, count);
  trial.measure();
}

const Workload workload("bitonic", run);

} // namespace
} // namespace bench
