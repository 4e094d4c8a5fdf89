#include "codegen/emit/OpenCL.h"
#include "codegen/passes/Passes.h"
#include "driver/Validate.h"
#include "frontend/Compilation.h"
#include "ir/module/Module.h"
#include "tests/schedules/Comparison.h"
#include "tests/schedules/RandomSchedule.h"

#include <filesystem>
#include <fstream>

namespace {

using namespace brcc;

constexpr const char *usage = R"(usage: schedules-interpreted FIRST COUNT SCHEDULES [FOLDER]

Runs each of COUNT random kernels, from the seed FIRST, in the interpreter: in its plain form, and
under SCHEDULES random schedules. With a folder, it also saves their modules for schedules-on-device.
If COUNT is 1, it prints the kernel.

A third of the kernels follow a pattern by which elements could share their work. The seeds from
1000000 have only shared loops, from 2000000 permuted axes, from 3000000 neighbourhoods, from 4000000
ragged loops, and from 5000000 atomics.
)";

/// Clang takes several times as long as all the rest.
constexpr int kernelsForEachValidated = 25;

std::string moduleOf(const std::string &source) {
  FrontendOptions options;
  options.source.path = "random.br";
  options.source.contents = source;
  options.source.predefinesMacros = false;
  Compilation compilation(options);
  if (compilation.diagnostics.failed())
    throw std::runtime_error("a random kernel does not compile:\n" + source);
  return ir::writeModule(compilation.analysis.module);
}

} // namespace

int main(int argc, char **argv) {
  const testing::Options options(argc, argv, usage);
  testing::Tally tally;
  for (int seed = options.first; seed < options.first + options.count; ++seed) {
    fuzz::Sketch sketch;
    fuzz::generateTest(seed, sketch);
    if (options.count == 1)
      std::fputs(fuzz::render(sketch.kernel).c_str(), stdout);
    std::string bytes = moduleOf(fuzz::flatten(sketch.kernel));
    if (!options.folder.empty()) {
      std::filesystem::create_directories(options.folder);
      std::ofstream(cat(options.folder, '/', seed, ".module"), std::ios::binary) << bytes;
    }
    ir::Module module = ir::readModule(bytes);
    addChecks(module);
    auto device = [&](const Lowered &lowered, const Step &step, auto arguments) {
      if (seed % kernelsForEachValidated == 0)
        if (std::string errors = opencl::validate(
                opencl::print(module, {lowered.entry}, {step.schedule.wide}).source);
            !errors.empty())
          throw std::runtime_error(errors);
      testing::interpret(lowered, step, arguments);
    };
    tally.compare(seed, module.kernels.back(), sketch, options.schedules, testing::randomTarget,
                  device);
  }
  return tally.finish();
}
