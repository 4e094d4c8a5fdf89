#include "driver/Project.h"
#include "driver/Translate.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

namespace brcc {
namespace {

namespace fs = std::filesystem;

Words wordsOf(llvm::StringRef text) {
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver(arena);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

Words wordsOfVariable(const char *name) {
  return wordsOf(std::getenv(name) ? std::getenv(name) : "");
}

Words operator+(Words left, const Words &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

} // namespace

int execute(const std::string &program, const Words &command) {
  std::string failure;
  int status = llvm::sys::ExecuteAndWait(
      program, std::vector<llvm::StringRef>(command.begin(), command.end()), {}, {}, 0, 0,
      &failure);
  if (status < 0)
    complain(cat("'", command[0], "' failed: ", failure));
  return status;
}

std::string stampOf(const std::string &path) {
  std::error_code missing;
  return cat(fs::file_size(path, missing), ':',
             fs::last_write_time(path, missing).time_since_epoch().count());
}

Project::Project(const Options &options) : options(options) {
  llvm::SmallString<128> unique;
  llvm::sys::fs::createUniquePath("brcc-%%%%%%%%%%%%", unique, true);
  folder = unique.str().str();
  compiler = wordsOfVariable("CXX");
  if (compiler.empty())
    compiler = {"c++"};
  flags = Words{"-std=gnu++17", "-O2", "-pthread", "-I" + installed("include")} +
          wordsOfVariable("CXXFLAGS") + options.compilerFlags;
  for (const std::string &each : options.frontend.source.includeFolders)
    flags.push_back("-I" + each);
  for (const MacroOption &macro : options.frontend.source.macros)
    macros.push_back((macro.undefines ? "-U" : "-D") + macro.text);
  libraries = options.linkerFlags + Words{installed("lib/libbrook.a"), "-l:libOpenCL.so.1"} +
              wordsOfVariable("LDFLAGS");
}

Project::~Project() {
  std::error_code ignored;
  if (created)
    fs::remove_all(folder, ignored);
}

bool Project::translateAll() {
  bool succeeded = true;
  for (const std::string &input : options.inputs) {
    fs::path path = input, own = folder / cat(sources.size());
    if (path.extension() != ".br") {
      sources.push_back(input);
      continue;
    }
    std::optional<std::vector<OutputFile>> files = translate(options, input, own / path.stem());
    succeeded &= files.has_value();
    sources.push_back(files ? files->front().path : "");
    if (files)
      generated.insert(generated.end(), files->begin(), files->end());
    searched = searched + Words{"-iquote", own, "-idirafter", own};
  }
  return succeeded;
}

std::string Project::key() const {
  llvm::BLAKE3 hash;
  Words parts = compiler + flags + macros + libraries + options.inputs + Words{fs::current_path()};
  for (const OutputFile &file : generated)
    parts.push_back(llvm::join(llvm::split(file.text, folder.filename().string()), ""));
  for (const std::string &part : parts)
    hash.update(cat(part.size(), ':', part));
  return llvm::toHex(hash.final<16>(), true);
}

std::optional<std::string> Project::build() {
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(compiler[0]);
  if (!program) {
    complain(cat("cannot find the C++ compiler '", compiler[0], "'; install g++, or set CXX"));
    return {};
  }
  if (!writeGenerated())
    return {};
  inputsRead = {*program, installed("lib/libbrook.a")};
  Words objects;
  for (const std::string &source : sources) {
    std::string extension = fs::path(source).extension(),
                object = folder / cat(objects.size(), ".o");
    // A name that starts with '-' or '@' must not read as an option.
    std::string path = fs::path(".") / source;
    if (extension == ".o" || extension == ".a" || extension == ".so") {
      objects.push_back(*inputsRead.insert(path).first);
      continue;
    }
    if (execute(*program, compiler + flags + searched + (isGenerated(source) ? Words() : macros) +
                              Words{"-MD", "-MT", "all", "-MF", object + ".d", "-c", path, "-o",
                                    object}) != 0)
      return {};
    objects.push_back(object);
    recordDependencies(object + ".d");
  }
  std::string output = folder / "program";
  return execute(*program, compiler + flags + objects + libraries + Words{"-o", output}) == 0
             ? std::optional(output)
             : std::nullopt;
}

std::string Project::stamps() const {
  std::string text;
  for (const std::string &path : inputsRead)
    text += cat(stampOf(path), '\n', path, '\n');
  return text;
}

bool Project::isGenerated(const std::string &path) const {
  return path.starts_with(folder.string());
}

bool Project::writeGenerated() {
  std::error_code error =
      llvm::sys::fs::create_directory(folder.string(), false, llvm::sys::fs::owner_all);
  created = !error;
  for (size_t i = 0; i < generated.size() && !error; ++i)
    fs::create_directory(fs::path(generated[i].path).parent_path(), error);
  std::optional<WriteFailure> failure = error ? WriteFailure{folder, error} : writeFiles(generated);
  if (failure)
    complain(cat("cannot write '", failure->path, "': ", failure->error.message()));
  return !failure;
}

void Project::recordDependencies(const std::string &file) {
  std::string text = readFile(file).value_or(""), path;
  for (size_t i = text.find(':') + 1; i < text.size(); ++i) {
    if ((text[i] == '\\' && (text[i + 1] == ' ' || text[i + 1] == '#')) ||
        (text[i] == '$' && text[i + 1] == '$'))
      path += text[++i];
    else if (text[i] != ' ' && text[i] != '\n' && text.compare(i, 2, "\\\n") != 0)
      path += text[i];
    else if (std::string whole = std::exchange(path, ""); !whole.empty()) {
      // A user's header may be named relative to the folder, which will not last.
      if (whole = fs::path(whole).is_absolute() ? fs::weakly_canonical(whole).string() : whole;
          whole.find(folder.filename()) == std::string::npos)
        inputsRead.insert(whole);
    }
  }
}

} // namespace brcc
