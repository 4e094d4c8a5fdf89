// BRT_PROFILE's rows by call site, its waits and its bandwidth.
#include "process.h"

#include <algorithm>
#include <regex>

namespace {

#define PROFILING(outcome, scenario, ...)                                                          \
  const Outcome outcome = runProgram({HOSTS_PATH, scenario}, {"BRT_PROFILE=1", __VA_ARGS__});      \
  INFO("stderr:\n", (outcome).err)

/// A pattern for the line that ends in a comment.
std::string siteOf(const std::string &mark, const std::string &file = "hosts.br") {
  const std::string source = readFile(SOURCE_FOLDER "/" + file);
  const size_t at = source.find("// " + mark + '\n');
  REQUIRE(at != std::string::npos);
  return "[^ ]*" + file + ':' + std::to_string(1 + std::count(&source[0], &source[at], '\n'));
}

std::string callRow(const std::string &calls, const std::string &rest) {
  return R"(% +\d+\.\d+ +)" + calls + " .* " + rest + '$';
}

} // namespace

TEST_SUITE_BEGIN("profile");

TEST_CASE("each call site and shape has a row, and the slow one comes first") {
  for (const std::string &backEnd : bothBackEnds) {
    PROFILING(run, "sites", backEnd, "BRT_FUSE=0");
    CHECK(run.lines(callRow("5", "stir +<8, 16> +" + siteOf("quick"))) == 1);
    CHECK(run.lines(callRow("1", "stir +<8, 16> +" + siteOf("pointer"))) == 1);
    CHECK(run.lines(callRow("1", "stir +<2, 3> +" + siteOf("views"))) == 1);
    CHECK(run.lines(callRow("1", "stir +<8, 16> +" + siteOf("header", "hosts_caller.cpp"))) == 1);
    CHECK(run.lines(callRow("1", "sort +<8, 16> +" + siteOf("sort"))) == 1);
    CHECK(run.lines(callRow("1", "device to host +256 KiB +" + siteOf("copy"))) == 1);
    CHECK(std::regex_search(
        run.err, std::regex("shape +call site\n.* stir +<256, 256> +" + siteOf("slow") + '\n')));
  }
}

TEST_CASE("a wait names its place, and the call that the device was running") {
  PROFILING(run, "sites", "BRT_OPT=0");
  CHECK(run.lines(" toVector +" + siteOf("copy") + R"( +the device, mostly running stir \()" +
                  siteOf("slow")) == 1);
}

TEST_CASE("endless shapes give a short report that still shows the slow one") {
  PROFILING(run, "many_shapes", "BRT_RUNTIME=cpu");
  CHECK(run.lines("kernel +stir +3001 ") == 1);
  CHECK(run.lines("% .*" + siteOf("varied")) == 9);
  CHECK(run.lines(callRow("1024", "stir +others of 1024 to 2047 elements +" + siteOf("varied"))) ==
        1);
  CHECK(run.lines(callRow("1", "stir +<65536> .*")) == 1);
}

TEST_CASE("a fused launch names all of its calls") {
  PROFILING(run, "fusing", "BRT_OPT=2");
  CHECK(run.lines(callRow("1", R"(twice\+opposite +<100000> +)" + siteOf("first") + R"( \+ )" +
                                   siteOf("second"))) == 1);
}

TEST_CASE("bandwidth is exact for streams, and bounded for gathers") {
  for (const std::string &backEnd : bothBackEnds) {
    PROFILING(run, "gathers", backEnd, "BRT_FUSE=0");
    // The bytes behind a row's rate, or behind its upper bound, as far as its digits tell.
    const auto moved = [&](const std::string &name, const std::string &before, double bytes) {
      std::smatch row;
      REQUIRE(std::regex_search(
          run.err, row,
          std::regex("kernel +" + name + R"( +1 +\S+ +(\S+) +)" + before + "(\\S+)\n")));
      const double microseconds = std::stod(row[1]), rate = std::stod(row[2]);
      return (microseconds - 0.05) * (rate - 0.01) * 1e3 <= bytes &&
             bytes <= (microseconds + 0.05) * (rate + 0.01) * 1e3;
    };
    CHECK(moved("twice", "", 2 * 4096 * 4));
    CHECK(moved("look_up", R"(\S+ to )", 3 * 4096 * 4));
    CHECK(moved("row_sum", R"(\S+ to )", 101 * 4096 * 4));
    CHECK(moved("chase", ">= ", 2 * 4096 * 4));
    CHECK(moved(R"(fill\(\))", "", 4 << 22));
    CHECK(run.lines("host to device +[0-9.]+ [KM]iB") == 0);
  }
}

TEST_SUITE_END();
