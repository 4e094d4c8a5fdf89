// Copies in which the last axis becomes the first.
#include "workload.h"

#include "transpose.h"

namespace bench {
namespace {

void run(Trial &trial, const Extents &extents) {
  const auto a = randomFloats(extents, 1, 0, 1);
  trial.describe(shape(extents) + " floats", 2.0 * a.bytes());
  Extents rotated{extents.back()};
  rotated.insert(rotated.end(), extents.begin(), extents.end() - 1);
  const int width = extents.back(), rows = a.size() / width;
  trial.expect(Array<float>(rotated, [&](int i) { return a[i % rows * width + i / rows]; }));

  auto as = streamOf(a), r = newStream<float>(rotated);
  const bool flat = extents.size() == 2;
  addBrook(trial, [&] { flat ? transpose(as, r) : permute(as, r); }, r);
  python::addPeers(trial, {Peer::Xla, Peer::Numba}, flat ? "transpose" : "permute", {a});
  addCopy(trial);
  trial.measure();
}

const Workload workloads[] = {
    {"transpose", [](Trial &t) { run(t, Extents(2, t.size(4096, 8192))); }},
    {"transpose-odd", [](Trial &t) { run(t, {t.size(3001, 7001), t.size(5003, 9001)}); }},
    {"permute", [](Trial &t) { run(t, {t.size(300, 600), t.size(500, 1000), 96}); }}};

} // namespace
} // namespace bench
