// Usage: fuzz_modules SEEDS RUNS
// Damages the modules of the seed programs, behind a checksum that is right again. The reader must
// refuse each, or else give kernels that lowering takes or refuses without a crash.
#include "codegen/passes/Passes.h"
#include "codegen/passes/Pipeline.h"
#include "frontend/Compilation.h"
#include "frontend/host/Interface.h"
#include "ir/Analysis.h"
#include "ir/module/Module.h"
#include "tests/fuzz/EveryForm.h"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace {

using namespace brcc;

std::vector<std::string> valuesOfSeeds(const char *folder) {
  std::vector<std::string> modules;
  for (const auto &path :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {})) {
    FrontendOptions options;
    // A module holds its file's path, and a run must do the same damage in every checkout.
    options.source.path = path.filename();
    options.source.contents = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    Compilation compilation(options);
    if (!compilation.diagnostics.failed())
      modules.emplace_back(ir::unsealed(ir::writeModule(
          compilation.analysis.module,
          ir::writeInterface(interfaceOf(compilation.source, compilation.analysis)))));
  }
  return modules;
}

void damage(std::string &values, const std::string &other, std::mt19937 &random) {
  size_t at = random() % values.size(), length = 1 + random() % 12;
  switch (random() % 8) {
  case 0: values.erase(at, length).push_back(0); break;
  case 1: values.insert(at, other.substr(random() % other.size(), length)); break;
  case 2: values.resize(at + 1); break;
  case 3: values[at] = static_cast<char>(random()); break;
  case 4: values[at] = static_cast<char>(values[at] + (random() % 2 ? 1 : -1)); break;
  default: values[at] = static_cast<char>(random() % 20);
  }
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3)
    return std::fputs("usage: fuzz_modules SEEDS RUNS\n", stderr), 2;
  const std::vector<std::string> seeds = valuesOfSeeds(argv[1]);
  const int runs = std::stoi(argv[2]);
  int accepted = 0, failed = 0;
  for (int run = 0; run < runs; ++run) {
    std::mt19937 random(run);
    std::string values = seeds.at(run % seeds.size());
    for (unsigned faults = 1 + random() % 3; faults > 0; --faults)
      damage(values, seeds[random() % seeds.size()], random);
    ir::Module module;
    try {
      ir::readInterface(ir::sealed(values));
      module = ir::readModule(ir::sealed(values));
      ++accepted;
      addChecks(module);
      everyFormOf(module, false, random());
    } catch (const ir::BadModule &) {
      continue;
    } catch (const LoweringFailure &) {
      continue;
    } catch (const std::exception &error) {
      ++failed;
      std::printf("run %d: %s\n", run, error.what());
      for (const ir::Function &function : module.functions)
        std::puts(ir::print(function).c_str());
    }
  }
  std::printf("%d runs, %d accepted\n", runs, accepted);
  return failed == 0 && accepted > 0 && accepted < runs / 2 ? 0 : 1;
}
