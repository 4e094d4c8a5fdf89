// A seeded slice of the fuzzer's work, in the ordinary build.
// Usage: fuzz_slice SEEDS RUNS [FOLDER]. The folder gets the C++ of each accepted mutant.
#include "tests/fuzz/Mutator.h"
#include "tests/fuzz/Trial.h"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>
#include <vector>

int main(int count, char **arguments) {
  using namespace brcc::fuzz;
  namespace fs = std::filesystem;
  if (count < 3)
    return 2;
  std::vector<std::string> seeds;
  for (const fs::path &path : std::set<fs::path>(fs::directory_iterator(arguments[1]), {})) {
    seeds.push_back((std::ostringstream() << std::ifstream(path).rdbuf()).str());
    if (Outcome outcome = attempt(seeds.back()); !outcome.accepted || !outcome.fault.empty()) {
      std::cerr << path << " is not a valid program\n" << outcome.fault;
      return 1;
    }
  }
  unsigned runs = std::stoul(arguments[2]), validated = 0, faults = 0;
  for (unsigned run = 1; run <= runs; ++run) {
    std::string mutant = mutate(seeds[run % seeds.size()], seeds[run / seeds.size() % seeds.size()],
                                run * 2654435761U);
    Outcome outcome = attempt(mutant);
    validated += outcome.validated;
    if (!outcome.fault.empty() && ++faults <= 10)
      std::cerr << "mutant " << run << ":\n" << mutant << '\n' << outcome.fault << '\n';
    if (count > 3 && outcome.validated)
      std::ofstream(fs::path(arguments[3]) / (std::to_string(run) + ".cpp")) << outcome.cpp;
  }
  std::cout << runs << " runs, " << validated << " checked by Clang, " << faults << " faults\n";
  return faults == 0 && validated > runs / 100 ? 0 : 1;
}
