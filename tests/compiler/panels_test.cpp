// Which loops and gathers share panels, and why others do not.
#include "codegen/passes/PanelLayout.h"
#include "codegen/passes/Passes.h"
#include "offers.h"
#include "support/Text.h"

using namespace brcc;
using namespace brcc::geometry;

namespace {

constexpr Shape square{2048, 2048, 1, 1}, row{8192, 1, 1, 1};

/// The body starts on line 2.
std::string kernelOf(const std::string &body) {
  return "kernel void f(int n, float a[][], float b[][], int s[], float v[], out float r<>) { "
         "int x = instance().x, y = instance().y; r = 0;\n" +
         body + "}";
}

std::string loopOf(const std::string &turn) {
  return kernelOf("for (int k = 0; k < n; k++) " + turn);
}

/// Each operand as its gather, the symbols that it follows, and the one that it lies along.
std::string operandsOf(const std::string &text) {
  Compiled compiled(text);
  ir::Module arena;
  std::vector<std::string> found;
  for (const Sweep &sweep : findSweeps(arena, compiled.kernel()).each)
    for (const SweepOperand &operand : sweep.operands) {
      std::string symbols;
      for (unsigned i = 0; i <= turnSymbol; ++i)
        symbols += operand.follows(i) ? cat("xyzwt"[i]) : "";
      found.push_back(cat(operand.gather->name, ' ', symbols, '/', "xyzwt"[operand.along]));
    }
  return join(found);
}

struct Sweeping : Offers {
  explicit Sweeping(const std::string &text, const Shape &shape = square) : Offers(text, shape) {
    work.loopBounds = {{0, 2048}};
  }
};

} // namespace

TEST_CASE("operands follow from the indices, whatever the operators and their order") {
  CHECK(operandsOf(loopOf("r += a[y][k] * b[k][x];")) == "a yt/t, b xt/x");
  CHECK(operandsOf(loopOf("r = min(r, a[k][y] + b[x][n - 1 - k]);")) == "a yt/y, b xt/t");
  CHECK(operandsOf(loopOf("r += v[y * n + k] * v[k * n + x];")) == "v yt/t, v xt/x");
  CHECK(operandsOf(loopOf("{ int c = s[k]; r += exp(a[y][k] - v[y]) * b[c][x]; }")) ==
        "a yt/t, b xt/x");
  CHECK(operandsOf(
            kernelOf("int at = y * n; for (int k = n; k > 0; k -= 2) { r += v[at]; at += 1; }")) ==
        "v yt/t");
  CHECK(operandsOf(kernelOf("for (int k = s[x]; k < s[x + 1]; k++) r += v[s[k]];")) == "s t/t");
  CHECK(operandsOf(kernelOf("for (int k = 0; k < s[x + n]; k++) r += v[s[x] + k];")) == "v t/t");
  CHECK(operandsOf(kernelOf("r = a[x][y] + b[y][x];")) == "a xy/y");
  CHECK(operandsOf(kernelOf("for (int k = 0; k < 3; k++) r += a[y][k] * b[k][x];")).empty());
}

TEST_CASE("operands are found in helper functions, and behind float indices") {
  CHECK(
      operandsOf(
          "kernel float at(float m[][], int i, int j) { if (i < 0) return 0; return m[i][j]; }\n" +
          loopOf("r += at(a, y, k) * at(b, k, x);")) == "a yt/t, b xt/x");
  CHECK(operandsOf("kernel void f(float n, float a[][], float b[][], out float r<>) {"
                   "  float4 i = float4(0, indexof(r).y, indexof(r).x, 0); r = 0;"
                   "  for (float k = 0; k < n; k += 1) { r += a[i.xy] * b[i.zw]; i += float4(1, 0, "
                   "0, 1); } }") == "a yt/t, b xt/x");
}

TEST_CASE("a temporary that is declared outside the loop is no state") {
  Compiled compiled(kernelOf(
      "float p, q; for (int k = 0; k < n; k++) { p = a[y][k]; q = b[k][x]; r += p * q; }"));
  ir::Module arena;
  CHECK(findSweeps(arena, compiled.kernel()).each.at(0).state.size() == 1);
}

TEST_CASE("products, transposes and rows take panels first, on GPUs and CPUs") {
  for (const Target &target : {largeGpu, wideCpu}) {
    Panels product =
        Sweeping(loopOf("r += a[y][k] * b[k][x];")).best<Panels>(target).value_or(Panels{});
    CHECK(std::min(product.columns, product.rows) >= 64);
    CHECK(Sweeping(kernelOf("r = a[x][y];")).best<Panels>(target).value_or(Panels{}).rows >= 16);
    CHECK(Sweeping(loopOf("r += a[x][k] * v[k];"), row)
              .best<Panels>(target)
              .value_or(Panels{})
              .depth >= 16);
    CHECK_FALSE(Sweeping(kernelOf("r = a[y][x];")).best<Panels>(target));
  }
  Sweeping sparse(kernelOf("for (int k = s[x]; k < s[x + 1]; k++) r += v[k];"), row);
  sparse.work.views[4] = denseView(rowOf(16 * row[0]));
  CHECK(sparse.best<Panels>(largeGpu));
  CHECK_FALSE(sparse.best<Panels>(wideCpu));
}

TEST_CASE("the rows of a tile lie along the axis that shares, and not the batch") {
  Sweeping batched("kernel void f(int n, float a[][][], float b[][][], out float r<>) { int4 p = "
                   "instance(); r = 0;"
                   "  for (int k = 0; k < n; k++) r += a[p.z][p.y][k] * b[k][p.y][p.x]; }",
                   {256, 8, 256, 1});
  CHECK(batched.best<Panels>(largeGpu).value_or(Panels{}).axis == 2);
}

TEST_CASE("every candidate fits a small device") {
  const Target small{.largestGroup = 64, .localBytes = 16 << 10};
  const Sweeping wide("kernel void f(int n, double4 a[][], double4 b[][], out double4 r<>) { int4 "
                      "p = instance(); r = 0;"
                      "  for (int k = 0; k < n; k++) r += a[p.y][k] * b[k][p.x]; }");
  ir::Module arena;
  const Sweeps sweeps = findSweeps(arena, wide.kernel());
  REQUIRE(wide.best<Panels>(small));
  for (const Schedule &each : wide.on(small).schedules)
    if (std::holds_alternative<Panels>(each.sharing)) {
      CHECK(each.group <= small.largestGroup);
      CHECK(panelBytes(sweeps, each) <= small.localBytes);
    }
}

TEST_CASE("a loop that cannot share its gathers says why, and where") {
  auto says = [](const std::string &text, const char *reason) {
    return holds(Sweeping(text).obstacles(), reason);
  };
  CHECK(says(loopOf("{ r += a[y][k] * b[k][x]; if (r > 9) break; }"), "2: the loop can end early"));
  CHECK(says(kernelOf("for (int k = 1; k < n; k *= 2) r += a[y][k] * b[k][x];"),
             "2: the loop does not count"));
  CHECK(says(kernelOf("for (int k = 0; k <= y; k++) r += a[y][k] * b[k][x];"),
             "2: the loop's length differs"));
  CHECK(says(kernelOf("float t[2] = {0, 0}; for (int k = 0; k < n; k++) t[k & 1] += a[y][k] * "
                      "b[k][x]; r = t[0] - t[1];"),
             "2: the loop keeps an array"));
  CHECK(Sweeping(loopOf("r += a[y][k] * b[k][x];")).obstacles().empty());
}

TEST_CASE("a helper that returns from within a loop stays a call") {
  auto callsIn = [](const char *helper) {
    Compiled compiled(cat("kernel int find(int g[], int n) { ", helper, " }",
                          "kernel void f(int g[], int n<>, out int r<>) { r = find(g, n); }"));
    ir::Module arena;
    return inlineGatherCalls(arena, compiled.kernel()).effects.callDepth;
  };
  CHECK(callsIn("if (n < 0) return 0; return g[n];") == 0);
  CHECK(callsIn("for (int i = 0; i < n; i++) if (g[i] == 0) return i; return -1;") == 1);
}
