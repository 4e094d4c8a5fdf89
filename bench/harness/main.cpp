#include "opencl.h"
#include "report.h"

#include <fnmatch.h>
#include <getopt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace bench {
namespace {

struct Options {
  bool allowGpu = true;
  Method method;
  std::string page;
  std::string csv;
  std::string svg;
  std::vector<const Workload *> workloads;
};

[[noreturn]] void exitWithUsage(int status) {
  FILE *out = status == 0 ? stdout : stderr;
  std::fputs(
      "usage: bench/run [options] [workload...]\n"
      "  --cpu          use the CPU even if there is a GPU\n"
      "  --repeats=N    samples behind each median (7)\n"
      "  --alone        time Brook without its peers\n"
      "  --cold[=S]     how soon Brook reaches its speed from an empty cache, in S seconds (15)\n"
      "  --page=FILE    replace this device's table in docs/performance.md\n"
      "  --csv=FILE     write every time\n"
      "  --svg=FILE     write a chart of the ratios\n"
      "workloads, for which a pattern such as 'matmul*' may stand:",
      out);
  for (const Workload *workload : Workload::all())
    std::fprintf(out, " %s", workload->name);
  std::fputs("\n", out);
  std::exit(status);
}

template <class Number> Number positiveIn(const char *option, const char *text) {
  std::istringstream in(text);
  if (Number value{}; in >> value && in.eof() && value > 0)
    return value;
  std::fprintf(stderr, "%s needs a positive number\n", option);
  exitWithUsage(2);
}

Options parseOptions(int argc, char **argv) {
  const option known[] = {{"cpu", no_argument, nullptr, 'c'},
                          {"repeats", required_argument, nullptr, 'r'},
                          {"csv", required_argument, nullptr, 'v'},
                          {"svg", required_argument, nullptr, 's'},
                          {"alone", no_argument, nullptr, 'a'},
                          {"cold", optional_argument, nullptr, 'o'},
                          {"page", required_argument, nullptr, 'p'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  Options options;
  for (int code = 0; (code = getopt_long(argc, argv, "h", known, nullptr)) != -1;)
    switch (code) {
    case 'c': options.allowGpu = false; break;
    case 'r': options.method.repeats = positiveIn<int>("--repeats", optarg); break;
    case 'a': options.method.withPeers = false; break;
    case 'o':
      options.method.withPeers = false;
      options.method.coldSeconds = optarg ? positiveIn<double>("--cold", optarg) : 15;
      break;
    case 'p': options.page = optarg; break;
    case 'v': options.csv = optarg; break;
    case 's': options.svg = optarg; break;
    default: exitWithUsage(code == 'h' ? 0 : 2);
    }
  for (int i = optind; i < argc; i++) {
    const size_t before = options.workloads.size();
    for (const Workload *workload : Workload::all())
      if (fnmatch(argv[i], workload->name, 0) == 0)
        options.workloads.push_back(workload);
    if (options.workloads.size() == before) {
      std::fprintf(stderr, "there is no workload '%s'\n", argv[i]);
      exitWithUsage(2);
    }
  }
  if (options.workloads.empty())
    options.workloads = Workload::all();
  return options;
}

void save(const std::string &path, const std::string &text) {
  if (!path.empty() && !(std::ofstream(path) << text << std::flush))
    throw std::runtime_error("cannot write " + path);
}

/// Replaces what lies between the lines <!-- NAME --> and <!-- end -->.
void replaceSection(const std::string &path, const std::string &name, const std::string &text) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  std::string page = contents.str();
  const std::string marker = "<!-- " + name + " -->\n";
  const size_t begin = page.find(marker), end = page.find("<!-- end -->", begin);
  if (end == std::string::npos)
    throw std::runtime_error(path + " has no place for the " + name + " table");
  save(path, page.replace(begin, end - begin, marker + text + '\n'));
}

Result runWorkload(const Workload &workload, const Method &method) {
  Trial trial(workload.name, opencl::device().isGpu, method);
  try {
    workload.run(trial);
  } catch (const std::exception &error) {
    trial.result.faults.push_back(std::string("a failed run: ") + error.what());
  }
  return trial.result;
}

bool runSuite(const Options &options) {
  const opencl::Device &device = opencl::device();
  // No build may fall among the samples.
  setenv("BRT_OPT", "2", 0);
  const std::string caption = device.name + ", " + std::to_string(device.units) +
                              " compute units; medians of " +
                              std::to_string(options.method.repeats) + " samples.\n";
  std::fputs(caption.c_str(), stdout);

  std::vector<Result> results;
  results.reserve(options.workloads.size());
  for (const Workload *workload : options.workloads)
    printResult(results.emplace_back(runWorkload(*workload, options.method)));

  const std::vector<Score> scores = score(results, device.isGpu);
  const std::string table = '\n' + toMarkdown(results, scores);
  std::fputs(table.c_str(), stdout);
  save(options.csv, toCsv(device.name, results));
  save(options.svg, toSvg(device.name, scores));
  if (!options.page.empty())
    replaceSection(options.page, device.isGpu ? "GPU" : "CPU", caption + table);
  const bool right = std::ranges::all_of(results, [](auto &each) { return each.faults.empty(); });
  std::puts(right ? "\nEvery result is right." : "\nSome results are WRONG.");
  return right;
}

/// Opens the device around `run`, which says whether all results were right. Returns an exit
/// status.
int onDevice(const Options &options, const std::function<bool()> &run) {
  bool right = false;
  try {
    opencl::open(options.allowGpu);
    // Brook must run where its peers do.
    setenv("BRT_RUNTIME", "opencl", 1);
    setenv("BRT_DEVICE", opencl::device().name.c_str(), 1);
    right = run();
  } catch (const std::exception &error) {
    std::fprintf(stderr, "brook-bench: %s\n", error.what());
  }
  opencl::close();
  return right ? 0 : 1;
}

/// In a new process, where neither Brook nor the driver has anything cached.
bool runCold(const Workload &workload, const Options &options) {
  std::string cache = std::filesystem::temp_directory_path() / "brook-bench-XXXXXX";
  std::fflush(stdout);
  const pid_t child = mkdtemp(cache.data()) ? fork() : -1;
  if (child < 0) {
    std::perror("brook-bench");
    return false;
  }
  if (child == 0) {
    for (const char *variable :
         {"BRT_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME"})
      setenv(variable, (cache + '/' + variable).c_str(), 1);
    std::exit(onDevice(options, [&] {
      const Result result = runWorkload(workload, options.method);
      if (result.faults.empty())
        std::fputs(coldStartRow(result).c_str(), stdout);
      else
        printResult(result);
      return result.faults.empty();
    }));
  }
  int status = 1;
  waitpid(child, &status, 0);
  std::filesystem::remove_all(cache);
  return status == 0;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  const bench::Options options = bench::parseOptions(argc, argv);
  if (options.method.coldSeconds == 0)
    return bench::onDevice(options, [&] { return bench::runSuite(options); });

  std::fputs(bench::coldStartHeader, stdout);
  bool right = true;
  for (const bench::Workload *workload : options.workloads)
    right &= bench::runCold(*workload, options);
  return right ? 0 : 1;
}
