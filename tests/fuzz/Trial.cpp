#include "tests/fuzz/Trial.h"
#include "codegen/host/Generator.h"
#include "driver/Validate.h"
#include "frontend/Navigation.h"
#include "tests/fuzz/EveryForm.h"

#include <unordered_set>

namespace brcc::fuzz {

Outcome attempt(std::string_view text) {
  FrontendOptions options;
  options.source.path = "mutant.br";
  options.source.contents = text;
  // Defining the host compiler's macros takes longer than all the rest of a small input.
  options.source.predefinesMacros = text.find("__") != std::string_view::npos;
  options.language.recordUses = true;
  options.language.widensVectors = text.size() % 4 == 0;
  Compilation compilation(options);
  Outcome outcome;
  std::vector<Diagnostic> diagnostics = compilation.diagnostics.sorted();
  std::string shown = renderText(compilation.source, diagnostics, false);
  for (const Diagnostic &diagnostic : diagnostics) {
    if (diagnostic.id == diag::Internal)
      outcome.fault = shown;
    replacementsOf(compilation.source, diagnostic);
    spanInMainFile(compilation.source, diagnostic);
  }
  meaningAt(compilation, text.size() / 2);
  if (compilation.diagnostics.failed())
    return outcome;

  outcome.accepted = true;
  ir::Module &module = compilation.analysis.module;
  Generator generator(module);
  if (outcome.fault = generator.fault(); !outcome.fault.empty())
    return outcome;
  ir::HostCode host = compilation.hostCode(".");
  OutputOptions output{"mutant.br", "mutant.cpp"};
  outcome.cpp = generator.cppFile(host, output);
  generator.headerFile(host, output);
  static std::unordered_set<size_t> known;
  size_t hash = std::hash<std::string>()(generator.plainOpenCL());
  outcome.validated = !module.kernels.empty() && known.insert(hash).second;
  // Clang takes most of the time, and 64-bit indices change only the entry points.
  if (outcome.validated)
    outcome.fault = opencl::validate(everyFormOf(module, hash % 8 == 0, hash / 8));
  return outcome;
}

} // namespace brcc::fuzz
