// Which reductions stay operators, and which are split into terms and a fold.
#include "compiled.h"
#include "support/Text.h"

using namespace brcc;

namespace {

bool hasTerms(const std::string &type, const std::string &body) {
  const Compiled compiled(cat("typedef struct { int n; float v[3]; } S;"
                              "kernel float plus(float a, float b) { return a + b; }"
                              "reduce void k(int c, float g[], ",
                              type, " x<>, reduce ", type, " t<>) { ", body, " }"));
  return !compiled.analysis.module.kernels.at(0).parts.empty();
}

using Cases = std::initializer_list<std::pair<const char *, const char *>>;

} // namespace

TEST_CASE("a body that combines two partial results stays an operator") {
  for (const auto &each : Cases{
           {"float", "t += x;"},
           {"float", "float y = x; t = plus(y, t);"},
           {"float", "if (x > t) t = x;"},
           {"float", "if (x > t || isnan(x)) t = x;"},
           {"float", "t = min(t + x, 9);"},
           {"float", "t = t + x + t * x;"},
           {"float", "t = x - t;"},
           {"float", "t = x;"},
           {"float", "if (c) t += x; else t *= x;"},
           {"uchar", "t = x < t ? x : t;"},
           {"int", "t = t && x;"},
           {"int", "t = t + x + c;"},
           {"float", "t = x + t + g[c];"},
           {"float", "t = x * 0.5 * c * t;"},
           {"float2", "t.x = g[0] + x.x + t.x; t.y = x.y * c * t.y;"},
           {"fixed", "t = max(t, x);"},
           {"float2", "t = float2(t.x + x.x, max(x.y, t.y));"},
           {"S", "t.n += x.n;"},
           {"S", "t.n += x.n; for (int i = 0; i < 3; i++) t.v[i] += x.v[i];"},
           {"S", "for (int i = 0; i < c; i++) if (x.v[i] < t.v[i]) t.v[i] = x.v[i];"},
           {"S", "for (int i = 0; i < 3; i++) t.v[i] = plus(t.v[i], x.v[i]);"},
       }) {
    CAPTURE(std::string(each.second));
    CHECK_FALSE(hasTerms(each.first, each.second));
  }
}

TEST_CASE("a body that changes, repeats or skips its input has terms") {
  for (const auto &each : Cases{
           {"float", "t += x * x;"},
           {"float", "t -= x;"},
           {"float", "t = max(t, fabs(x));"},
           {"float", "if (x > 0) t += x;"},
           {"float", "if (x > 0 && x < t) t = x;"},
           {"float", "t += x; t += x;"},
           {"float", "for (int i = 0; i < 2; i++) t += x;"},
           {"float", "t += (int)x;"},
           {"int", "t++;"},
           {"int", "t += x + c;"},
           {"float", "t *= x * c;"},
           {"float", "t = x * c + t;"},
           {"float", "t = x * x * c * t;"},
           {"float", "t = t + x + g[x];"},
           {"uchar", "if (8 > t) t = 8;"},
           {"float2", "t += x.yx;"},
           {"S", "t.v[x.n] += x.v[x.n];"},
           {"S", "for (int i = 0; i < x.n; i++) t.v[i] += x.v[i];"},
           {"S", "for (int i = 0; i < 3; i++) t.v[i] += x.v[2 - i];"},
           {"S", "for (int i = 0; i < 3; i++) if (x.v[i] > 0) t.v[i] += x.v[i];"},
           {"S", "if (x.n < 0) return; for (int i = 0; i < 3; i++) t.v[i] += x.v[i];"},
       }) {
    CAPTURE(std::string(each.second));
    CHECK(hasTerms(each.first, each.second));
  }
}
