#include "opencl.h"
#include "report.h"

#include <getopt.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace bench {
namespace {

struct Options {
  bool allowGpu = true;
  int repeats = 7;
  std::string csv;
  std::string svg;
  std::vector<const Workload *> workloads;
};

[[noreturn]] void exitWithUsage(int status) {
  FILE *out = status == 0 ? stdout : stderr;
  std::fputs("usage: bench/run [options] [workload...]\n"
             "  --cpu          use the CPU even if there is a GPU\n"
             "  --repeats=N    samples behind each median (7)\n"
             "  --csv=FILE     write every time\n"
             "  --svg=FILE     write a chart of the ratios\n"
             "workloads:",
             out);
  for (const Workload *workload : Workload::all())
    std::fprintf(out, " %s", workload->name);
  std::fputs("\n", out);
  std::exit(status);
}

Options parseOptions(int argc, char **argv) {
  const option known[] = {
      {"cpu", no_argument, nullptr, 'c'},       {"repeats", required_argument, nullptr, 'r'},
      {"csv", required_argument, nullptr, 'v'}, {"svg", required_argument, nullptr, 's'},
      {"help", no_argument, nullptr, 'h'},      {}};
  Options options;
  for (int code = 0; (code = getopt_long(argc, argv, "h", known, nullptr)) != -1;)
    switch (code) {
    case 'c': options.allowGpu = false; break;
    case 'r': options.repeats = std::atoi(optarg); break;
    case 'v': options.csv = optarg; break;
    case 's': options.svg = optarg; break;
    default: exitWithUsage(code == 'h' ? 0 : 2);
    }
  if (options.repeats < 1) {
    std::fputs("--repeats needs a positive number\n", stderr);
    exitWithUsage(2);
  }
  for (const std::string &name : std::vector<std::string>(argv + optind, argv + argc)) {
    const auto found = std::ranges::find(Workload::all(), name, &Workload::name);
    if (found == Workload::all().end()) {
      std::fprintf(stderr, "there is no workload '%s'\n", name.c_str());
      exitWithUsage(2);
    }
    options.workloads.push_back(*found);
  }
  if (options.workloads.empty())
    options.workloads = Workload::all();
  return options;
}

void save(const std::string &path, const std::string &text) {
  if (!path.empty() && !(std::ofstream(path) << text << std::flush))
    throw std::runtime_error("cannot write " + path);
}

bool runSuite(const Options &options) {
  const opencl::Device &device = opencl::device();
  // Brook must run where its peers do.
  setenv("BRT_RUNTIME", "opencl", 1);
  setenv("BRT_DEVICE", device.name.c_str(), 1);
  // No build may fall among the samples.
  setenv("BRT_OPT", "2", 0);
  std::printf("%s, %d compute units; medians of %d interleaved samples\n", device.name.c_str(),
              device.units, options.repeats);

  std::vector<Result> results;
  for (const Workload *workload : options.workloads) {
    Trial trial(workload->name, device.isGpu, options.repeats);
    try {
      workload->run(trial);
    } catch (const std::exception &error) {
      trial.result.faults.push_back(std::string("a failed run: ") + error.what());
    }
    printResult(results.emplace_back(trial.result));
  }

  const std::vector<Score> scores = score(results, device.isGpu);
  printScores(scores);
  save(options.csv, toCsv(device.name, results));
  save(options.svg, toSvg(device.name, scores));
  const bool right = std::ranges::all_of(results, [](auto &each) { return each.faults.empty(); });
  std::puts(right ? "\nEvery result is right." : "\nSome results are WRONG.");
  return right;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  const bench::Options options = bench::parseOptions(argc, argv);
  bool right = false;
  try {
    bench::opencl::open(options.allowGpu);
    right = bench::runSuite(options);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "brook-bench: %s\n", error.what());
  }
  bench::opencl::close();
  return right ? 0 : 1;
}
