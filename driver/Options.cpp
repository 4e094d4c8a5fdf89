#include "driver/Options.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <getopt.h>
#include <unistd.h>

namespace brcc {

const char *const helpText =
#include "help.txt.inc"
    ;

std::string escapedForMake(const std::string &path) {
  std::string escaped;
  for (char c : path)
    escaped += cat(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "", c);
  return escaped;
}

void reportError(const std::string &message) {
  std::fprintf(stderr, "brcc: error: %s\n", message.c_str());
}

namespace {

struct UsageError {
  std::string message;
};

enum LongOption : uint16_t {
  EmitOption = 256,
  FixOption,
  EditorOption,
  InputListOption,
  StandardInputOption,
  VersionOption
};

constexpr option longOptions[] = {{"emit", required_argument, nullptr, EmitOption},
                                  {"fix", no_argument, nullptr, FixOption},
                                  {"help", no_argument, nullptr, 'h'},
                                  {"list-inputs", required_argument, nullptr, InputListOption},
                                  {"stdin", no_argument, nullptr, StandardInputOption},
                                  {"stdio", no_argument, nullptr, EditorOption},
                                  {"clientProcessId", required_argument, nullptr, EditorOption},
                                  {"version", no_argument, nullptr, VersionOption},
                                  {}};

// The leading '-' keeps files in their order, and the ':' leaves the messages to us.
constexpr const char *ownFlags = "-:o:D:U:I:W:M:f::wha";
constexpr const char *buildFlags = "gO::l:L:n:s:";
// Stanford's and AMD's. Digits are the rest of `-w3`.
constexpr const char *oldFlags = "p:i:bcdeklnrstvxyzANS0123456789";

/// Says what is wrong with a name that is not among the known ones.
void requireAmong(const std::vector<std::string_view> &known, std::string_view name,
                  const char *what) {
  if (std::ranges::count(known, name) > 0)
    return;
  std::string_view nearest = nearestSpelling(name, known);
  throw UsageError{cat("there is no ", what, " '", name, "'",
                       nearest.empty() ? "" : cat(" (did you mean '", nearest, "'?)"))};
}

std::vector<std::string_view> knownCodes(bool withErrors) {
  std::vector<std::string_view> codes;
  for (const CatalogueEntry &entry : catalogue())
    if (entry.severity == Severity::Warning || (withErrors && entry.severity == Severity::Error))
      codes.push_back(entry.code);
  return codes;
}

bool terminalHasColour() {
  const char *refusal = std::getenv("NO_COLOR"), *terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(refusal && *refusal) && terminal &&
         std::string_view(terminal) != "dumb";
}

class Parser {
public:
  Parser(int count, char **arguments) : count(count), arguments(arguments) {}

  Options run() {
    options.colour = terminalHasColour();
    static const std::map<std::string_view, Command> commands = {
        {"build", Command::Build},         {"run", Command::Run},
        {"reference", Command::Reference}, {"devices", Command::Devices},
        {"explain", Command::Explain},     {"lsp", Command::Serve}};
    if (count > 1 && commands.contains(arguments[1])) {
      options.command = commands.at(arguments[1]);
      optind = 2;
    }
    options.makesLibrary = options.command == Command::Reference;
    builds = options.command == Command::Build || options.command == Command::Run;
    std::string flags = cat(ownFlags, builds ? buildFlags : oldFlags);
    for (int flag = 0;
         (flag = getopt_long(count, arguments, flags.c_str(), longOptions, nullptr)) != -1;)
      apply(flag, optarg ? optarg : "");
    std::vector<std::string> &rest =
        options.command == Command::Run ? options.programArguments : options.inputs;
    rest.insert(rest.end(), arguments + optind, arguments + count);
    if (options.makesLibrary)
      options.compilerFlags.emplace_back("-fPIC");
    check();
    return std::move(options);
  }

private:
  /// The two old compilers disagree on whether some flags take a value, so the value decides.
  bool takeNext(std::initializer_list<std::string_view> values) {
    bool taken = optind < count && std::ranges::count(values, arguments[optind]) > 0;
    optind += taken;
    return taken;
  }

  bool takeNumber() {
    bool taken =
        optind < count && std::string_view(arguments[optind]).find_first_not_of("0123456789") ==
                              std::string_view::npos;
    optind += taken;
    return taken;
  }

  /// Whether getopt is in the middle of a word that starts this way, such as `-w3`.
  bool isInside(std::string_view start, const char *letters) const {
    std::string_view word = optind < count ? arguments[optind] : "";
    return word.starts_with(start) && word.find_first_of(letters) == start.size();
  }

  void apply(int flag, const std::string &value) {
    switch (flag) {
    case 1: return options.inputs.push_back(value);
    case 'o': options.output = value; return;
    case 'D':
    case 'U': return macro(value, flag == 'U');
    case 'i':
    case 'I': return options.frontend.source.includeFolders.push_back(value);
    case 'W': return warning(value);
    case 'M': return dependencies(value);
    case 'f': return feature(value);
    case 'w':
      options.frontend.warnings.silent |= !isInside("-w", "0123456789") && !takeNumber();
      return;
    case 'h': options.command = Command::Help; return;
    case VersionOption: options.command = Command::Version; return;
    case FixOption: options.fixes = true; return;
    case EditorOption: return; // 'lsp' has one channel, and ends when the editor closes it
    case InputListOption: options.inputList = value; return;
    case StandardInputOption: options.readsStandardInput = true; return;
    case EmitOption: return emit(value);
    case 'g': options.compilerFlags.insert(options.compilerFlags.begin(), {"-O0", "-g"}); return;
    case 'O': return options.compilerFlags.push_back("-O" + value);
    case 'L':
    case 'l':
      if (builds)
        options.linkerFlags.push_back(cat('-', static_cast<char>(flag), value));
      return;
    case 's': return builds ? shared(value) : void();
    case 'a':
      if (!takeNext({"default", "x800", "6800"}))
        options.frontend.language.widensVectors = true;
      return;
    case 'd': takeNumber(); return;
    case 'e': options.frontend.cLinkage = true; return;
    case 'n':
      if (builds)
        return ranks(value);
      if (!isInside("-n", "l") && !takeNext({"l", "-l"}))
        options.emit = Emit::Nothing;
      return;
    case ':': throw UsageError{cat("'", arguments[optind - 1], "' needs a value")};
    case '?':
      throw UsageError{cat("unknown option '",
                           optopt > 0 && optopt < 256 ? cat('-', static_cast<char>(optopt))
                                                      : arguments[optind - 1],
                           "'")};
    default: return; // it chose among shader targets, or debugged an old compiler
    }
  }

  void macro(const std::string &text, bool undefines) {
    if (text.empty() || text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\'))
      throw UsageError{"a macro on the command line needs a name, and must fit on one line"};
    options.frontend.source.macros.push_back({text, undefines});
  }

  void warning(std::string_view name) {
    WarningOptions &warnings = options.frontend.warnings;
    bool enables = !name.starts_with("no-");
    name.remove_prefix(enables ? 0 : 3);
    if (name == "error") {
      warnings.asErrors = enables;
    } else if (name != "all" && name != "extra") {
      requireAmong(knownCodes(false), name, "warning");
      warnings.enabled[std::string(name)] = enables;
    }
  }

  void shared(const std::string &value) {
    if (value != "hared")
      throw UsageError{cat("unknown option '-s", value, "'")};
    if (options.command == Command::Run)
      throw UsageError{"'run' takes no -shared; use 'build' to make a library"};
    options.makesLibrary = true;
  }

  void ranks(const std::string &value) {
    if (options.command != Command::Run)
      throw UsageError{"'build' takes no -n; start its program with BRT_DISTRIBUTE=1 mpirun -n N"};
    const auto [end, error] =
        std::from_chars(value.data(), value.data() + value.size(), options.ranks);
    if (error != std::errc() || *end != '\0' || options.ranks == 0)
      throw UsageError{cat("-n takes a number of ranks from 1 up, not '", value, "'")};
  }

  void dependencies(const std::string &word) {
    options.writesDependencies = true;
    options.addsPhonyTargets |= word == "P";
    if (word == "D" || word == "MD" || word == "P")
      return;
    if (word.find_first_of("FTQ") != 0)
      throw UsageError{cat("unknown option '-M", word, "'")};
    if (word.size() == 1 && optind >= count)
      throw UsageError{cat("'-M", word, "' needs a value")};
    std::string value = word.size() > 1 ? word.substr(1) : arguments[optind++];
    if (word[0] == 'F')
      options.dependencyFile = value;
    else
      options.dependencyTargets.push_back(word[0] == 'Q' ? escapedForMake(value) : value);
  }

  void feature(const std::string &name) {
    if (name.empty())
      takeNext({"cgc", "fxc", "default"});
    else if (name == "syntax-only")
      options.emit = Emit::Nothing;
    else if (name == "fp-contract=off" || name == "fp-contract=on")
      options.frontend.language.contract = name.ends_with("on");
    else if (name == "fast-math")
      options.frontend.language.math = ir::Math::Fast;
    else if (name == "vendor-math")
      options.frontend.language.math = std::max(options.frontend.language.math, ir::Math::Vendor);
    else if (name == "diagnostics-format=sarif" || name == "diagnostics-format=text")
      options.sarif = name.ends_with("sarif");
    else if (name == "diagnostics-color" || name == "diagnostics-color=always" ||
             name == "diagnostics-color=never")
      options.colour = !name.ends_with("never");
    else if (name != "diagnostics-color=auto" && name != "cgc" && name != "fxc" &&
             name != "default")
      throw UsageError{cat("unknown option '-f", name, "'")};
  }

  void emit(const std::string &form) {
    static const std::map<std::string, Emit> forms = {
        {"opencl", Emit::OpenCL}, {"ir", Emit::IR}, {"ast", Emit::AST}, {"module", Emit::Module}};
    if (!forms.contains(form))
      throw UsageError{cat("cannot emit '", form, "'; choose opencl, ir, ast or module")};
    options.emit = forms.at(form);
  }

  void check() const {
    if (options.command == Command::Help || options.command == Command::Version)
      return;
    if ((options.command == Command::Devices || options.command == Command::Serve) &&
        !options.inputs.empty())
      throw UsageError{cat("'", arguments[1], "' takes no files")};
    if (options.command == Command::Explain)
      for (const std::string &code : options.inputs)
        requireAmong(knownCodes(true), code, "diagnostic");
    if ((builds || options.command == Command::Compile) && options.inputs.empty())
      throw UsageError{"no input file"};
    if (builds && (options.emit != Emit::Files || options.writesDependencies || options.sarif))
      throw UsageError{"'build' and 'run' do not go with --emit, -fsyntax-only, -MD or SARIF"};
    if (options.command == Command::Reference &&
        (options.inputs.size() != 1 || options.output.empty()))
      throw UsageError{"'reference' takes one module, and the library's name after -o"};
    if ((options.readsStandardInput || !options.inputList.empty()) &&
        (options.command != Command::Compile || options.inputs.size() != 1 || options.fixes))
      throw UsageError{"--stdin and --list-inputs go with one file, no command and no --fix"};
    if (options.command == Command::Run && !options.output.empty())
      throw UsageError{"'run' takes no -o; use 'build' to keep the program"};
    if (options.command == Command::Compile && options.inputs.size() > 1 &&
        !(options.output.empty() && options.dependencyFile.empty()))
      throw UsageError{"-o and -MF go with one input file"};
  }

  int count;
  char **arguments;
  Options options;
  bool builds = false;
};

} // namespace

std::optional<Options> parseCommandLine(int count, char **arguments) {
  try {
    return Parser(count, arguments).run();
  } catch (const UsageError &error) {
    reportError(error.message + "; see 'brcc --help'");
    return {};
  }
}

} // namespace brcc
