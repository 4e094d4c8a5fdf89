#include "workload.h"

#include "blur.h"

#include <algorithm>

BENCH_NATIVE_PEERS(blur, const uint8_t *image, uint8_t *r, int side);

namespace bench {
namespace {

const char *const source =
#include "blur.cl.inc"
    ;

void run(Trial &trial) {
  const int side = trial.size(2048, 8192);
  const auto image = randomIntegers<uint8_t>(side * side * 4, 1);
  trial.describe(shape(side, side) + " pixels", 2.0 * image.bytes());
  trial.expect(Array<uint8_t>(image.size(), [&](int i) {
    const int row = i / 4 / side, column = i / 4 % side;
    int total = 0;
    for (int y = row - 1; y <= row + 1; y++)
      for (int x = column - 1; x <= column + 1; x++)
        total +=
            image[(std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1)) * 4 + i % 4];
    return total / 9;
  }));

  auto input = streamOf<uchar4>(image, side, side), r = brook::stream::create<uchar4>(side, side);
  addBrook(trial, [&] { blur(input, r); }, r);
  addNativePeers(trial, blurPeers, image, Output{}, side);
  opencl::addPlainPeer(trial, source, "blur", {side, side}, image, side);
  trial.measure();
}

const Workload workload("blur", run);

} // namespace
} // namespace bench
