// Pipelines of image filters, against one kernel that does it all. Every weight is a small multiple
// of a power of two, so the order of the sums does not matter.
#include "workload.h"

#include "filters.h"

#include <algorithm>

namespace bench {
namespace {

struct Picture {
  explicit Picture(Trial &trial)
      : side(trial.size(4096, 8192)), extents(2, side),
        pixels(extents, [](size_t i) { return static_cast<uint32_t>(i * i * 2654435761U >> 7); }),
        input(streamOf<uchar4>(pixels, side, side)), output(newStream<uchar>(extents)),
        light(extents, [&](size_t i) {
          const uint32_t pixel = pixels[i];
          return 0.25f * (pixel & 255) + 0.625f * (pixel >> 8 & 255) + 0.125f * (pixel >> 16 & 255);
        }) {}

  /// `filter` takes a function that gives the value at an offset in y and x.
  template <class T, class Filter>
  Array<T> filtered(const Array<float> &image, Filter filter) const {
    return {extents, [&](int i) {
              return filter([&](int down, int across) {
                return image[std::clamp(i / side + down, 0, side - 1) * side +
                             std::clamp(i % side + across, 0, side - 1)];
              });
            }};
  }

  template <class Calls>
  void measure(Trial &trial, Calls calls, const std::function<void()> &byHand) {
    addWithAndWithoutFusion(trial, calls, output);
    addBrookPeer(trial, Peer::ByHand, byHand, output);
    trial.measure();
  }

  const int side;
  const Extents extents;
  const Array<uint32_t> pixels;
  const brook::stream input, output;
  const Array<float> light;
};

void runEdges(Trial &trial) {
  Picture picture(trial);
  trial.describe(shape(picture.extents) + " pixels, 4 calls", 1.25 * picture.pixels.bytes());
  auto smooth = [](auto at) { return at(-1) + 2 * at(0) + at(1); };
  const auto soft = picture.filtered<float>(picture.light, [&](auto at) {
    return smooth([&](int y) { return smooth([&](int x) { return at(y, x); }); }) / 16;
  });
  const auto expected = picture.filtered<uint8_t>(soft, [&](auto at) {
    return std::min(std::abs(smooth([&](int i) { return at(i, 1) - at(i, -1); })) +
                        std::abs(smooth([&](int i) { return at(1, i) - at(-1, i); })),
                    255.0f);
  });
  trial.expect(expected, {.outliers = 4.0 / picture.side});

  auto calls = [&](auto after) {
    auto light = newStream<float>(picture.extents), softened = newStream<float>(picture.extents);
    grey(picture.input, light), after();
    soften(light, softened), after();
    gradient(softened, light), after();
    saturated(light, picture.output), after();
  };
  picture.measure(trial, calls, [&] { edges_by_hand(picture.input, picture.output); });
}

void runSharpen(Trial &trial) {
  Picture picture(trial);
  trial.describe(shape(picture.extents) + " pixels, 3 calls", 1.25 * picture.pixels.bytes());
  trial.expect(picture.filtered<uint8_t>(picture.light, [](auto at) {
    return std::clamp(5 * at(0, 0) - at(0, -1) - at(0, 1) - at(-1, 0) - at(1, 0), 0.0f, 255.0f);
  }));

  auto calls = [&](auto after) {
    auto light = newStream<float>(picture.extents), sharp = newStream<float>(picture.extents);
    grey(picture.input, light), after();
    sharpened(light, sharp), after();
    bounded(sharp, picture.output), after();
  };
  picture.measure(trial, calls, [&] { sharpen_by_hand(picture.input, picture.output); });
}

const Workload workloads[] = {{"edges", runEdges}, {"sharpen", runSharpen}};

} // namespace
} // namespace bench
