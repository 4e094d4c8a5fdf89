// BRT_VERIFY and BRT_OPT, against a driver that layer.cpp spoils.
#include "process.h"

namespace {

/// The cache is private, since it will hold wrong binaries.
Environment spoiled(const std::string &when, const std::string &folder, const std::string &mode) {
  return {throughLayer,
          "LAYER_MISCOMPILE=" + when,
          "BRT_CACHE_DIR=" + folder,
          "BRT_VERIFY_DIR=" + folder,
          "BRT_LANES=0",
          mode};
}

} // namespace

TEST_SUITE_BEGIN("verify");

TEST_CASE("a good driver raises no alarm") {
  for (const char *scenario : {"vendor_abs", "vendor_select", "racing", "mistakes"}) {
    RUN(run, scenario, {"BRT_VERIFY=1"});
    CHECK(run.status == 0);
    CHECK(run.lines("agreed with the reference back end") == 1);
  }
}

TEST_CASE("math agrees bit for bit, even where a kernel magnifies its rounding") {
  for (const char *scenario : {"rounding", "cancellation"}) {
    RUN(run, scenario, {"BRT_VERIFY=1", "BRT_VERIFY_TOLERANCE=0"});
    CHECK(run.status == 0);
    CHECK(run.lines("agreed with the reference back end: bit for bit$") == 1);
  }
}

TEST_CASE("the tolerance lets the driver's math and floating-point atomics pass, with a note") {
  for (const auto &[scenario, cause] : {std::pair("vendor_math", "-fvendor-math"),
                                        std::pair("real_atomics", "floating-point atomics")}) {
    Environment environment = spoiled("additions", freshFolder(scenario), "BRT_VERIFY=1");
    RUN(lenient, scenario, environment);
    CHECK(lenient.status == 0);
    CHECK(lenient.lines(std::string("note: 1 launch agreed only within 0.0001.*") + cause) == 1);
    environment.emplace_back("BRT_VERIFY_TOLERANCE=0");
    RUN(strict, scenario, environment);
    CHECK(strict.status == 1);
    CHECK(strict.lines("raise BRT_VERIFY_TOLERANCE") == 1);
  }
}

TEST_CASE("a NaN may have another payload, with a note") {
  RUN(run, "payloads", spoiled("payloads", freshFolder("payloads"), "BRT_VERIFY=1"));
  CHECK(run.status == 0);
  CHECK(run.lines("note: 1 launch gave a NaN with another sign or payload") == 1);
}

TEST_CASE("a device may flush denormals or misround quotients and roots, if it says so") {
  for (const auto &[scenario, fault, ending] :
       {std::tuple("denormals", "LAYER_OPTIONS=-cl-denorms-are-zero", "flushes denormals to zero$"),
        std::tuple("quotients", "LAYER_MISROUND=1", "back end: bit for bit$")}) {
    Environment environment{throughLayer,     fault,
                            "BRT_VERIFY=1",   "BRT_LANES=0",
                            "BRT_CACHE_DIR=", "BRT_VERIFY_DIR=" + freshFolder(scenario)};
    RUN(silent, scenario, environment);
    CHECK(silent.lines("kernel .* differs from the reference") == 1);
    environment.emplace_back("LAYER_DEVICE=loose");
    RUN(honest, scenario, environment);
    CHECK(honest.status == 0);
    CHECK(honest.lines(ending) == 1);
  }
}

TEST_CASE("both vendors' bugs are blamed on the optimiser, and BRT_OPT=0 avoids them") {
  const std::string folder = freshFolder("optimiser");
  RUN(lostAbs, "vendor_abs", spoiled("optimised", folder, "BRT_VERIFY=1"));
  CHECK(lostAbs.status == 1);
  CHECK(lostAbs.lines("kernel 'shift_plus_abs' .* in 1 of 3 elements") == 1);
  CHECK(lostAbs.lines(R"(first: +r\[2\]|inputs: +p = 2$|device: +3 |reference: 5$)") == 4);
  CHECK(lostAbs.lines("at fault: the driver's optimiser") == 1);
  CHECK(lostAbs.lines("work-around: BRT_OPT=0") == 1);

  RUN(select, "vendor_select", spoiled("optimised", folder, "BRT_VERIFY=1"));
  CHECK(select.lines("device: +0x7F739B7F|reference: 0x5B02192C") == 2);
  CHECK(select.lines("at fault: the driver's optimiser") == 1);

  RUN(avoided, "vendor_select", spoiled("optimised", folder, "BRT_OPT=0"));
  CHECK(avoided.out == "5B02192C\n");

  const std::string saved = folder + "/brook-verify-choose";
  REQUIRE(runProgram({C_COMPILER, "-Wall", "-Werror", saved + "/reproduce.c", "-lOpenCL", "-o",
                      saved + "/reproduce"})
              .status == 0);
  const Environment driver{throughLayer, "LAYER_MISCOMPILE=optimised"};
  const Outcome wrong = runProgram({"env", "-C", saved, "./reproduce"}, driver);
  CHECK(wrong.status == 1);
  CHECK(wrong.out.ends_with("WRONG: expected 0x5B02192C, got 0x7F739B7F\n"));
  CHECK(runProgram({"env", "-C", saved, "./reproduce", "-cl-opt-disable"}, driver).status == 0);
}

TEST_CASE("a fault that only brcc's tuned code has is blamed on brcc") {
  RUN(run, "vendor_abs", spoiled("tuned", freshFolder("tuned"), "BRT_VERIFY=1"));
  CHECK(run.lines("at fault: brcc") == 1);
}

TEST_CASE("a fault that nothing avoids is blamed on the device") {
  RUN(run, "vendor_abs", spoiled("always", freshFolder("always"), "BRT_VERIFY=1"));
  CHECK(run.lines("at fault: the device") == 1);
}

TEST_CASE("a reduction that is not associative is blamed itself") {
  RUN(run, "subtracting", {"BRT_VERIFY=1"});
  CHECK(run.status == 1);
  CHECK(run.lines("at fault: the reduction, which is not associative") == 1);
}

TEST_SUITE_END();
