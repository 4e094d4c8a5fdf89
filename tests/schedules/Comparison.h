// Compares one random kernel under random schedules with its plain form.
#pragma once

#include "generator/generator.h"
#include "tests/schedules/Run.h"

#include <map>

namespace brcc::testing {

/// FIRST COUNT SCHEDULES [FOLDER]. Exits with the usage if they are wrong.
struct Options {
  Options(int argc, char **argv, const char *usage);

  int first, count, schedules;
  std::string folder;
};

class Tally {
public:
  using ChooseTarget = std::function<Target(fuzz::Dice &)>;

  /// Prints each failure.
  void compare(int seed, const ir::Kernel &kernel, const fuzz::Sketch &sketch, int schedules,
               const ChooseTarget &chooseTarget, const Device &device);
  /// Prints the totals, and returns the exit status.
  int finish() const;

private:
  int kernels = 0, agreed = 0, failed = 0;
  /// How many launches had a step of each kind.
  std::map<std::string, int> kinds;
};

} // namespace brcc::testing
