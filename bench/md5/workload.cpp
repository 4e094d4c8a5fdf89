#include "workload.h"

#include "md5.h"

#include <array>
#include <bit>

BENCH_NATIVE_PEERS(md5, const uint32_t *messages, uint32_t *digests, int count);

namespace bench {
namespace {

const char *const source = "#define FUNCTION\n"
#include "digest.h.inc"

#include "md5.cl.inc"
    ;

/// RFC 1321, with its table computed as it is defined there.
void digestInPlace(uint32_t *words) {
  static const Array<uint32_t> sines(64,
                                     [](size_t i) { return std::abs(std::sin(i + 1)) * 0x1p32; });
  constexpr int shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr std::array<uint32_t, 4> initial{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  uint32_t block[16] = {words[0], words[1], words[2], words[3], 0x80};
  block[14] = 128;
  auto state = initial;
  for (int i = 0; i < 64; i++) {
    const auto [a, b, c, d] = state;
    const uint32_t mixed[] = {(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d, c ^ (b | ~d)};
    const int word[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
    const uint32_t total = a + mixed[i / 16] + block[word[i / 16] % 16] + sines[i];
    state = {d, b + std::rotl(total, shifts[i / 16][i % 4]), b, c};
  }
  for (int i = 0; i < 4; i++)
    words[i] = initial[i] + state[i];
}

void run(Trial &trial) {
  const int count = trial.size(1 << 21, 1 << 24);
  const auto messages = randomIntegers<uint32_t>(4 * count, 1);
  trial.describe(std::to_string(count) + " messages of 16 bytes");
  const Array<uint32_t> expected(messages.size(), [&](size_t i) { return messages[i]; });
#pragma omp parallel for
  for (int i = 0; i < count; i++)
    digestInPlace(&expected[4 * i]);
  trial.expect(expected);

  auto input = streamOf<uint4>(messages, count), digests = brook::stream::create<uint4>(count);
  addBrook(trial, [&] { md5(input, digests); }, digests);
  addNativePeers(trial, md5Peers, messages, Output{}, count);
  opencl::addPlainPeer(trial, source, "md5", count, messages);
  trial.measure();
}

const Workload workload("md5", run);

} // namespace
} // namespace bench
