// A 9x9 convolution with repeated edges. The peers are always compiled for that size.
#include "workload.h"

#include "convolve.h"

#include <algorithm>

namespace bench {
namespace {

template <bool radiusIsArgument> void run(Trial &trial) {
  constexpr int radius = 4, taps = 2 * radius + 1;
  const int side = trial.size(2048, 8192);
  const auto image = smallNumbers(Extents{side, side}, 1);
  const auto weights = smallNumbers(Extents{taps, taps}, 2);
  trial.describe(shape(side, side) + " floats", 2.0 * image.bytes());
  const int pitch = side + 2 * radius;
  const Array<float> padded(pitch * pitch, [&](int i) {
    return image[std::clamp(i / pitch - radius, 0, side - 1) * side +
                 std::clamp(i % pitch - radius, 0, side - 1)];
  });
  trial.expect(Array<float>(image.extents, [&](int at) {
    const float *corner = &padded[at / side * pitch + at % side];
    float total = 0;
    for (int j = 0; j < taps; j++)
      for (int i = 0; i < taps; i++)
        total += weights[j * taps + i] * corner[j * pitch + i];
    return total;
  }));

  auto input = streamOf(image), mask = streamOf(weights), r = newStream<float>(image.extents);
  if (radiusIsArgument)
    addBrook(trial, [&] { convolve_radius(radius, input, mask, r); }, r);
  else
    addBrook(trial, [&] { convolve(input, mask, r); }, r);
  python::addPeers(trial, {Peer::Xla, Peer::Numba}, "convolve", {image, weights});
  addCopy(trial);
  trial.measure();
}

const Workload fixed("convolve", run<false>);
const Workload variable("convolve-radius", run<true>);

} // namespace
} // namespace bench
