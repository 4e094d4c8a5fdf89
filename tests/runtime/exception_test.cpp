// brook::throwErrors().
#include "process.h"

#include <regex>

namespace {

#define HOSTING(outcome, scenario, number, ...)                                                    \
  const Outcome outcome = runProgram({HOSTS_PATH, scenario, std::to_string(number)}, __VA_ARGS__); \
  INFO("stdout:\n", (outcome).out, "stderr:\n", (outcome).err)

bool printed(const Outcome &outcome, const std::string &pattern) {
  return outcome.status == 0 && std::regex_match(outcome.out, std::regex(pattern));
}

} // namespace

TEST_SUITE_BEGIN("exceptions");

TEST_CASE("a mistake throws the message that it would print, and the streams go on unchanged") {
  const std::string prefix = "brook: error: ";
  for (const std::string &backEnd : bothBackEnds)
    for (int number = 0; number < 22; ++number) {
      HOSTING(plain, "mistake", number, {backEnd, "WITHOUT_EXCEPTIONS=1"});
      const size_t start = plain.err.find(prefix);
      REQUIRE(start != std::string::npos);
      HOSTING(run, "mistake", number, {backEnd});
      CHECK(run.status == 0);
      CHECK(run.lines("brook: |runtime error") == 0);
      CHECK(run.out ==
            "caught " + plain.err.substr(start + prefix.size()) + "1 0 3 \n7 8 9 \n2 0 6 \n");
    }
}

TEST_CASE("a missing device or a bad variable throws each time") {
  HOSTING(absent, "no_device", 0, {"OCL_ICD_VENDORS=" + freshFolder("no-vendors")});
  CHECK(printed(absent, "(caught .*no OpenCL device was found.*\n){2}"));
  HOSTING(bad, "no_device", 0, {"BRT_CHECK=yes"});
  CHECK(printed(bad, "(caught .*BRT_CHECK is 'yes'.*\n){2}"));
}

TEST_CASE("a finding of BRT_CHECK or BRT_VERIFY throws, and its launch is undone") {
  for (const std::string &backEnd : bothBackEnds) {
    HOSTING(run, "findings", 0, {backEnd, "BRT_CHECK=1"});
    CHECK(printed(run, "(caught check: .*integer division of 60 by zero.*\n){2}"
                       "caught check: .*never written.*\n7 8 9 \n"));
  }
  for (const char *mode : {"BRT_OPT=1", "BRT_OPT=2"}) {
    const std::string folder = freshFolder("thrown-verdict");
    HOSTING(run, "miscompiled", 0,
            {throughLayer, "LAYER_MISCOMPILE=always", "BRT_VERIFY=1", "BRT_LANES=0", mode,
             "BRT_CACHE_DIR=" + folder, "BRT_VERIFY_DIR=" + folder});
    CHECK(printed(run, "caught verify: error: kernel 'shift_plus_abs'(.*\n)+7 8 9 \n"));
  }
}

TEST_CASE("a waiting call that fails takes with it only the calls that need its results") {
  HOSTING(run, "deferred", 0, {throughLayer, "LAYER_FAIL_CALL=clEnqueueNDRangeKernel:3"});
  CHECK(printed(run, "nothing\ncaught kernel 'twice' .*\n2 4 \n-1 -2 \n-5 -6 \n"));
}

TEST_CASE("a failure where nothing may throw waits for the next call, or else for the exit") {
  const auto broken = [] {
    return Environment{throughLayer, "LAYER_BREAK_BUILD=1", "BRT_OPT=2",
                       "BRT_CACHE_DIR=" + freshFolder("unseen")};
  };
  for (const int where : {0, 1}) {
    HOSTING(run, "unseen", where, broken());
    CHECK(printed(run, "nothing\ncaught kernel 'opposite' .*could not build it(.*\n)+nothing\n"));
  }
  HOSTING(last, "unseen", 2, broken());
  CHECK(last.status == 1);
  CHECK(last.lines("^brook: error: kernel 'opposite' .*could not build it") == 1);
}

TEST_CASE("a program that catches survives the failure of any one OpenCL call") {
  const auto retrying = [](const std::string &variable) {
    return runProgram({PLAIN_HOSTS_PATH, "retrying"}, {throughLayer, "BRT_RUNTIME=", variable});
  };
  retrying("LAYER_REPORT=0");
  const Outcome healthy = retrying("LAYER_REPORT=1");
  std::smatch calls;
  REQUIRE(std::regex_search(healthy.err, calls, std::regex(R"(calls=(\d+))")));
  for (int call = 1; call <= std::stoi(calls[1]); ++call) {
    const Outcome run = retrying("LAYER_FAIL_CALL=" + std::to_string(call));
    INFO("call ", call, ", stderr:\n", run.err);
    CHECK(run.out == "-160000 -8\n");
    CHECK((run.status == 0 || run.lines("the last work on .* did not finish") == 1));
  }
}

TEST_CASE("an array that the compiler can see is too short is refused") {
  HOSTING(run, "overrun", 0, {});
  CHECK(printed(run, "(caught .*array of int has 12 bytes, but the stream has 16\n){2}"));
}

TEST_SUITE_END();
