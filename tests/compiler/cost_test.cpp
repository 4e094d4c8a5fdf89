// Which constants bound a kernel's loops, and how many operations they make it do.
#include "codegen/analysis/OperationCount.h"
#include "compiled.h"

#include <cmath>

using namespace brcc;

namespace {

std::string boundsOf(const std::string &source) {
  Compiled compiled(source);
  const ir::Function &kernel = compiled.kernel();
  LoopBounds bounds(kernel);
  std::string names;
  for (auto [number, scalar] : bounds.parameters())
    names += kernel.parameters[number]->name;
  return names;
}

/// How often `sin` is called with n = 1000 in a row of 600, as it outweighs all else in a turn.
struct Turns {
  explicit Turns(const std::string &loops) {
    auto countWith = [&](const char *body) {
      Compiled compiled("kernel void k(int n, int g[], out float r<>) { " + loops + body + " }");
      const ir::Function &kernel = compiled.kernel();
      OperationCount operations(kernel, LoopBounds(kernel));
      isGuess = operations.isGuess();
      return operations.in({{600, 1, 1, 1}, {}, {600, 1, 1, 1}}, {{0, 1000}});
    };
    count = (countWith(" r = sin(r);") - countWith(" r = r;")) / 20;
  }

  double count;
  bool isGuess = false;
};

} // namespace

TEST_CASE("a loop's bounds are found through locals and calls") {
  CHECK(boundsOf("kernel void k(int a, int b, int c, int d, out int r<>) {"
                 "  for (int i = a; i < b; i += c) r += d; }") == "abc");
  CHECK(
      boundsOf("kernel void k(float a, float b, out float r<>) {"
               "  float end = min(2 * a, 9); for (float i = 0; i < end; i++) r += min(b, i); }") ==
      "a");
  CHECK(boundsOf("kernel int halve(int x) { return x / 2; }"
                 "kernel void sum(int n, int v, out int r<>) { int i = n; while (i-- > 0) r += v; }"
                 "kernel void k(int a, int b, out int r<>) { sum(halve(a), b, r); }") == "a");
  CHECK(boundsOf("kernel void k(int a, int g[], out int r<>) {"
                 "  for (int i = 0; i < g[a]; i++) r++; }") == "");
}

TEST_CASE("only whole numbers are loop bounds") {
  auto valueOf = [](float value) {
    return LoopBounds::Parameter{0, ir::Scalar::Float}.valueAt(&value);
  };
  CHECK(valueOf(-3) == -3);
  for (float other : {2.5F, -0.0F, 1e30F, INFINITY, NAN})
    CHECK_FALSE(valueOf(other));
}

TEST_CASE("the operations of a kernel follow the turns of its loops") {
  CHECK(Turns("for (int i = 0; i < n; i++)").count == 1000);
  CHECK(Turns("for (float i = n; i > 0; i -= 4)").count == 250);
  CHECK(Turns("for (int i = -n; i <= n; i++) for (int j = 0; j < 3; j++)").count == 6003);
  CHECK(Turns("for (int i = 0; i < n; i++) for (int j = 0; j < i; j++)").count == 500'000);
  CHECK(Turns("int2 p = instance().xy; for (int i = 0; i < p.x; i++)").count == 300);
  CHECK_FALSE(Turns("for (int i = 0; i < n; i++)").isGuess);
  CHECK(Turns("for (int i = 0; i < g[0]; i++)").isGuess);
  CHECK(Turns("for (int i = 0; i < n && r < 4; i++)").isGuess);
}
