// How the runtime runs reductions with terms, extents and wide atomics.
#include "process.h"

#define PLAY(outcome, scenario, ...)                                                               \
  const Outcome outcome = runProgram({LANGUAGE_PATH, scenario}, {__VA_ARGS__});                    \
  INFO("stdout:\n", (outcome).out, "stderr:\n", (outcome).err)

namespace {

/// The sums of the squares below 65536 and below 256, and the corners of a view.
const std::string termsOutput = "93822844764160\n5559680 257 65520\n";
const std::string extremesOutput = "-196605000000000 1099511627775\n";
const Environment cpuAndGpu{"LAYER_GPUS=", "LAYER_GPUS=1"};

} // namespace

TEST_SUITE_BEGIN("language");

TEST_CASE("terms need no stream from the first call on") {
  for (const std::string &device : cpuAndGpu) {
    PLAY(fused, "terms", throughLayer, device, "BRT_PROFILE=1");
    CHECK(fused.out == termsOutput);
    CHECK(fused.lines("kernel +inner +2 ") == 1);
    CHECK(fused.lines("kernel +range +1 ") == 1);
    CHECK(fused.lines("temporary stream") == 0);
  }
  PLAY(stored, "terms", "BRT_FUSE=0", "BRT_PROFILE=1");
  CHECK(stored.out == termsOutput);
  CHECK(stored.lines("temporary stream") == 1);
  CHECK(stored.lines("2 times: kernel 'inner'") == 1);
}

TEST_CASE("terms are stored if their fused form fails") {
  PLAY(run, "terms", throughLayer, "LAYER_REFUSE=1", "BRT_CACHE_DIR=");
  CHECK(run.out == termsOutput);
  CHECK(run.lines("kernel 'inner' .* stores its terms, which is slower") == 1);
}

TEST_CASE("BRT_VERIFY compares the terms, their fold, and both as one") {
  PLAY(run, "terms", "BRT_VERIFY=1");
  CHECK(run.out == termsOutput);
  CHECK(run.lines("verify: 9 launches agreed") == 1);
}

TEST_CASE("BRT_CHECK names the place in a term") {
  for (const std::string &backEnd : bothBackEnds) {
    PLAY(run, "outside", "BRT_CHECK=1", backEnd);
    CHECK(run.lines("language.br:11:.* kernel 'looked_up': the gather 'table'.* index 4") == 1);
  }
}

TEST_CASE("shapes that do not fit a reduction are named") {
  PLAY(uneven, "uneven");
  CHECK(uneven.status == 1);
  CHECK(uneven.lines("'total' .* must divide that of the inputs together, <4, 6>") == 1);
  PLAY(empty, "empty");
  CHECK(empty.status == 1);
  CHECK(empty.lines("argument 'b' .* is empty") == 1);
}

TEST_CASE("extents keep no kernel from its fast form") {
  for (const std::string &device : cpuAndGpu) {
    PLAY(run, "extents", throughLayer, device, "BRT_OPT=2", "BRT_PROFILE=1");
    CHECK(run.lines("fused in tiles.*times roll") == 1);
    CHECK(run.lines("launch.*: .*neighbourhood") == 1);
    CHECK(run.lines("launch.*: tiles.* share .*panels") == 1);
  }
}

TEST_CASE("the extended atomics are made from the base ones") {
  for (const std::string &device : cpuAndGpu)
    for (const char *forms : {"BRT_OPT=0", "BRT_OPT=2"}) {
      PLAY(run, "two_kinds", throughLayer, device, forms,
           "LAYER_LACKS=cl_khr_int64_extended_atomics");
      CHECK(run.out == extremesOutput);
      CHECK(run.err.empty());
    }
}

TEST_CASE("without wide atomics, sums and bits go in halves, and all else is refused") {
  const std::string lacks = "LAYER_LACKS=cl_khr_int64_base_atomics";
  for (const std::string &device : cpuAndGpu)
    for (const char *forms : {"BRT_OPT=0", "BRT_OPT=2"}) {
      PLAY(run, "in_halves", throughLayer, device, forms, lacks);
      CHECK(run.out == "-1073709056 98304000000000\n1099511627808 0\n");
      CHECK(run.err.empty());
    }
  for (const auto &[scenario, kernel] :
       {std::pair("two_kinds", "extremes"), std::pair("old_values", "ticket"),
        std::pair("doubles", "real")}) {
    PLAY(run, scenario, throughLayer, lacks);
    CHECK(run.status == 1);
    CHECK(run.lines(std::string("kernel '") + kernel + "' .* need cl_khr_int64_base_atomics") == 1);
  }
}

TEST_SUITE_END();
