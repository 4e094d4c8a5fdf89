#include "offers.h"

using namespace brcc;
using namespace brcc::geometry;

namespace {

/// The scatter is the second parameter.
struct Counting : Offers {
  Counting(const std::string &text, const Shape &bins) : Offers(text, rowOf(1 << 24)) {
    work.views[1] = denseView(bins);
  }
};

constexpr const char *histogram =
    "kernel void count(ushort x<>, out uint bins[]) { atomicAdd(bins[x], 1); }";

std::string obstacleTo(const std::string &body, const std::string &type = "int") {
  Counting kernel("kernel void f(int x<>, out " + type + " bins[], out int r<>) {\n" + body + "}",
                  rowOf(100));
  CHECK_FALSE(kernel.best<Tally>(largeGpu));
  CHECK_FALSE(kernel.best<Tally>(wideCpu));
  return kernel.obstacles();
}

} // namespace

TEST_CASE("a small scatter gets a copy for each bank, and a larger one fewer") {
  CHECK(Counting(histogram, rowOf(256)).best<Tally>(largeGpu).value_or(Tally()).copies == 32);
  CHECK(Counting(histogram, rowOf(4096)).best<Tally>(largeGpu).value_or(Tally()).copies == 2);
  CHECK(Counting(histogram, rowOf(256)).best<Tally>(wideCpu).value_or(Tally()).copies == 8);
}

TEST_CASE("scatters of about one size share a tally, which is not legal for a larger one") {
  Schedule chosen = Counting(histogram, rowOf(1000)).on(largeGpu).schedules[0];
  CHECK(chosen == Counting(histogram, rowOf(1024)).on(largeGpu).schedules[0]);
  CHECK(Counting(histogram, rowOf(1024)).allows(chosen));
  CHECK_FALSE(Counting(histogram, rowOf(1025)).allows(chosen));
}

TEST_CASE("a large scatter is tallied in slices, unless the kernel has another output") {
  CHECK(Counting(histogram, rowOf(65536)).best<Tally>(largeGpu).value_or(Tally()).slices == 6);
  CHECK(Counting(histogram, rowOf(1 << 20)).obstacles() ==
        "1: 'bins' is too large for a private copy\n");
  CHECK(Counting("kernel void f(int x<>, out int bins[], out int r<>) { atomicAdd(bins[x], r++); }",
                 rowOf(65536))
            .obstacles() == "1: 'bins' is too large for a private copy\n");
}

TEST_CASE("members may have atomics of their own, also in a helper") {
  Counting kernel(R"(
    kernel void note(int bin, int value, out int2 range[][]) {
      atomicMin(range[bin / 8][bin % 8].x, value);
      atomicMax(range[bin / 8][bin % 8].y, value);
    }
    kernel void f(float x<>, out int2 range[][]) { note((int)x, instance().x, range); })",
                  {8, 5, 1, 1});
  CHECK(kernel.best<Tally>(largeGpu));
  CHECK(kernel.best<Tally>(wideCpu).value_or(Tally()).inLanes);
}

TEST_CASE("no tally is offered where the kernel could tell") {
  CHECK(obstacleTo("r = 0;\n r = atomicAdd(bins[x], 1);") ==
        "3: it uses the old value from an atomic on 'bins'\n");
  CHECK(obstacleTo("atomicAdd(bins[x], 1);\n r = bins[0];") ==
        "3: it also reads or writes 'bins' without an atomic\n");
  CHECK(obstacleTo("r = 0; atomicAdd(bins[x], 1);\n atomicMax(bins[x], 9);") ==
        "3: it changes 'bins' by two kinds of atomic\n");
  CHECK(obstacleTo("r = 0; atomicAdd(bins[x], 1.5f);", "float") ==
        "2: the atomics on 'bins' are of floats, whose order matters\n");
}

TEST_CASE("no tally is legal for a scatter that has another name") {
  Counting kernel("kernel void f(int x<>, out int a[], out int b[]) { atomicAdd(a[x], b[x]); }",
                  rowOf(100));
  Schedule chosen = kernel.on(largeGpu).schedules[0];
  kernel.work.aliased = {1, 2};
  CHECK_FALSE(kernel.allows(chosen));
  CHECK(kernel.obstacles() == "1: 'a' is also passed as another output\n");
}
