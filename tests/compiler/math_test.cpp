// Whose math a program gets. tests/math/ checks the results.
#include "codegen/Form.h"
#include "compiled.h"
#include "driver/Validate.h"
#include "ir/Analysis.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"
#include "ir/math/Library.h"

#include <regex>

using namespace brcc;

namespace {

std::string sourceFor(ir::Math math, const Target &target, unsigned lanes = 1) {
  Compiled compiled("kernel void k(float x<>, out float r<>) { r = exp(x) / sqrt(x); }");
  ir::Module &module = compiled.analysis.module;
  module.math = math;
  const Schedule schedule{.optimised = true, .dense = true, .chunked = lanes > 1, .lanes = lanes};
  std::string source = Form(module, module.kernels.back(), schedule, target).source;
  CHECK(opencl::validate(source) == "");
  return source;
}

bool callsDriversExp(const std::string &source) {
  return std::regex_search(source, std::regex(R"(\bexp\()"));
}

} // namespace

TEST_CASE("the math functions are sound, use only exact operations, and floats need no doubles") {
  ir::math::Library library;
  for (const ir::Intrinsic &intrinsic : ir::intrinsics())
    for (const ir::Scalar scalar : {ir::Scalar::Float, ir::Scalar::Double})
      for (const unsigned width : {1U, ir::laneCount}) {
        CAPTURE(intrinsic.name);
        const ir::Function *function = library.find(intrinsic, {scalar, width});
        REQUIRE((function || !intrinsic.approximate));
        if (!function)
          continue;
        for (const ir::Function *each : ir::withCallees({function}))
          CHECK(ir::verify(*each) == "");
        CHECK_FALSE(function->effects.approximate);
        CHECK(function->effects.usesDouble == (scalar == ir::Scalar::Double));
      }
}

TEST_CASE("only -fvendor-math and -ffast-math call the driver's functions") {
  for (const unsigned lanes : {1U, ir::laneCount}) {
    CHECK_FALSE(callsDriversExp(sourceFor(ir::Math::Own, {}, lanes)));
    CHECK(callsDriversExp(sourceFor(ir::Math::Vendor, {}, lanes)));
    CHECK(callsDriversExp(sourceFor(ir::Math::Fast, {}, lanes)));
  }
}

TEST_CASE("quotients and roots are corrected where a device needs it, unless math is fast") {
  const Target loose{.roundsCorrectly = false};
  for (const char *name : {"brook_quotient_float", "brook_root_float"}) {
    CHECK(holds(sourceFor(ir::Math::Own, loose), name));
    CHECK(holds(sourceFor(ir::Math::Vendor, loose, ir::laneCount), name));
    CHECK_FALSE(holds(sourceFor(ir::Math::Fast, loose), name));
    CHECK_FALSE(holds(sourceFor(ir::Math::Own, {}), name));
  }
}

TEST_CASE("a driver whose vectoriser spoils large kernels is kept from it") {
  CHECK(holds(sourceFor(ir::Math::Own, {.faults = {.misvectorises = true}}), "vec_type_hint"));
  CHECK_FALSE(holds(sourceFor(ir::Math::Own, {}), "vec_type_hint"));
}
