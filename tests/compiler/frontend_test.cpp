#include "compiled.h"
#include "ir/Analysis.h"

using namespace brcc;

namespace {

std::string irOf(const std::string &statement, bool contract = true) {
  Compiled compiled("kernel void k(float f, double d, int i, out float r<>, out double s<>) {" +
                        statement + "}",
                    contract);
  return ir::print(compiled.kernel());
}

std::string hostTextOf(const std::string &source) {
  std::string text;
  for (const ir::HostCode::Segment &segment : Compiled(source).hostCode(".").segments)
    text += segment.text;
  return text;
}

} // namespace

TEST_CASE("an unsuffixed literal is a double only where it meets one") {
  CHECK(holds(irOf("r = f * 0.5;"), "(* f 0.5:float)"));
  CHECK(holds(irOf("s = d * 0.1;"), "(* d 0.1:double)"));
  CHECK(holds(irOf("s = i / 3.0;"), "(/ (double i) 3:double)"));
  CHECK(holds(irOf("r = i / 3.0;"), "(/ (float i) 3:float)"));
}

TEST_CASE("only a product within one expression is fused") {
  CHECK(holds(irOf("r = f - f * 2;"), "(fma (- f) 2:float f)"));
  CHECK_FALSE(holds(irOf("float p = f * f; r = p + f;"), "fma"));
  CHECK_FALSE(holds(irOf("r = f * f + f;", false), "fma"));
}

TEST_CASE("host code keeps its bytes and its lines") {
  std::string host =
      "template <class T> bool f(T a, T b) { return a < b && g<T>(a) > b; } // x<1>;\n"
      "std::vector<int> v, w;\n";
  CHECK(holds(hostTextOf("kernel void k(out float r<>) {\nr = 1;\n}\n" + host), "\n\n\n" + host));
}

TEST_CASE("streams and other variables may share a declaration") {
  CHECK(holds(hostTextOf("void f(int n) { float a<n, 2>, x; }"),
              "::brook::stream a = ::brook::stream::create<float>(n, 2); float"));
}
