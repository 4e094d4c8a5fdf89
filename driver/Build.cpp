#include "driver/Build.h"

#include "driver/Project.h"
#include "driver/Ranks.h"

#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace brcc {

namespace fs = std::filesystem;

static std::string outputOf(const Options &options) {
  std::string stem = fs::path(options.inputs[0]).stem();
  return !options.output.empty() ? options.output
         : options.makesLibrary  ? cat("lib", stem, ".so")
                                 : stem;
}

ExitStatus buildProgram(const Options &options) {
  std::string output = outputOf(options);
  Project project(options);
  auto wouldOverwrite = [&] {
    // The linker does not say which archives it reads.
    bool isSource =
        project.hasRead(output) || readFile(output).value_or("").starts_with("!<arch>\n");
    if (isSource)
      reportError(cat("the program would overwrite its source '", output, "'"));
    return isSource;
  };
  bool isReady = project.prepare();
  if (wouldOverwrite())
    return WrongUsage;
  // Other languages ask for a module's reference code in every process.
  const Cache cache;
  if (isReady && options.command == Command::Reference)
    project.identify();
  std::optional<std::string> built = isReady ? project.build(&cache) : std::nullopt;
  if (!built)
    return SourceErrors;
  if (wouldOverwrite())
    return WrongUsage;
  if (std::error_code missing; fs::is_other(output, missing))
    return Success;
  std::optional<WriteFailure> failure = writeFiles({{output, readFile(*built).value_or(""), true}});
  if (failure)
    reportError(cat("cannot write '", failure->path, "': ", failure->error.message()));
  return failure ? SourceErrors : Success;
}

int runProgram(const Options &options) {
  Words command = Words{fs::path(options.inputs[0]).replace_extension()} + options.programArguments;
  const llvm::ErrorOr<std::string> launcher = llvm::sys::findProgramByName("mpirun");
  if (options.ranks != 0 && !launcher) {
    reportError("-n needs Open MPI's mpirun (apt install openmpi-bin)");
    return SourceErrors;
  }
  const auto start = [&](auto starter, const std::string &program) -> int {
    return options.ranks == 0
               ? starter(program, command)
               : starter(*launcher, commandForRanks(options.ranks, program, command));
  };
  Cache cache;
  std::string key;
  {
    Project project(options);
    if (!project.prepare())
      return SourceErrors;
    project.identify();
    if (key = project.key(); key.empty() || !cache.load(key)) {
      std::optional<std::string> built = project.build(&cache);
      if (!built)
        return SourceErrors;
      // It runs from the cache even if it cannot be found there again, so that the folder can go.
      std::string bytes = readFile(*built).value_or("");
      key = project.key().empty() ? digestOf({bytes}) : project.key();
      if (std::optional<WriteFailure> failure = cache.store(key, bytes)) {
        llvm::errs() << "brcc: warning: cannot cache the program in '" << failure->path
                     << "': " << failure->error.message() << '\n';
        return start([](auto &program, auto &&words) { return execute(program, words); }, *built);
      }
    }
  }
  return start(replaceProcess, cache.pathOf(key));
}

} // namespace brcc
