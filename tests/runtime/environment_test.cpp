// Choosing a device, the cache, the profile and memory use.
#include "process.h"

#include <fstream>
#include <future>

TEST_SUITE_BEGIN("environment");

TEST_CASE("without OpenCL a program runs on the reference back end, unless it demands OpenCL") {
  const std::string noDrivers = "OCL_ICD_VENDORS=" + freshFolder("vendors");
  RUN(fallback, "clean", {noDrivers, "BRT_RUNTIME="});
  CHECK(fallback.out == "2 4 6 \n");
  CHECK(fallback.lines("reference back end") == 1);
  CHECK(fallback.lines(".") == 1);

  RUN(demanded, "clean", {noDrivers, "BRT_RUNTIME=cal"});
  CHECK(demanded.status == 1);
  CHECK(demanded.lines("no OpenCL device was found; install .*pocl-opencl-icd") == 1);
}

TEST_CASE("a device that cannot run kernels is never chosen, and the reason is given") {
  for (const auto &[kind, reason] : {std::pair("LAYER_DEVICE=old", "kernels need OpenCL 1.2"),
                                     std::pair("LAYER_DEVICE=embedded", "no 64-bit integers")}) {
    RUN(fallback, "clean", {throughLayer, kind, "BRT_RUNTIME="});
    CHECK(fallback.out == "2 4 6 \n");
    CHECK(fallback.lines(std::string(reason) + ".* reference back end") == 1);
    RUN(named, "clean", {throughLayer, kind, "BRT_DEVICE=0"});
    CHECK(named.status == 1);
    CHECK(named.lines(std::string("cannot be used: .*") + reason) == 1);
  }
}

TEST_CASE("a variable with a bad value is named") {
  for (const std::string variable : {"BRT_RUNTIME=vulkan", "BRT_DEVICE=99", "BRT_CHECK=yes",
                                     "BRT_CHECK_TURNS=-1", "BRT_VERIFY_TOLERANCE=nan"}) {
    RUN(run, "clean", {variable});
    CHECK(run.status == 1);
    CHECK(run.lines(variable.substr(0, variable.find('=')) + " is '") == 1);
  }
}

TEST_CASE("brook-devices marks the chosen device") {
  const auto chosen = [](const std::string &variable) {
    const std::string out =
        runProgram({DEVICES_PATH}, {throughLayer, "LAYER_GPUS=1", variable}).out;
    return out.substr(out.find('*'), 5);
  };
  CHECK(chosen("BRT_DEVICE=0") == "* 0  ");
  CHECK(chosen("BRT_ADAPTER=1") == "* 1  ");
  CHECK(chosen("BRT_RUNTIME=cpu") == "* cpu");
}

TEST_CASE("the cache survives concurrent writers and damage") {
  const std::string folder = freshFolder("shared-cache");
  const auto run = [&] {
    return runScenario("clean", {"BRT_CACHE_DIR=" + folder, "BRT_PROFILE=1"});
  };
  const auto builds = [&](const char *origin) {
    const Outcome outcome = run();
    CHECK(outcome.out == "2 4 6 \n");
    return outcome.lines(std::string("build +") + origin);
  };
  auto rival = std::async(std::launch::async, run);
  CHECK(run().status == 0);
  CHECK(rival.get().status == 0);
  CHECK(builds("from source") == 0);

  const std::vector<std::filesystem::directory_entry> entries(
      std::filesystem::directory_iterator(folder + "/kernels"), {});
  REQUIRE(entries.size() == 1);
  std::string bytes = readFile(entries[0]);
  bytes[bytes.size() / 2] ^= 1;
  std::ofstream(entries[0].path(), std::ios::binary) << bytes;
  CHECK(builds("from source") == 1);
  CHECK(builds("from the cache") == 1);
}

TEST_CASE("a cache that cannot be written costs one warning") {
  const std::string file = freshFolder("blocked") + "/file";
  std::ofstream(file) << "not a folder";
  RUN(run, "mistakes", {"BRT_CACHE_DIR=" + file});
  CHECK(run.status == 0);
  CHECK(run.lines("warning: compiled kernels are not cached: cannot write .*Not a directory") == 1);
}

TEST_CASE("the profile counts calls, and the trace holds each") {
  for (const std::string &backEnd : bothBackEnds) {
    const std::string trace = freshFolder("trace") + "/trace.json";
    RUN(run, "mistakes", {backEnd, "BRT_TRACE=" + trace});
    CHECK(run.lines(R"(kernel +faulty +2 +\d+\.\d+ )") == 1);
    CHECK(run.lines("transfer +host to device +4 ") == 1);
    CHECK(Outcome{0, "", readFile(trace)}.lines(R"(^\{"ph":"X".*"name":"faulty","ts":.*\},?$)") ==
          2);
  }
}

TEST_CASE("a loop that makes and drops streams stays flat") {
  const Outcome run = runProgram({PLAIN_SCENARIOS_PATH, "churn"});
  // It makes 2 GiB of streams in all.
  CHECK(std::stoi(run.out) < 64);
}

TEST_CASE("a stream of more than 2^32 elements maps, gathers and reduces") {
  const Outcome run = runProgram({PLAIN_SCENARIOS_PATH, "past_32_bits"});
  if (run.lines("but the largest buffer on") == 1)
    MESSAGE("not tried, because the device is too small");
  else
    CHECK(run.out + run.err == "1 11 1 \n87\n");
}

TEST_SUITE_END();
