// No program is known to make brcc write invalid OpenCL C, so this hands some to its check.
#include "driver/Validate.h"
#include "frontend/diagnostics/Render.h"

#include <cstdio>

int main() {
  using namespace brcc;
  Diagnostics diagnostics;
  Source source({.path = "empty.br", .contents = ""}, diagnostics);
  diagnostics.report(diag::Internal)
      << opencl::validate("kernel void k(global float *r) { *r = x; }");
  std::fputs(renderText(source, diagnostics.sorted(), false).c_str(), stdout);
}
