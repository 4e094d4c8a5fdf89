// Choosing among fast forms, and what BRT_PROFILE says of it. The layer makes up the times.
#include "process.h"

#include <fstream>
#include <regex>

namespace {

/// A profiled run, which must give the right answer. On a GPU a tally has several candidates.
Outcome profiled(const std::string &cache, Environment environment,
                 const std::string &scenario = "tallies") {
  environment.insert(environment.begin(),
                     {throughLayer, "LAYER_GPUS=1", "BRT_PROFILE=1", "BRT_CACHE_DIR=" + cache});
  Outcome outcome = runProgram({PLAIN_SCENARIOS_PATH, scenario}, environment);
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "0\n");
  return outcome;
}

int buildsIn(const Outcome &outcome) {
  const std::regex row(R"(build +from (source|the cache) +(\d+) )");
  int builds = 0;
  for (std::sregex_iterator match(outcome.err.begin(), outcome.err.end(), row), end; match != end;
       ++match)
    builds += std::stoi(match->str(2));
  return builds;
}

/// Whether so many launches took the candidate with this number.
bool ran(const Outcome &outcome, int candidate, const std::string &launches) {
  std::smatch row;
  return std::regex_search(outcome.err, row,
                           std::regex("\n      " + std::to_string(candidate) + "  .{12} (.*\n)")) &&
         outcome.err.find(' ' + launches + ": " + row.str(1)) != std::string::npos;
}

/// The one entry of a cache that is not a binary.
std::filesystem::path standingsIn(const std::string &cache) {
  std::vector<std::filesystem::path> found;
  for (const auto &entry : std::filesystem::directory_iterator(cache + "/kernels"))
    if (entry.file_size() < 100)
      found.push_back(entry);
  REQUIRE(found.size() == 1);
  return found[0];
}

const std::string secondIsBest = "LAYER_TIMES=300,100,400";

} // namespace

#define PROFILE(outcome, ...)                                                                      \
  const Outcome outcome = profiled(__VA_ARGS__);                                                   \
  INFO((outcome).err)

TEST_SUITE_BEGIN("tuning");

TEST_CASE(
    "the winner is found without running a launch twice, and a later process builds only it") {
  const std::string cache = freshFolder("winner");
  PROFILE(first, cache, {"BRT_OPT=2", secondIsBest});
  CHECK(first.lines("candidates near <[0-9]+>: tuned") == 1);
  CHECK(first.lines("^      1  3.00x time ") == 1);
  CHECK(first.lines("^      2  chosen ") == 1);

  PROFILE(later, cache, {});
  CHECK(ran(later, 2, "24 launches"));
  CHECK(later.lines("^      1  lost before ") == 1);
  CHECK(buildsIn(later) == 1);
  CHECK(later.lines("build +from source") == 0);

  PROFILE(off, cache, {"BRT_TUNE=0"});
  CHECK(ran(off, 1, "24 launches"));
  CHECK(off.lines("tuning is off") == 1);

  const std::filesystem::path kept = standingsIn(cache);
  std::string bytes = readFile(kept);
  std::swap(bytes[32], bytes[33]);
  std::ofstream(kept, std::ios::binary) << bytes;
  PROFILE(damaged, cache, {"BRT_OPT=2", "LAYER_TIMES=100,200"});
  CHECK(damaged.lines("^      2  2.00x time ") == 1);

  // Another class of shapes has its own winner.
  PROFILE(smaller, cache, {"BRT_OPT=2", secondIsBest}, "smaller_tallies");
  CHECK(smaller.lines("^      2  chosen ") == 1);
  CHECK(ran(profiled(cache, {}), 1, "24 launches"));
}

TEST_CASE("a rival is built only once the launches have paid for it") {
  const std::string cache = freshFolder("rivals");
  profiled(cache, {"BRT_CANDIDATE=1"});
  PROFILE(brief, cache, {"LAYER_TIMES=1000"});
  CHECK(buildsIn(brief) == 1);
  CHECK(brief.lines("too little work to finish tuning") == 1);
  CHECK(brief.lines("^      2  not tried ") == 1);

  PROFILE(lasting, cache, {"LAYER_TIMES=3000000,1000000,4000000"});
  CHECK(lasting.lines("^      2  chosen ") == 1);
}

TEST_CASE("tuning needs neither a cache nor a clock") {
  const std::string file = freshFolder("no-cache") + "/file";
  std::ofstream(file) << "not a folder";
  PROFILE(uncached, file, {"BRT_OPT=2", secondIsBest});
  CHECK(uncached.lines("^      2  chosen ") == 1);
  CHECK(uncached.lines("warning: ") == 1);

  PROFILE(clockless, freshFolder("no-clock"), {"BRT_OPT=2", "LAYER_TIMES=0"});
  CHECK(clockless.lines("^      1  chosen ") == 1);
}

TEST_CASE("a candidate that fails gives way to the next") {
  for (const char *fault : {"LAYER_BREAK_BUILD=first", "LAYER_REFUSE=1"}) {
    PROFILE(run, freshFolder("failing"), {"BRT_OPT=2", "BRT_TUNE=0", fault});
    CHECK(run.lines("^      1  failed ") == 1);
    CHECK(ran(run, 2, "24 launches"));
    CHECK(run.lines("warning: ") == 0);
  }
  PROFILE(rival, freshFolder("failing"), {"BRT_OPT=2", "LAYER_REFUSE=2", "LAYER_TIMES=100,1,400"});
  CHECK(rival.lines("^      1  chosen ") == 1);
  CHECK(rival.lines("^      2  failed ") == 1);
}

TEST_CASE("a scan whose later step is refused starts again, as it has changed no stream") {
  PROFILE(run, freshFolder("refused"), {"BRT_OPT=2", "LAYER_REFUSE=2", "LAYER_GPUS="},
          "scan_in_place");
  CHECK(run.lines("1 launch: plain, because the fast forms failed: .*CL_OUT_OF_RESOURCES") == 1);
  CHECK(run.lines("launch(es)?: ") == 1);
}

TEST_CASE("BRT_CANDIDATE asks for one candidate, or for each in turn") {
  const std::string cache = freshFolder("asked");
  PROFILE(second, cache, {"BRT_CANDIDATE=2"});
  CHECK(ran(second, 2, "24 launches"));
  PROFILE(each, cache, {"BRT_CANDIDATE=each"});
  const int candidates = each.lines(R"(^      \d  )");
  REQUIRE(candidates > 1);
  for (int i = 1; i <= candidates; ++i)
    CHECK(ran(each, i, std::to_string(24 / candidates) + " launches"));
  PROFILE(refused, cache, {"BRT_CANDIDATE=2", "LAYER_REFUSE=1"});
  CHECK(refused.lines("warning: a candidate of kernel 'tally' .* failed") == 1);
}

TEST_CASE("threads tune one kernel together") {
  const Outcome run = runProgram(
      {TSAN_SCENARIOS_PATH, "tallies_in_threads"},
      {throughLayer, "LAYER_GPUS=1", "BRT_OPT=2", "BRT_CACHE_DIR=" + freshFolder("threads")});
  CHECK(run.status == 0);
  CHECK(run.out + run.err == "0\n");
}

TEST_CASE("few launches pay for profiling, and they keep their place among the others") {
  // The second barrier is the first one that holds back the commands after a timed launch.
  for (const char *fault : {"LAYER_FAIL_CALL=", "LAYER_FAIL_CALL=clEnqueueBarrierWithWaitList:2"}) {
    const Outcome run =
        runProgram({PLAIN_SCENARIOS_PATH, "tallies_without_waiting"},
                   {throughLayer, "LAYER_GPUS=1", "LAYER_REPORT=1", fault, "LAYER_TIMES=100",
                    "BRT_OPT=2", "BRT_CACHE_DIR=" + freshFolder("in-order")});
    INFO(run.err);
    CHECK(run.status == 0);
    CHECK(run.out == "0\n");
    CHECK(run.lines(" profiled=[1-9][0-9]?$") == 1);
  }
}

TEST_CASE("a bound that changes at each launch does not build without end") {
  PROFILE(run, freshFolder("radii"), {"BRT_OPT=2", "BRT_TUNE=0"}, "growing_radius");
  CHECK(buildsIn(run) <= 10);
}

TEST_CASE("the profile names each schedule, or says why there was none") {
  const auto said = [](const char *scenario, Environment environment = {}) {
    environment.insert(environment.end(),
                       {"BRT_PROFILE=1", "BRT_CACHE_DIR=" + freshFolder("said")});
    return runProgram({PLAIN_SCENARIOS_PATH, scenario}, environment);
  };
  const Outcome turns = said("few_turns_then_many");
  INFO(turns.err);
  CHECK(turns.lines(R"(^  churn_bits \(.*scenarios.br:\d+\))") == 1);
  CHECK(turns.lines("1 launch: plain, because it takes less time than its dispatch") == 1);
  CHECK(turns.lines("1 launch: 16 elements in vector lanes") == 1);
  CHECK(said("brief").lines("1 launch: plain, because there was too little work to repay") == 1);
  CHECK(said("printing", {"BRT_OPT=2"})
            .lines("scenarios.br:32: no faster schedule, because it has printf or assert") == 1);
}

TEST_SUITE_END();
