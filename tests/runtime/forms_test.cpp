// When a launch gets a fast form, and what happens if that fails.
#include "process.h"

#include <regex>

namespace {

/// Runs a scenario without sanitizers, and lists the form of each dispatch.
struct Dumped {
  Dumped(const std::string &scenario, const std::string &cache, Environment environment = {})
      : folder(freshFolder("dump")) {
    environment.insert(environment.end(), {"BRT_DUMP=" + folder, "BRT_CACHE_DIR=" + cache});
    outcome = runProgram({PLAIN_SCENARIOS_PATH, scenario}, environment);
    launches = readFile(folder + "/launches.txt");
  }

  bool ran(const std::string &form) const {
    return launches.find(' ' + form + '-') != std::string::npos;
  }

  std::string folder, launches;
  Outcome outcome;
};

} // namespace

TEST_SUITE_BEGIN("forms");

TEST_CASE("a fast form is built once it pays, and then used at once from the cache") {
  const std::string cache = freshFolder("forms");
  const Dumped brief("brief", cache);
  CHECK(brief.ran("twice_plain"));
  CHECK_FALSE(brief.ran("twice_lanes"));

  const Dumped lasting("lasting", freshFolder("other-forms"));
  CHECK(lasting.outcome.out + lasting.outcome.err == "0\n");
  CHECK(lasting.launches.find("twice_plain") < lasting.launches.find("twice_lanes"));
  CHECK(lasting.launches.rfind("twice_plain") < lasting.launches.find("twice_lanes"));
  CHECK(lasting.ran("twice_lanes"));

  CHECK_FALSE(Dumped("brief", cache, {"BRT_OPT=2"}).ran("twice_plain"));
  CHECK(Dumped("brief", cache).ran("twice_lanes"));
  CHECK_FALSE(Dumped("brief", cache, {"BRT_OPT=0"}).ran("twice_lanes"));
  // Not even then for a launch that is too small to gain.
  CHECK(Dumped("clean", cache).ran("twice_plain"));
}

TEST_CASE("launches of a thousand shapes share their builds") {
  for (const char *mode : {"BRT_OPT=1", "BRT_OPT=2", "BRT_LANES=0"}) {
    const Outcome run =
        runProgram({PLAIN_SCENARIOS_PATH, "many_shapes"},
                   {mode, "BRT_CACHE_DIR=" + freshFolder("shapes"), "BRT_PROFILE=1"});
    CHECK(run.out == "0\n");
    CHECK(run.lines("kernel +twice +10000 ") == 1);
    CHECK(run.lines("build +from source +[12] ") == 1);
  }
}

TEST_CASE("a fast form that cannot be built costs one warning") {
  const Dumped broken("many_shapes", freshFolder("broken-forms"),
                      {throughLayer, "LAYER_BREAK_BUILD=tuned", "BRT_OPT=2"});
  CHECK(broken.outcome.status == 0);
  CHECK(broken.outcome.out == "0\n");
  CHECK(broken.outcome.lines("^brook: ") == 1);
  CHECK(broken.outcome.lines("warning: kernel 'twice' .* runs in its plain form") == 1);
  CHECK_FALSE(broken.ran("twice_lanes"));
}

TEST_CASE("a fast form whose group does not fit is built again for a smaller one") {
  const Dumped small("long_sum", freshFolder("small-groups"),
                     {throughLayer, "LAYER_GROUP=48", "BRT_LANES=0"});
  CHECK(small.outcome.out + small.outcome.err == "150000\n");
  CHECK(small.ran("sum_rows_groups"));
  CHECK(small.launches.find("group 32x1x1") != std::string::npos);
}

TEST_CASE("BRT_DUMP writes the schedule, the IR after each step and the OpenCL C") {
  const Dumped dumped("clean", freshFolder("dumped"), {"BRT_OPT=2"});
  std::smatch form;
  REQUIRE(std::regex_match(dumped.launches, form,
                           std::regex("twice<3> (twice_lanes-\\w+) items 1x1x1 group 1x1x1\n")));
  const auto holds = [&](const char *ending, const char *part) {
    return readFile(dumped.folder + '/' + form.str(1) + ending).find(part) != std::string::npos;
  };
  CHECK(holds(".schedule", "\nlanes 16\n"));
  CHECK(holds(".ir", "; front end\ntwice("));
  CHECK(holds(".ir", "; run in lanes\n"));
  CHECK(holds(".ir", "; lower\nentry twice_lanes("));
  CHECK(holds(".cl", "kernel void twice_lanes("));

  RUN(blocked, "clean", {"BRT_DUMP=" + dumped.folder + "/launches.txt"});
  CHECK(blocked.status == 1);
  CHECK(blocked.lines("cannot write .*launches.txt") == 1);
}

TEST_SUITE_END();
