#include "runner/judge.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <sstream>

namespace fuzz {
namespace {

constexpr const char *referenceMode = "BRT_RUNTIME=cpu";
// Launches this small mostly keep the plain form, unless BRT_LANES asks for a fast one.
constexpr const char *openClModes[] = {"BRT_RUNTIME=opencl", "BRT_RUNTIME=opencl BRT_LANES=0",
                                       "BRT_RUNTIME=opencl BRT_LANES=1"};
constexpr int secondsPerCommand = 900;

/// The status, and the first complaint without its place, names or numbers.
std::string symptomOf(const Exit &exit) {
  const size_t found = exit.errors.find("error");
  const size_t start = found == std::string::npos ? 0 : found;
  std::string symptom = "status " + std::to_string(exit.status) + ": ";
  bool quoted = false;
  for (char each : exit.errors.substr(start, exit.errors.find('\n', start) - start)) {
    quoted ^= each == '\'';
    if (!quoted && each != '\'' && !std::isdigit(static_cast<unsigned char>(each)))
      symptom += each;
  }
  return symptom.substr(0, 80);
}

Failure failureOf(int test, const std::string &mode, const Exit &exit) {
  return {test, mode, symptomOf(exit), exit.errors.substr(0, 1500)};
}

} // namespace

std::optional<int> parseRun(const Exit &run, std::map<int, Outcome> &outcomes) {
  std::istringstream lines(run.output);
  std::optional<int> last;
  bool ended = false;
  for (std::string text; std::getline(lines, text);) {
    ended = text == "end";
    if (text.starts_with("begin "))
      outcomes[last.emplace(std::stoi(text.substr(6)))] = {};
    else if (last && !ended)
      outcomes[*last].values.append(text).append("\n");
  }
  if (!last && run.status != 0)
    throw std::runtime_error("a program does not start: " + run.errors);
  // A fast form that fails leaves the right result, and a warning.
  if (const size_t end = run.errors.find("runs in its plain form"); end != std::string::npos) {
    const size_t start = run.errors.rfind("kernel 'k", end) + std::strlen("kernel 'k");
    outcomes[std::stoi(run.errors.substr(start))].crash = run;
  }
  if (!last || (ended && run.status == 0))
    return std::nullopt;
  outcomes[*last].crash = run;
  return last;
}

std::optional<Failure> difference(int test, const std::string &mode, const Outcome &reference,
                                  const Outcome &other) {
  if (reference.crash)
    return failureOf(test, referenceMode, *reference.crash);
  if (other.crash)
    return failureOf(test, mode, *other.crash);
  std::istringstream expected(reference.values), actual(other.values);
  while (expected || actual) {
    std::string right, given;
    std::getline(expected, right);
    std::getline(actual, given);
    if (right != given)
      return Failure{test, mode, "results differ",
                     "reference: " + right.append("\nOpenCL:    ").append(given) + "\n"};
  }
  return std::nullopt;
}

Judge::Judge(fs::path brcc, fs::path scratch) : brcc(std::move(brcc)), scratch(std::move(scratch)) {
  fs::create_directories(this->scratch);
}

Judge::~Judge() {
  std::error_code ignored;
  fs::remove_all(scratch, ignored);
}

std::optional<Failure> Judge::build(const Tests &tests, const fs::path &program) const {
  const fs::path source = program.string() + ".br";
  writeFile(source, programOf(tests));
  const Exit exit =
      execute({brcc, "build", "-w", "-I", scratch.parent_path(), source, "-o", program},
              secondsPerCommand, scratch);
  if (exit.status == 0)
    return std::nullopt;
  return failureOf(tests.begin()->first, "", exit);
}

std::map<int, Outcome> Judge::run(const fs::path &program, const std::string &mode) const {
  // No kernel here is ever seen again, and saving its binary would make PoCL compile it twice.
  const fs::path cache = scratch / "cache";
  std::istringstream settings(mode);
  std::vector<std::string> command{std::istream_iterator<std::string>(settings), {}};
  command.insert(command.end(),
                 {"BRT_CACHE_DIR=", "XDG_CACHE_HOME=", "HOME=", "POCL_CACHE_DIR=" + cache.string(),
                  "CUDA_CACHE_DISABLE=1", fs::absolute(program), "0"});
  std::map<int, Outcome> outcomes;
  while (const auto crashed = parseRun(execute(command, secondsPerCommand, scratch), outcomes))
    command.back() = std::to_string(*crashed + 1);
  fs::remove_all(cache);
  return outcomes;
}

Judge::Verdict Judge::compare(const fs::path &program, const std::string &onlyMode) const {
  const std::map<int, Outcome> reference = run(program, referenceMode);
  Verdict verdict{static_cast<int>(reference.size())};
  for (const char *mode : openClModes) {
    if (!onlyMode.empty() && onlyMode != mode && onlyMode != referenceMode)
      continue;
    std::map<int, Outcome> others = onlyMode == referenceMode ? reference : run(program, mode);
    for (const auto &[test, outcome] : reference)
      if (const auto failure = difference(test, mode, outcome, others[test]);
          failure && !std::ranges::count(verdict.failures, test, &Failure::test))
        verdict.failures.push_back(*failure);
  }
  return verdict;
}

std::optional<Failure> Judge::reproduce(const Failure &failure, const Node &test) const {
  const fs::path program = scratch / "candidate";
  std::optional<Failure> found = build({{failure.test, test}}, program);
  if (!found && !failure.mode.empty())
    for (const Failure &each : compare(program, failure.mode).failures)
      found = each;
  return found && found->mode == failure.mode && found->symptom == failure.symptom ? found
                                                                                   : std::nullopt;
}

} // namespace fuzz
