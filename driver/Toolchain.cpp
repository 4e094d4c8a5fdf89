#include "driver/Toolchain.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

namespace brcc {

Words wordsOfVariable(const char *name) {
  const char *text = std::getenv(name);
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver(arena);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text ? text : "", saver, words);
  return {words.begin(), words.end()};
}

Toolchain::Toolchain(const Options &options) : command(wordsOfVariable("CXX")) {
  if (command.empty())
    command = {"c++"};
  if (llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(command[0]))
    program = *found;
  bool builds = options.command != Command::Compile && options.command != Command::Serve;
  command = command + Words{"-std=gnu++17", "-pthread", "-I" + installed("include")} +
            (builds ? Words{"-O2"} : Words{}) + wordsOfVariable("CXXFLAGS") + options.compilerFlags;
}

std::optional<HostCompiler> Toolchain::describe() const {
  // These would write a file of dependencies.
  Words question = command;
  std::erase_if(question, [](const std::string &word) {
    return word == "-MD" || word == "-MMD" || word == "-MP";
  });
  std::optional<std::string> answer =
      outputOf(program, question + Words{"-x", "c++", "-E", "-dM", "-v", "/dev/null"});
  if (!answer)
    return {};
  HostCompiler host;
  bool listsFolders = false;
  for (llvm::StringRef line : llvm::split(*answer, '\n')) {
    if (line.starts_with("#define "))
      host.macros += cat(line.str(), '\n');
    else if (listsFolders && line.starts_with(' '))
      host.includeFolders.push_back(line.drop_front().str());
    else
      listsFolders = line.ends_with("search starts here:");
  }
  return host.macros.empty() ? std::nullopt : std::optional(host);
}

} // namespace brcc
