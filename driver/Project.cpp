#include "driver/Project.h"

#include "codegen/host/Generator.h"
#include "driver/Translate.h"
#include "ir/module/Module.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace brcc {
namespace {

namespace fs = std::filesystem;

/// Changes when the file does.
std::string stampOf(const std::string &path) {
  std::error_code missing;
  return cat(path, ':', fs::file_size(path, missing), ':',
             fs::last_write_time(path, missing).time_since_epoch().count());
}

bool mayNameLinkedFile(llvm::StringRef flag) {
  return !flag.starts_with('-') || flag.starts_with_insensitive("-l") || flag.starts_with("-Wl,") ||
         flag.starts_with("-T");
}

Words runtimeFor(const Options &options) {
  const std::string archive = installed("lib/libbrook.a"), loader = "-l:libOpenCL.so.1";
  if (!options.makesLibrary)
    return {archive, loader};
  // The runtime keeps threads, and pointers to kernels, until the process ends.
  const Words library{"-shared", "-Wl,-z,nodelete"};
  if (options.command == Command::Reference)
    return library + Words{installed("lib/libbrook.so.1")};
  return library + Words{"-Wl,--whole-archive", archive, "-Wl,--no-whole-archive", loader};
}

/// Gives nothing after a message.
std::optional<std::vector<OutputFile>> referenceFiles(const std::string &module,
                                                      const std::string &prefix) {
  try {
    if (const std::optional<std::string> bytes = readFile(module))
      return {{{prefix + ".cpp", referenceLibrary(*bytes, "reference.cpp")}}};
    reportError(cat("cannot read '", module, "'"));
  } catch (const ir::BadModule &fault) {
    reportError(cat("'", module, "' cannot be used, because ", fault.what()));
  }
  return {};
}

} // namespace

Project::Project(const Options &options) : options(options), toolchain(options) {
  llvm::SmallString<128> unique;
  llvm::sys::fs::createUniquePath("brcc-%%%%%%%%%%%%", unique, true);
  folder = unique.str().str();
  libraries = options.linkerFlags + runtimeFor(options) + wordsOfVariable("LDFLAGS");
  for (const std::string &each : options.frontend.source.includeFolders)
    searched.push_back("-I" + each);
}

Project::~Project() {
  std::error_code ignored;
  if (deferred)
    fs::remove_all(folder, ignored);
}

bool Project::prepare() {
  std::vector<OutputFile> generated;
  bool succeeded = true;
  for (const std::string &input : options.inputs) {
    fs::path path = input, extension = path.extension(), own = folder / cat(units.size());
    filesRead.insert(input);
    const bool isModule = options.command == Command::Reference;
    if (!isModule && !llvm::StringRef(extension.native()).equals_insensitive(".br")) {
      // A name that starts with '-' or '@' must not read as an option.
      units.push_back({fs::path(".") / input, false,
                       extension != ".o" && extension != ".a" && extension != ".so"});
      continue;
    }
    std::optional<std::vector<OutputFile>> files =
        isModule ? referenceFiles(input, own / "reference")
                 : translate(options, input, own / path.stem(), filesRead);
    succeeded &= files.has_value();
    units.push_back({files ? files->front().path : "", true});
    if (files)
      generated.insert(generated.end(), files->begin(), files->end());
    searched = searched + Words{"-iquote", own, "-idirafter", own};
  }
  if (succeeded && toolchain.program.empty())
    reportError(
        cat("cannot find the C++ compiler '", toolchain.command[0], "'; install g++, or set CXX"));
  return succeeded && !toolchain.program.empty() && write(generated);
}

bool Project::write(const std::vector<OutputFile> &files) {
  std::error_code error;
  if (!deferred) {
    deferred.emplace();
    error = llvm::sys::fs::create_directory(folder.string(), false, llvm::sys::fs::owner_all);
  }
  if (error)
    deferred.reset();
  for (size_t i = 0; i < files.size() && !error; ++i)
    fs::create_directory(fs::path(files[i].path).parent_path(), error);
  std::optional<WriteFailure> failure = error ? WriteFailure{folder, error} : writeFiles(files);
  if (failure)
    reportError(cat("cannot write '", failure->path, "': ", failure->error.message()));
  return !failure;
}

Words Project::compileCommand(const Unit &unit) const {
  Words command = toolchain.command + searched;
  // A generated file defines these macros itself.
  for (const MacroOption &macro : options.frontend.source.macros)
    if (!unit.isGenerated)
      command.push_back((macro.undefines ? "-U" : "-D") + macro.text);
  return command + Words{unit.path};
}

// No list of files and dates would notice a new header that hides an old one, or a moved link.
std::string Project::keyOf(const Unit &unit) const {
  std::string path = folder / "preprocessed";
  Words parts = compileCommand(unit);
  if (!outputOf(toolchain.program, parts + Words{"-E", "-o", path}) ||
      !options.frontend.source.host)
    return "";
  parts = parts + Words{stampOf(toolchain.program), options.frontend.source.host->macros,
                        fs::current_path(), readFile(unit.path).value_or(""),
                        readFile(path).value_or("")};
  for (std::string &part : parts)
    part = llvm::join(llvm::split(part, folder.filename().string()), "");
  return digestOf(parts);
}

void Project::identify() {
  for (Unit &unit : units)
    if (unit.isCompiled)
      unit.key = keyOf(unit);
}

std::string Project::key() const {
  if (!options.linkerFlags.empty() || !wordsOfVariable("LDFLAGS").empty() ||
      llvm::any_of(wordsOfVariable("CXXFLAGS"), mayNameLinkedFile))
    return "";
  Words parts = libraries + wordsOfVariable("LIBRARY_PATH") + wordsOfVariable("LD_RUN_PATH") +
                Words{stampOf(installed("lib/libbrook.a"))};
  for (const Unit &unit : units) {
    if (unit.key.empty())
      return "";
    parts.push_back(unit.key);
  }
  return digestOf(parts);
}

bool Project::compile(Unit &unit, const std::string &object, const Cache *cache) {
  if (std::optional<std::string> known = unit.key.empty() ? std::nullopt : cache->load(unit.key))
    return write({{object, *known}});
  if (execute(toolchain.program,
              compileCommand(unit) +
                  Words{"-MD", "-MT", "all", "-MF", object + ".d", "-c", "-o", object},
              folder) != 0)
    return false;
  recordDependencies(object + ".d");
  // A file may have been saved meanwhile.
  if (!unit.key.empty() && keyOf(unit) != unit.key)
    unit.key.clear();
  if (!unit.key.empty())
    cache->store(unit.key, readFile(object).value_or(""));
  return true;
}

std::optional<std::string> Project::build(const Cache *cache) {
  Words objects;
  for (Unit &unit : units) {
    objects.push_back(unit.isCompiled ? (folder / cat(objects.size(), ".o")).string() : unit.path);
    if (unit.isCompiled && !compile(unit, objects.back(), cache))
      return {};
  }
  std::string output = folder / "program";
  Words link = toolchain.command + objects + libraries + Words{"-o", output};
  return execute(toolchain.program, link, folder) == 0 ? std::optional(output) : std::nullopt;
}

bool Project::hasRead(const std::string &path) const {
  return llvm::any_of(
      filesRead, [&](const std::string &read) { return llvm::sys::fs::equivalent(read, path); });
}

void Project::recordDependencies(const std::string &file) {
  std::string text = readFile(file).value_or(""), path;
  for (size_t i = text.find(':') + 1; i < text.size(); ++i) {
    if ((text[i] == '\\' && (text[i + 1] == ' ' || text[i + 1] == '#')) ||
        (text[i] == '$' && text[i + 1] == '$'))
      path += text[++i];
    else if (text[i] != ' ' && text[i] != '\n' && text.compare(i, 2, "\\\n") != 0)
      path += text[i];
    else if (!path.empty())
      filesRead.insert(std::exchange(path, ""));
  }
}

} // namespace brcc
