#include "driver/Build.h"
#include "driver/Explain.h"
#include "driver/Toolchain.h"
#include "driver/Translate.h"
#include "driver/lsp/Server.h"
#include "frontend/Limits.h"

// LLVM 19 forgets to include this.
#include <utility>

#include <llvm/Support/thread.h>

#include <cstdio>

namespace brcc {
namespace {

void explain(const std::vector<std::string> &codes) {
  std::vector<std::string> texts;
  texts.reserve(codes.size());
  for (const std::string &code : codes)
    texts.push_back(explanationOf(code));
  std::fputs((codes.empty() ? manualOfDiagnostics() : join(texts, "\n")).c_str(), stdout);
}

/// Gives nothing after a message.
std::optional<std::string> readStandardInput() {
  std::string text;
  for (int byte = 0; text.size() <= limits::sourceBytes && (byte = std::getchar()) != EOF;)
    text += static_cast<char>(byte);
  if (!std::ferror(stdin) && text.size() <= limits::sourceBytes)
    return text;
  reportError(std::ferror(stdin)
                  ? "cannot read standard input"
                  : cat("standard input holds more than ", limits::sourceBytes >> 20, " MiB"));
  return {};
}

int perform(Options &options) {
  if (options.command == Command::Compile || options.command == Command::Build ||
      options.command == Command::Run || options.command == Command::Reference ||
      options.command == Command::Serve)
    options.frontend.source.host = Toolchain(options).describe();
  if (options.readsStandardInput) {
    options.frontend.source.contents = readStandardInput();
    if (!options.frontend.source.contents)
      return SourceErrors;
  }
  switch (options.command) {
  case Command::Compile: return compileFiles(options);
  case Command::Build:
  case Command::Reference: return buildProgram(options);
  case Command::Run: return runProgram(options);
  // An OpenCL driver brings its own Clang, which cannot share a process with ours.
  case Command::Devices: return replaceProcess(installed("bin/brook-devices"), {"brook-devices"});
  case Command::Explain: explain(options.inputs); break;
  case Command::Serve: return lsp::serve(options.frontend);
  case Command::Help: std::fputs(helpText, stdout); break;
  case Command::Version: std::puts("brcc " BROOK_VERSION); break;
  }
  return Success;
}

} // namespace
} // namespace brcc

int main(int count, char **arguments) {
  std::optional<brcc::Options> options = brcc::parseCommandLine(count, arguments);
  if (!options)
    return brcc::WrongUsage;
  int status = brcc::Success;
  llvm::thread(std::optional(brcc::limits::stackBytes), [&] {
    status = brcc::perform(*options);
  }).join();
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
    brcc::reportError("cannot write to standard output");
    return brcc::SourceErrors;
  }
  return status;
}
