// Which calls are fused, and that programs cannot tell.
#include "process.h"

#include <map>

namespace {

Outcome runFusing(const std::string &scenario, Environment environment = {},
                  const char *program = FUSION_PATH) {
  environment.insert(environment.begin(), {"BRT_OPT=2", "BRT_PROFILE=1"});
  return runProgram({program, scenario}, environment);
}

#define FUSING(outcome, ...)                                                                       \
  const Outcome outcome = runFusing(__VA_ARGS__);                                                  \
  INFO("stdout:\n", (outcome).out, "stderr:\n", (outcome).err)

/// A line of the profile, from a pattern in which @ stands for a place in the source.
std::string fused(const std::string &manner, const std::string &calls,
                  const std::string &count = "1") {
  std::string pattern = "^  " + count + " launch(es)?: fused " + manner + "[a-z ]*: ";
  for (const char c : calls)
    pattern += c == '@' ? R"( \([^)]*fusion[_a-z]*\.br:\d+\))" : std::string(1, c);
  return pattern + '$';
}

const Environment inLanes{}, inGroups{throughLayer, "LAYER_GPUS=1"};

} // namespace

TEST_SUITE_BEGIN("fusion");

TEST_CASE("each kind of sequence becomes one launch, with the values of plain C++") {
  const std::map<std::string, std::vector<std::string>> launches{
      {"maps",
       {fused("as one map", "multiply@, negate@, add@"), fused("as one map", "negate@, offset@"),
        fused("as one map", "offset@, subtract@"), fused("as one map", "2 times offset@")}},
      {"folds",
       {fused("with the maps inside", "multiply@, sum@"),
        fused("with the maps inside", "negate@, plus@"),
        fused("with the maps inside", "offset@, plus@"), fused("as one map", "is_odd@, compact"),
        fused("as one map", ".*negate@, odd_ones@")}},
      {"rows", {fused("along rows", "most@, subtract@, power@, plus@, negate@, add@")}},
      {"tiles", {fused("in tiles", "4 times grow@"), fused("in tiles", "2 times roll@")}},
      {"epilogue",
       {fused("as one map", "product@, negate@", "[1-5]"), "launch.*: tiles.* share .*panels"}}};
  for (const auto &[scenario, lines] : launches) {
    for (const Environment &device : {inLanes, inGroups}) {
      FUSING(run, scenario, device);
      CHECK(run.out == "0\n");
      CHECK(run.lines("warning") == 0);
      for (const std::string &line : lines) {
        INFO(line);
        CHECK(run.lines(line) >= 1);
      }
    }
    FUSING(apart, scenario, {"BRT_FUSE=0", "BRT_OPT=1"});
    CHECK(apart.out == "0\n");
    CHECK(apart.lines("fusion on|fused") == 0);
  }
}

TEST_CASE("the profile says what stopped fusion") {
  FUSING(run, "obstacles");
  CHECK(run.out == "0\n");
  CHECK(run.lines(
            R"(reverse \(.*:23\) did not join negate \(.*:19\), because it gathers the result)") ==
        1);
  CHECK(run.lines(R"(nothing joined reverse \(.*:23\), because a stream was transferred)") == 1);
  FUSING(wrong, "maps", {"BRT_FUSE=maybe"});
  CHECK(wrong.lines("BRT_FUSE is 'maybe', but must be 0 or 1") == 1);
}

TEST_CASE("calls stay apart where fusing would lose") {
  FUSING(run, "losses");
  CHECK(run.out == "0\n");
  CHECK(run.lines("from_block .* did not join to_block .* would not fit in registers") == 1);
  CHECK(run.lines("add_item .* did not join add_item .* too many arguments") == 1);
  CHECK(run.lines("add .* did not join four_times .* it would be no faster") == 1);
  CHECK(run.lines(": fused") == 0);
}

TEST_CASE("a loop is built once whatever its constants, and no turn is left out") {
  FUSING(run, "repeating", {"BRT_CACHE_DIR=" + freshFolder("repeating")});
  CHECK(run.out == "0\n");
  CHECK(run.lines(fused("as one map", "negate@, offset@", "100")) == 1);
  CHECK(run.lines("build +from source +1 ") == 1);
}

TEST_CASE("a reduction to the host stores its input only once the program is seen to read that") {
  FUSING(run, "to_host");
  CHECK(run.out == "0\n");
  CHECK(run.lines(fused("with the maps inside", "offset@, plus@", "6")) == 1);
  CHECK(run.lines(fused("along rows", "offset@, plus@", "2")) == 1);
}

TEST_CASE("a stream that dies in the queue takes no memory") {
  FUSING(run, "unstored", {}, PLAIN_FUSION_PATH);
  // On a busy machine, the queue's own thread may come between the two calls.
  CHECK((run.out == "unstored\n0\n" || run.lines("turned to other work") > 0));
  CHECK(runFusing("unstored", {"BRT_FUSE=0"}, PLAIN_FUSION_PATH).out == "stored\n0\n");
}

TEST_CASE("memory stays bounded in a program that never reads") {
  CHECK(runFusing("endless", {"BRT_PROFILE=0"}, PLAIN_FUSION_PATH).out == "bounded\n0\n");
}

TEST_CASE("a fused kernel is built once it pays, and then used from the cache") {
  const Environment byDefault{"BRT_OPT=1", "BRT_CACHE_DIR=" + freshFolder("paying")};
  FUSING(brief, "few_steps", byDefault, PLAIN_FUSION_PATH);
  CHECK(brief.lines(": fused") == 0);
  CHECK(brief.lines("not fused, because there was too little work to repay a build") >= 1);
  CHECK(brief.lines("not fused, because a kernel's first call runs at once: offset") == 1);
  FUSING(lasting, "many_steps", byDefault, PLAIN_FUSION_PATH);
  CHECK(lasting.lines(fused("as one map", "16 times offset@", R"(\d{5})")) == 1);
  FUSING(again, "few_steps", byDefault, PLAIN_FUSION_PATH);
  CHECK(again.lines(fused("as one map", "16 times offset@", R"(\d{3})")) == 1);
  CHECK(brief.out + lasting.out + again.out == "0\n0\n0\n");
}

TEST_CASE("large first calls are fused at once, which spares a build") {
  FUSING(run, "large_once", {"BRT_OPT=1", "BRT_CACHE_DIR=" + freshFolder("large")},
         PLAIN_FUSION_PATH);
  CHECK(run.out == "0\n");
  // On a busy machine, the queue's own thread may start the first call.
  CHECK(run.lines("build +from source +1 |the program turned to other work") >= 1);
}

TEST_CASE("work starts while the program does something else, or polls") {
  for (const char *scenario : {"overlapping", "polling"}) {
    FUSING(run, scenario, {"BRT_DUMP=" + freshFolder("waiting")});
    CHECK(run.out == "0\n");
  }
}

TEST_CASE("no call keeps a stream alive while that is copied to the host") {
  CHECK(runFusing("dying").out == "0\n");
}

TEST_CASE("threads share a queue") {
  FUSING(run, "threads", {}, TSAN_FUSION_PATH);
  CHECK(run.out == "0\n");
  CHECK(run.status == 0);
}

TEST_CASE("exit() runs the calls that wait, and keeps its status") {
  const std::string cold = freshFolder("cold-exit");
  FUSING(run, "leaving", {"BRT_CACHE_DIR=" + cold, "POCL_CACHE_DIR=" + cold});
  CHECK(run.status == 7);
  CHECK(run.lines(fused("as one map", "offset@, negate@")) == 1);
}

TEST_CASE("a fused form that fails gives way to the calls, with one warning") {
  FUSING(
      run, "failing",
      {throughLayer, "LAYER_BREAK_BUILD=first", "BRT_CACHE_DIR=" + freshFolder("broken-fusion")});
  CHECK(run.out == "0\n");
  CHECK(run.lines(R"(warning: offset \(.*:18\), negate \(.*:19\), .* run one by one)") == 1);
  CHECK(run.lines("^(t|r|apart): ") == 0);
}

TEST_CASE("a call that fails later is named, and its error follows its results") {
  FUSING(run, "failing",
         {throughLayer, "LAYER_BREAK_BUILD=1", "BRT_CACHE_DIR=" + freshFolder("broken-calls")});
  CHECK(run.status == 0);
  CHECK(run.lines(R"(^(t|r|apart): kernel 'offset' \(.*:18\): .*could not build it)") == 3);
}

TEST_CASE("an error on the queue's own thread ends the program on one of the program's") {
  FUSING(run, "failing_unseen", {throughLayer, "LAYER_LOSE_DEVICE=clEnqueueNDRangeKernel"});
  CHECK(run.status == 1);
  CHECK(run.out == "still here\n");
  CHECK(run.lines(R"(error: kernel 'negate' \(.*:19\): .*the device is lost)") == 1);
}

TEST_CASE("assert and BRT_CHECK name the kernel and its line") {
  FUSING(asserted, "reporting");
  CHECK(asserted.status == 1);
  CHECK(asserted.lines(R"(fusion.br:34.*a >= 0)") == 1);
  CHECK(asserted.lines(fused("as one map", "offset@, invert@, negate@")) == 1);
  FUSING(checked, "reporting", {"BRT_CHECK=1"});
  CHECK(checked.lines("fusion.br:35.*zero") == 1);
}

TEST_CASE("BRT_VERIFY compares a fused launch with its calls") {
  for (const char *scenario : {"maps", "folds", "rows", "tiles", "to_host"}) {
    FUSING(run, scenario, {"BRT_VERIFY=1"});
    CHECK(run.out == "0\n");
    CHECK(run.status == 0);
    CHECK(run.lines(": fused") >= 1);
  }
  FUSING(run, "rows",
         {"BRT_VERIFY=1", throughLayer, "LAYER_MISCOMPILE=fused",
          "BRT_CACHE_DIR=" + freshFolder("miscompiled-fusion")});
  CHECK(run.out == "0\n");
  CHECK(run.status == 1);
  CHECK(
      run.lines(
          R"(verify: error: one launch for most \(.*:37\), .* differs from the calls one by one)") ==
      1);
  CHECK(run.lines(R"(kernel 'negate' \(.*:19\) gives r\[0\]\[0\] = .* alone, and .* fused)") == 1);
}

TEST_SUITE_END();
