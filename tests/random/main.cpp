// Compares the back ends on random kernels, and both with the host on random plain functions.
#include "cxx/functions.h"
#include "runner/judge.h"
#include "runner/shrink.h"

#include <getopt.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstring>
#include <future>
#include <iostream>
#include <mutex>

namespace fuzz {
namespace {

constexpr const char *usage = R"(usage: brook-random COMMAND FOLDER [options]
  test      build random kernels, compare the back ends, and shrink what fails
  build     only build the programs, to carry FOLDER to another machine
  compare   run the programs in FOLDER and compare the back ends; needs no compiler
options:
  --cxx         make kernels that call random C++ functions, and compare with the host too
  --first=N     the first kernel's number, which is its seed (1)
  --count=N     the number of kernels (100)
  --batch=N     kernels in each program (25)
  --jobs=N      programs at a time (one for each core)
  --shrink=N    seconds to spend on shrinking each failure (300)
brcc is taken from the folder of this program.
)";

using Clock = std::chrono::steady_clock;

struct Options {
  std::string command;
  fs::path folder;
  int isCxx = 0;
  int first = 1, count = 100, batch = 25, shrink = 300;
  int jobs = static_cast<int>(std::thread::hardware_concurrency());
};

std::optional<Options> parseOptions(int argc, char **argv) {
  Options options;
  int *const numbers[] = {&options.first, &options.count, &options.batch, &options.jobs,
                          &options.shrink};
  const option known[] = {{"first", required_argument},
                          {"count", required_argument},
                          {"batch", required_argument},
                          {"jobs", required_argument},
                          {"shrink", required_argument},
                          {"cxx", no_argument, &options.isCxx, 1},
                          {}};
  for (int which = 0, code = 0; (code = getopt_long(argc, argv, "", known, &which)) != -1;) {
    if (code != 0)
      return std::nullopt;
    if (known[which].has_arg == no_argument)
      continue;
    const char *end = optarg + std::strlen(optarg);
    const auto parsed = std::from_chars(optarg, end, *numbers[which]);
    if (parsed.ec != std::errc() || parsed.ptr != end || *numbers[which] > 1'000'000'000)
      return std::nullopt;
  }
  if (argc - optind != 2 ||
      std::min({options.first, options.count, options.batch, options.jobs}) < 1)
    return std::nullopt;
  options.command = argv[optind];
  options.folder = fs::absolute(argv[optind + 1]);
  if (options.command != "test" && options.command != "build" && options.command != "compare")
    return std::nullopt;
  return options;
}

class Campaign {
public:
  explicit Campaign(Options options) : options(std::move(options)) {}

  bool run() {
    const auto start = Clock::now();
    if (options.command == "compare")
      compareFolder();
    else
      generate();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    std::cout << passed << (options.command == "build" ? " kernels built, " : " kernels agree, ")
              << failures.size() << " failed, in " << static_cast<int>(seconds) << " s" << '\n'
              << std::flush;
    if (options.command == "test" && options.shrink > 0)
      inParallel(failures.size(),
                 [&](const Judge &judge, size_t i) { minimise(judge, failures[i]); });
    return failures.empty() && passed > 0;
  }

private:
  Node testOf(int number) const {
    return options.isCxx ? cxx::generateFunctions(number) : generateTest(number);
  }

  template <class Work> void inParallel(size_t count, Work work) {
    const fs::path brcc = fs::read_symlink("/proc/self/exe").replace_filename("brcc");
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> workers(options.jobs);
    for (int job = 0; job < options.jobs; job++)
      workers[job] = std::async(std::launch::async, [&, job] {
        const Judge judge(brcc, options.folder / ("scratch" + std::to_string(job)));
        for (size_t i = next++; i < count; i = next++)
          work(judge, i);
      });
    for (std::future<void> &worker : workers)
      worker.get();
  }

  void record(const Judge::Verdict &verdict) {
    const std::scoped_lock lock(mutex);
    passed += verdict.tests - static_cast<int>(verdict.failures.size());
    for (const Failure &failure : verdict.failures) {
      std::cout << "kernel " << failure.test << " fails "
                << (failure.mode.empty() ? "to build" : "under " + failure.mode) << ": "
                << failure.symptom << '\n'
                << failure.detail << '\n'
                << std::flush;
      failures.push_back(failure);
    }
  }

  void compareFolder() {
    std::vector<fs::path> programs;
    for (const fs::path &file : fs::directory_iterator(options.folder))
      if (file.filename().string().starts_with("kernels-") && !file.has_extension())
        programs.push_back(file);
    inParallel(programs.size(),
               [&](const Judge &judge, size_t i) { record(judge.compare(programs[i])); });
  }

  void generate() {
    fs::create_directories(options.folder);
    writeFile(options.folder / "host.h",
#include "host.h.inc"
    );
    writeFile(options.folder / "shared.h",
#include "shared.h.inc"
    );
    inParallel((options.count + options.batch - 1) / options.batch, [&](const Judge &judge, int i) {
      const int done = i * options.batch;
      tryBatch(judge, options.first + done, std::min(options.batch, options.count - done));
    });
  }

  /// Halves a batch that does not build, to find the kernels at fault and still run the others.
  void tryBatch(const Judge &judge, int first, int count) {
    Tests tests;
    for (int number = first; number < first + count; number++)
      tests[number] = testOf(number);
    const fs::path program = options.folder / ("kernels-" + std::to_string(first));
    const std::optional<Failure> failure = judge.build(tests, program);
    fs::remove(program.string() + ".br");
    if (failure && count > 1) {
      tryBatch(judge, first, count / 2);
      tryBatch(judge, first + count / 2, count - count / 2);
    } else if (failure) {
      record({1, {*failure}});
    } else if (options.command == "build") {
      record({count});
    } else {
      // The front end is on trial in these, so one form of each kernel is enough.
      record(judge.compare(program, options.isCxx ? "BRT_RUNTIME=opencl" : ""));
      fs::remove(program);
    }
  }

  void minimise(const Judge &judge, Failure failure) {
    const auto deadline = Clock::now() + std::chrono::seconds(options.shrink);
    Node test = testOf(failure.test);
    shrink(test, [&](const Node &candidate) {
      const auto again =
          Clock::now() < deadline ? judge.reproduce(failure, candidate) : std::nullopt;
      failure = again.value_or(failure);
      return again.has_value();
    });
    const fs::path file = options.folder / ("failure-" + std::to_string(failure.test) + ".br");
    const std::string program = programOf({{failure.test, test}});
    writeFile(file, program);
    const std::scoped_lock lock(mutex);
    std::cout << '\n'
              << file.string() << ", " << failure.mode << '\n'
              << failure.detail << program << std::flush;
  }

  const Options options;
  std::mutex mutex;
  int passed = 0;
  std::vector<Failure> failures;
};

} // namespace
} // namespace fuzz

int main(int argc, char **argv) {
  const auto options = fuzz::parseOptions(argc, argv);
  if (!options) {
    std::cerr << fuzz::usage;
    return 2;
  }
  try {
    return fuzz::Campaign(*options).run() ? 0 : 1;
  } catch (const std::exception &error) {
    std::cerr << "brook-random: " << error.what() << '\n';
    return 1;
  }
}
