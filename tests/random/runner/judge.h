// Builds random programs, runs them on each back end, and says where the results differ.
#pragma once

#include "generator/generator.h"
#include "runner/process.h"

namespace fuzz {

struct Failure {
  int test;
  /// The settings under which it fails; empty if the program does not build.
  std::string mode;
  /// What goes wrong, without the particulars that shrinking would change.
  std::string symptom;
  std::string detail;
};

/// What one test printed, or how it ended the program.
struct Outcome {
  std::string values;
  std::optional<Exit> crash;
};

/// Adds the tests of one run. Returns the last that began, if the run ended badly.
std::optional<int> parseRun(const Exit &run, std::map<int, Outcome> &outcomes);
std::optional<Failure> difference(int test, const std::string &mode, const Outcome &reference,
                                  const Outcome &other);

/// One thread's tools. It owns a scratch folder.
class Judge {
public:
  Judge(fs::path brcc, fs::path scratch);
  Judge(const Judge &) = delete;
  ~Judge();

  /// Writes `program`.br and builds `program`.
  std::optional<Failure> build(const Tests &tests, const fs::path &program) const;

  struct Verdict {
    int tests = 0;
    std::vector<Failure> failures; ///< at most one for each test
  };
  /// Compares the reference back end with OpenCL in every mode, or only in the one given.
  Verdict compare(const fs::path &program, const std::string &onlyMode = {}) const;

  /// Whether this form of a test fails in the same way.
  std::optional<Failure> reproduce(const Failure &failure, const Node &test) const;

private:
  std::map<int, Outcome> run(const fs::path &program, const std::string &mode) const;

  fs::path brcc;
  fs::path scratch;
};

} // namespace fuzz
