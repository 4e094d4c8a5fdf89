#include "codegen/Form.h"
#include "codegen/host/Generator.h"
#include "compiled.h"
#include "driver/Validate.h"
#include "support/Text.h"
#include "tests/fuzz/EveryForm.h"

using namespace brcc;

namespace {

/// Of the last kernel.
std::string openclOf(const std::string &source, const Schedule &schedule = {.optimised = true}) {
  Compiled compiled(source);
  ir::Module &module = compiled.analysis.module;
  CHECK(Generator(module).fault() == "");
  CHECK(opencl::validate(everyFormOf(module, false, 0)) == "");
  CHECK(opencl::validate(everyFormOf(module, true, 0)) == "");
  return Form(module, module.kernels.back(), schedule, {}).source;
}

constexpr Schedule inLanes{
    .optimised = true, .dense = true, .chunked = true, .lanes = ir::laneCount};

/// The function that starts with this text.
std::string functionOf(const std::string &text, const std::string &start) {
  size_t first = text.find(start);
  REQUIRE(first != std::string::npos);
  return text.substr(first, text.find("\n}\n", first) - first);
}

std::string bodyOf(const std::string &statements) {
  return functionOf(openclOf("kernel void k(int n, float g[], out float r<>) { float a[8] = {1};" +
                             statements + "}"),
                    "static void k(");
}

} // namespace

TEST_CASE("a body keeps the user's names") {
  CHECK(holds(
      openclOf(
          "kernel void saxpy(float a, float x<>, float y<>, out float r<>) { r = a * x + y; }"),
      "// saxpy, test.br:1\nstatic void saxpy(float a, float x, float y, float *r) {\n  *r = "
      "fma(a, x, y);\n}"));
}

TEST_CASE("a numbered name is not one of the driver's macros") {
  CHECK(holds(openclOf("kernel void k(int M_PI, out int r<>) { { int M_PI = r; r += M_PI; } }"),
              "int M_PI_2_ ="));
}

TEST_CASE("equal shapes cost no division, modulo or clamp") {
  std::string entry = functionOf(openclOf("kernel void k(float x<>, out float r<>) { r = x; }",
                                          {.optimised = true, .dense = true}),
                                 "kernel void k_same");
  CHECK(entry.find_first_of("/%") == std::string::npos);
  CHECK_FALSE(holds(entry, "clamp"));
}

TEST_CASE("a clamp goes only where it is proved idle") {
  CHECK_FALSE(holds(bodyOf("r = a[n & 7];"), "clamp"));
  CHECK_FALSE(holds(bodyOf("for (int i = 7; i > 0; i--) r += a[i - 1];"), "clamp"));
  CHECK(holds(bodyOf("r = a[n & 8];"), "clamp"));
  CHECK(holds(bodyOf("r = a[n % 8];"), "clamp"));
  CHECK(holds(bodyOf("for (int i = 0; i <= 8; i++) r += a[i];"), "clamp"));
  CHECK(holds(bodyOf("for (int i = 0; i < 8; i++) { i += n; r += a[i]; }"), "clamp"));
}

TEST_CASE("a sum that grows a bounded number of times has a known range") {
  auto clamps = [](const std::string &statements) {
    return holds(bodyOf("int s = 0;" + statements + "r = a[s];"), "clamp");
  };
  CHECK_FALSE(clamps("for (int i = 0; i < 7; i++) s += n >> i & 1;"));
  CHECK(clamps("for (int i = 0; i < 8; i++) s += n >> i & 1;"));
  CHECK(clamps("for (int i = 0; i < 4; i++) for (int j = 0; j < 2; j++) s += n >> i & 1;"));
  CHECK(clamps("for (int i = 0; i < 7; i++) s -= n >> i & 1;"));
  CHECK(clamps("for (int i = 0; i < 2; i++) s = 3 * s + 3;"));
  CHECK(clamps("while (g[s] > 0) s++;"));
  CHECK(clamps("if (n > 0) s = 7; s++;"));
}

TEST_CASE("bytes are summed in pairs only if the sum fits") {
  auto packs = [](int turns) {
    return holds(openclOf(cat("kernel void k(uchar4 g[], out int4 r<>) { int4 s = 0; for (int i = "
                              "0; i < ",
                              turns, "; i++) s += (int4)g[i]; r = s; }")),
                 "uint2 s");
  };
  CHECK(packs(257));
  CHECK_FALSE(packs(258));
}

TEST_CASE("a counted loop over a gather has a copy without the clamp") {
  std::string body = bodyOf("for (int i = 0; i < n; i++) r += g[i];");
  CHECK(holds(body, "g[(brook_index)i]"));
  CHECK(holds(body, "g[brook_clamp(i, g_shape.size_x)]"));
}

TEST_CASE("so has one whose index is a row's start plus the counter, by way of a variable") {
  std::string body =
      bodyOf("for (int i = 0; i < n; i++) { int at = 3 + instance().y * n + i; r += g[at]; }");
  CHECK(holds(body, "g[(brook_index)(i + "));
  CHECK_FALSE(holds(bodyOf("for (int i = 0; i < n; i++) r += g[2 * i];"), "g[(brook_index)"));
}

TEST_CASE("partners by XOR load one vector and permute it") {
  CHECK(
      holds(openclOf("kernel void k(int d, float g[], out float r<>) { r = g[instance().x ^ d]; }",
                     inLanes),
            "brook_permute("));
}

TEST_CASE("jammed rows load once what they all read") {
  std::string rows = functionOf(
      openclOf("kernel void k(int n, float a[][], float b[][], out float r<>) { r = 0; for (int i "
               "= 0; i < n; i++) r = min(r, a[instance().y][i] + b[i][instance().x]); }",
               {.optimised = true, .jammed = true, .rows = 3}),
      "void k_rows(");
  CHECK(holds(rows, "float loaded = b["));
  CHECK(holds(rows, "instance_3.y"));
  CHECK_FALSE(holds(rows, "i_2"));
}

TEST_CASE("each index has an affine form, through variables and calls") {
  Compiled compiled(R"(kernel float at(float grid[][], int2 p) { return grid[p.y][p.x - 1]; }
kernel void k(int n, float a[][], float b[], int c[], out float r<>) {
  int2 here = instance().xy;
  r = at(a, here + int2(0, 2));
  for (int i = 0; i < n; i++) r += b[here.y * n + (i << 1)] + b[i * here.x] + b[c[5]];
})");
  const ir::Module &module = compiled.analysis.module;
  CHECK(holds(
      describeSchedule(module, module.kernels.back(), {}),
      "access a[y + 2][x + -1] in line 1\naccess b[y*n + i*2] in line 5\naccess b[?] in line 5\n"
      "access c[5] in line 5\naccess b[?] in line 5\n"));
}

TEST_CASE("a stencil in lanes first takes its loads to lie inside the row") {
  CHECK(holds(openclOf("kernel void k(float g[], out float r<>) { int x = instance().x; r = g[x - "
                       "1] + g[x] + g[x + 1]; }",
                       inLanes),
              "missed"));
}

TEST_CASE("a loop that all lanes run alike keeps a scalar counter") {
  std::string text = openclOf("kernel void k(int n, float x<>, out float r<>) { r = x; for (int i "
                              "= 0; i < n; i++) r *= x; }",
                              inLanes);
  std::string lanes = functionOf(text, "void k_in_lanes(");
  CHECK(holds(lanes, "int i = 0;"));
  CHECK_FALSE(holds(lanes, "any_lane"));
}

TEST_CASE("Clang's validation can fail") {
  CHECK(holds(opencl::validate("kernel void k() { float4 v = (int2)(1); }"), "error"));
}

TEST_CASE("text from the user stays text") {
  CHECK(stringLiteral("a\"b\\c\n\xff"
                      "1?"
                      "?/") == R"("a\"b\\c\n\3771?\?/")");
  CHECK(stringLiteral({"\0a\0\61\17", 5}) == R"("\0a\0001\17")");
  CHECK(commentText("a\nb\\") == "a_b_");
  CHECK(fill("$a $b", {{"a", "$b"}, {"b", "c"}}) == "$b c");
}

TEST_CASE("a fold in lanes asks ahead for each line of its input") {
  std::string text =
      openclOf("reduce void k(double x<>, reduce double r<>) { r += x; }", {.task = Task::FoldRows,
                                                                            .optimised = true,
                                                                            .dense = true,
                                                                            .lanes = ir::laneCount,
                                                                            .piece = 256,
                                                                            .lookAhead = 1000});
  CHECK(holds(text, "], 1000);"));
  CHECK(holds(text, "], 1064);"));
  CHECK_FALSE(holds(text, "], 1128);"));
}
