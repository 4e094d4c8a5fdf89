// Transfers between the device and ordinary, pageable memory.
#include "workload.h"

namespace bench {
namespace {

/// Times one direction; the other takes part in the check.
template <bool upload> void run(Trial &trial) {
  const int count = trial.size(1 << 26, 1 << 28);
  const auto data = randomIntegers<int>(count, 1);
  const size_t bytes = data.bytes();
  trial.describe(std::to_string(bytes >> 20) + " MiB", bytes);
  trial.expect(data);

  auto add = [&](Peer peer, const auto &send, const auto &receive, void (*finish)()) {
    if (upload)
      return trial.add({peer, {send, finish}, receive});
    send();
    const auto received = allocateOnHost(bytes);
    trial.add({peer, {[=] { receive(received.get()); }, finish}, [=](void *to) {
                 hostMemory.copy(to, received.get(), bytes);
               }});
  };

  auto stream = brook::stream::create<int>(count);
  add(
      Peer::Brook, [&] { streamRead(stream, data.data()); },
      [&](void *to) { streamWrite(stream, to); }, [] { brook::finish(); });

  const opencl::Buffer buffer = opencl::allocate(bytes);
  add(
      Peer::OpenCl, [&] { opencl::write(buffer, data.data(), bytes); },
      [&](void *to) { opencl::read(to, buffer, bytes); }, opencl::finish);

  if (const Memory *cuda = gpuMemory(); cuda && trial.onGpu) {
    const auto memory = cuda->allocate(bytes);
    add(
        Peer::Cuda, [=] { cuda->copy(memory.get(), data.data(), bytes); },
        [=](void *to) { cuda->copy(to, memory.get(), bytes); }, cuda->finish);
  }
  trial.measure();
}

const Workload upload("upload", run<true>);
const Workload download("download", run<false>);

} // namespace
} // namespace bench
