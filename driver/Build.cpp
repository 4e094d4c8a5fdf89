#include "driver/Build.h"
#include "driver/Project.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>
#include <unistd.h>

namespace brcc {
namespace {

namespace fs = std::filesystem;

bool isFresh(const std::string &program) {
  std::string stamps = readFile(program + ".stamps").value_or("");
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(stamps).split(lines, '\n', -1, false);
  for (size_t i = 0; i + 1 < lines.size(); i += 2)
    if (lines[i] != stampOf(lines[i + 1].str()))
      return false;
  return !lines.empty() && lines.size() % 2 == 0;
}

std::optional<WriteFailure> install(const std::string &built, const std::string &path) {
  std::optional<WriteFailure> failure = writeFiles({{path, readFile(built).value_or("")}});
  std::error_code ignored;
  if (!failure)
    fs::permissions(path, fs::status(built).permissions(), ignored);
  return failure;
}

fs::path cacheFolder() {
  if (const char *chosen = std::getenv("BRT_CACHE_DIR"); chosen && *chosen)
    return fs::path(chosen) / "programs";
  llvm::SmallString<128> base;
  llvm::sys::path::cache_directory(base);
  return fs::path(base.str().str()) / "brook/programs";
}

} // namespace

ExitStatus replaceProcess(const std::string &program, std::vector<std::string> arguments) {
  std::vector<char *> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string &each) { return each.data(); });
  execv(program.c_str(), pointers.data());
  complain(cat("cannot run '", program, "': ", std::strerror(errno)));
  return SourceErrors;
}

ExitStatus buildProgram(const Options &options) {
  std::string output =
      options.output.empty() ? fs::path(options.inputs[0]).stem().string() : options.output;
  for (const std::string &input : options.inputs)
    if (llvm::sys::fs::equivalent(input, output)) {
      complain(cat("the program would overwrite its source '", input, "'"));
      return WrongUsage;
    }
  std::error_code missing;
  Project project(options);
  std::optional<std::string> built = project.translateAll() ? project.build() : std::nullopt;
  std::optional<WriteFailure> failure =
      built && !fs::is_other(output, missing) ? install(*built, output) : std::nullopt;
  if (failure)
    complain(cat("cannot write '", failure->path, "': ", failure->error.message()));
  return built && !failure ? Success : SourceErrors;
}

int runProgram(const Options &options) {
  Words command = options.programArguments;
  command.insert(command.begin(), fs::path(options.inputs[0]).replace_extension());
  std::string cached;
  {
    Project project(options);
    if (!project.translateAll())
      return SourceErrors;
    cached = cacheFolder() / project.key();
    if (!isFresh(cached)) {
      std::optional<std::string> built = project.build();
      if (!built)
        return SourceErrors;
      std::error_code error;
      fs::create_directories(cacheFolder(), error);
      std::optional<WriteFailure> failure =
          error ? WriteFailure{cacheFolder(), error} : install(*built, cached);
      // The program's own stamp reveals damage.
      if (!failure)
        failure = writeFiles(
            {{cached + ".stamps", cat(project.stamps(), stampOf(cached), '\n', cached, '\n')}});
      if (failure) {
        llvm::errs() << "brcc: warning: cannot cache the program in '" << failure->path
                     << "': " << failure->error.message() << '\n';
        return execute(*built, command);
      }
    }
  }
  return replaceProcess(cached, command);
}

} // namespace brcc
