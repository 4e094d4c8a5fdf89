#include "codegen/passes/Straighten.h"
#include "offers.h"
#include "support/Text.h"

using namespace brcc;
using namespace brcc::geometry;

namespace {

constexpr Shape image{4096, 4096, 1, 1};

/// The body starts on line 2.
std::string filter(const std::string &body) {
  return "kernel void f(int n, int width, float a[][], float w[], out float r<>) { "
         "int x = instance().x, y = instance().y; r = 0;\n" +
         body + "}";
}

std::string window(const std::string &statement) {
  return filter("for (int j = -n; j <= n; j++) for (int i = -n; i <= n; i++) " + statement);
}

/// Each patch as its gather and its offsets in x and y, where `n` is `radius`.
std::string patchesOf(const std::string &text, int64_t radius = 2) {
  Compiled compiled(text);
  ir::Module arena;
  std::vector<std::string> found;
  for (const Patch &patch : straighten(arena, compiled.kernel(), {{0, radius}}, 320).patches.all)
    found.push_back(cat(patch.gather->name, ' ', patch.low[0], "..", patch.high[0], ' ',
                        patch.low[1], "..", patch.high[1]));
  return join(found);
}

struct Filter : Offers {
  explicit Filter(const std::string &text, int64_t radius = 4, const Shape &shape = image)
      : Offers(text, shape) {
    work.loopBounds = {{0, radius}};
  }
};

} // namespace

TEST_CASE("reads at offsets from the position make a patch, and fixed ones a table") {
  CHECK(patchesOf(window("r += w[i + j + 2 * n] * a[y - j][x + i + 1];")) ==
        "w 0..8 0..0, a -1..3 -2..2");
  CHECK(patchesOf(window("r += a[x + i][y + 3 * j];"), 40) == "a -40..40 -120..120");
  CHECK(patchesOf(window("r += w[(y + j) * width + x + i];")) == "w -2..2 -2..2");
  CHECK(patchesOf(window("if (i == j && j > 0) r += a[y + j][x + i];")) == "a 1..2 1..2");
  CHECK(patchesOf(filter("r = a[y][x] + w[3];")).empty());
}

TEST_CASE("a patch holds the values behind the kernel's own clamps and wraps") {
  CHECK(patchesOf(window("r += a[clamp(y + j, 0, 99)][(x + i + width) % width];")) ==
        "a -2..2 -2..2");
  CHECK(patchesOf(window("{ int at = x + i; if (at < 0) at = -at; r += a[y][at]; }")) ==
        "a -2..2 0..0");
  CHECK(patchesOf(filter("for (int i = max(x - n, 0); i < min(x + n, width); i++) r += w[i];")) ==
        "w -2..1 0..0");
  CHECK(patchesOf(window("r += a[y][2 * x + i];")) == "a -1..1 0..0, a 0..1 0..0");
}

TEST_CASE("a long hash of the position makes no patch") {
  CHECK(patchesOf(filter("for (int i = 0; i < 60; i++) x = (x ^ 5) * 77; r = w[x] + w[x + 1];"))
            .empty());
}

TEST_CASE("a large radius is not unrolled") {
  Compiled compiled(window("r += a[y + j][x + i];"));
  ir::Module arena;
  Straight straight = straighten(arena, compiled.kernel(), {{0, 1000}}, 320);
  CHECK(straight.patches.all.at(0).reads == 2001.0 * 2001);
  CHECK(straight.patches.samples.size() < 400);
}

TEST_CASE("a neighbourhood is chosen for a radius, and is legal only for that one") {
  for (const Target &target : {largeGpu, wideCpu}) {
    Filter kernel(window("r = max(r, a[y + j][x + i]);"));
    CHECK(kernel.best<Neighbourhood>(target).value_or(Neighbourhood()).block[1] == 4);
    Schedule chosen = kernel.on(target).schedules[0];
    CHECK(kernel.allows(chosen));
    kernel.work.loopBounds = {{0, 5}};
    CHECK_FALSE(kernel.allows(chosen));
  }
}

TEST_CASE("float indices make a neighbourhood only while they are exact") {
  std::string text = "kernel void f(int n, float a[], out float r<>) { r = 0;\n"
                     "for (int i = 0; i < n; i++) r += a[indexof(r).x + i]; }";
  Schedule chosen = Filter(text, 9, rowOf(1 << 22)).on(largeGpu).schedules[0];
  CHECK(std::holds_alternative<Neighbourhood>(chosen.sharing));
  CHECK_FALSE(Filter(text, 9, rowOf(1 << 25)).allows(chosen));
}

TEST_CASE("what keeps a neighbourhood from a kernel is reported") {
  auto reports = [](const Filter &kernel, const std::string &obstacle) {
    INFO(kernel.obstacles());
    CHECK_FALSE(kernel.best<Neighbourhood>(largeGpu));
    CHECK(holds(kernel.obstacles(), obstacle));
  };
  reports(Filter(window("{ r += a[y + j][x + i]; if (r > 9) break; }")),
          "2: the loop can end early");
  reports(Filter(filter("for (int i = 0; i < (int)w[x]; i++) r += a[y][x + i];")),
          "2: the loop's turns are not the same for all elements");
  reports(Filter(window("r += a[y + j][x + i];"), 300),
          "2: the neighbourhood is too large to keep");
  reports(Filter("kernel void f(int n, float a[], float x<>,\n out float r[]) {"
                 "for (int i = 0; i < n; i++) r[i] = a[instance().x + i]; }"),
          "2: it has a scatter or a vout");
}
