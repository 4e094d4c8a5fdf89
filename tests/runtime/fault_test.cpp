// The runtime under a failing driver, and at exit.
#include "process.h"

#include <regex>

namespace {

long reported(const Outcome &outcome, const std::string &figure) {
  std::smatch match;
  REQUIRE(std::regex_search(outcome.err, match, std::regex("layer:.* " + figure + R"(=(\d+))")));
  return std::stol(match[1]);
}

/// Fails the first call, then the second, and so on to the last.
void failEachCall(Environment environment) {
  const std::string answer = "10 6 10 6 0\n";
  environment.insert(environment.end(), {throughLayer, "LAYER_REPORT=1"});
  runScenario("recovering", environment);
  RUN(healthy, "recovering", environment);
  REQUIRE(healthy.out == answer);
  // Uploads in flight hold an event each, and a failure can change how many there are.
  const long mostHandles = reported(healthy, "handles") + 1;

  int recovered = 0;
  environment.emplace_back();
  for (long call = 1; call <= reported(healthy, "calls"); ++call) {
    environment.back() = "LAYER_FAIL_CALL=" + std::to_string(call);
    INFO(environment.back());
    RUN(run, "recovering", environment);
    CHECK((run.status == 0 || run.lines("failed: .*CL_OUT_OF_RESOURCES") > 0));
    CHECK((run.status == 0 || run.status == 1));
    CHECK((run.out == answer || run.lines("no OpenCL device was found") > 0));
    CHECK(run.lines("Sanitizer|runtime error") == 0);
    CHECK(reported(run, "handles") <= mostHandles);
    recovered += run.lines("^caught") > 0 && run.out == answer ? 1 : 0;
  }
  CHECK(recovered > 30);
}

} // namespace

TEST_SUITE_BEGIN("faults");

TEST_CASE("any one OpenCL call may fail on a CPU") { failEachCall({}); }
TEST_CASE("any one OpenCL call may fail on a GPU") { failEachCall({"LAYER_GPUS=1"}); }

TEST_CASE("a lost device is named") {
  RUN(run, "clean", {throughLayer, "LAYER_LOSE_DEVICE=clEnqueueNDRangeKernel"});
  CHECK(run.status == 1);
  CHECK(run.lines("kernel 'twice' .*the device is lost") == 1);
}

TEST_CASE("a status has words and a name") {
  RUN(run, "clean", {throughLayer, "LAYER_LOSE_DEVICE=clCreateKernel", "LAYER_STATUS=-46"});
  CHECK(run.lines(R"(clCreateKernel failed: .*lacks the kernel \(CL_INVALID_KERNEL_NAME\))") == 1);
}

TEST_CASE("a launch that finds the device full is tried once more") {
  RUN(once, "clean", {throughLayer, "LAYER_FULL=1"});
  CHECK(once.out + once.err == "2 4 6 \n");
  RUN(twice, "clean", {throughLayer, "LAYER_FULL=2"});
  CHECK(twice.status == 1);
  CHECK(twice.lines("kernel 'twice' .*the device is out of memory") == 1);
}

TEST_CASE("a failure late in a long run of launches leaves no result") {
  Environment environment{throughLayer, "LAYER_GPUS=1", "BRT_FUSE=0"};
  RUN(healthy, "long_run", environment);
  CHECK(healthy.out + healthy.err == "244 \n");
  environment.emplace_back("LAYER_FAIL_CALL=clEnqueueNDRangeKernel:400");
  RUN(run, "long_run", environment);
  CHECK(run.status == 1);
  CHECK(run.out.empty());
  CHECK(run.lines("failed: .*CL_OUT_OF_RESOURCES") > 0);
}

TEST_CASE("a forked child may exit, and stops with a message if it uses the device") {
  // A sanitizer's child hangs if another thread held its allocator's lock at the fork.
  const Outcome run = runProgram({PLAIN_SCENARIOS_PATH, "forking"});
  CHECK(run.status == 0);
  CHECK(run.out == "5 1 1 2 4 6 \n");
  CHECK(run.lines(R"(cannot be used after fork\(\))") == 2);
  RUN(reference, "forking", {"BRT_RUNTIME=cpu"});
  CHECK(reference.out == "5 5 0 \n5 2 4 6 \n");
}

TEST_CASE("an offset that splits a group is refused if a syncGroup() depends on it") {
  for (const std::string &backEnd : bothBackEnds) {
    RUN(run, "split_group", {backEnd});
    CHECK(run.status == 1);
    CHECK(run.out == "0 0 0 0 7 6 5 4 8 9 10 11 \n");
    CHECK(run.lines("only part of a group .* offset in x, 2, ") == 1);
  }
}

TEST_CASE("a failed build shows the driver's log") {
  RUN(run, "clean",
      {throughLayer, "LAYER_BREAK_BUILD=1", "BRT_CACHE_DIR=" + freshFolder("broken")});
  CHECK(run.status == 1);
  CHECK(run.lines("kernel 'twice' .*could not build it") == 1);
  CHECK(run.lines("broken on purpose") >= 1);
}

TEST_CASE("an error on a plain stream prints one line and exits with 1") {
  const std::pair<const char *, const char *> cases[] = {
      {"mismatch", R"(kernel 'twice' \(.*:9\): argument 'a' \(float<1>\) has elements of type)"},
      {"negative_extent", "cannot create the stream float<-3, 2>: an extent is negative"},
      {"too_large", "cannot create the stream float<1073741824, 1048576>: .* 4 PiB"},
      {"wrapping_position", R"(cannot count the launch's 3000000000 .*\(uint\)instance\(\).x)"},
      {"write_mask", "a write mask needs Direct3D or OpenGL"}};
  for (const std::string &backEnd : bothBackEnds)
    for (const auto &[scenario, message] : cases) {
      RUN(run, scenario, {backEnd});
      CHECK(run.status == 1);
      CHECK(run.out.empty());
      CHECK(run.lines(message) == 1);
      CHECK(run.lines("^brook: ") == 1);
    }
}

TEST_CASE("an error that nobody reads is printed once") {
  RUN(run, "unread_error");
  CHECK(run.err == "brook: error: cannot read into the stream int<2>: the host pointer is null\n");
}

TEST_CASE("exit() with work in flight keeps its status, also while the driver is compiling") {
  for (const char *scenario : {"exit_in_flight", "exit_from_thread"}) {
    const std::string cold = freshFolder("cold");
    RUN(run, scenario, {"BRT_CACHE_DIR=" + cold, "POCL_CACHE_DIR=" + cold});
    CHECK(run.status == 7);
    CHECK(run.out == (scenario == std::string("exit_in_flight") ? "1024 2048 \n" : ""));
    CHECK(run.err.empty());
  }
}

TEST_SUITE_END();
