// The part of generated C++ that holds the kernels: their reference code, and their module.
#include "codegen/host/Dispatchers.h"
#include "codegen/host/Generator.h"
#include "codegen/host/Reference.h"
#include "codegen/passes/Passes.h"
#include "ir/module/Interface.h"
#include "ir/module/Module.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {
namespace {

std::vector<const ir::Function *> checkedKernelsOf(const ir::Module &module) {
  std::vector<const ir::Function *> bodies;
  bodies.reserve(module.kernels.size());
  for (const ir::Kernel &kernel : module.kernels)
    bodies.push_back(kernel.checked);
  return bodies;
}

/// Leaves `space` and an unnamed namespace in it open, and the warnings pushed.
std::string opening(const ReferenceCode &reference, const std::string &space,
                    const OutputOptions &options, size_t linesBefore) {
  std::string out =
      cat(options.isEmbedded ? "#include <brook/Embedded.h>\n" : "",
          "#include <brook/reference.h>\n\n#pragma GCC diagnostic push\n#pragma GCC diagnostic "
          "ignored \"-Wpragmas\"\n"
          "#pragma GCC diagnostic ignored \"-Wunknown-warning-option\"\n");
  // brcc has already judged the kernels.
  for (const char *warning :
       {"unused", "unused-parameter", "unused-variable", "unused-but-set-variable",
        "unused-but-set-parameter", "unused-const-variable", "implicit-fallthrough",
        "missing-field-initializers", "type-limits", "tautological-compare", "self-assign",
        "parentheses-equality", "overlength-strings", "shadow", "return-type", "div-by-zero"})
    out += cat("#pragma GCC diagnostic ignored \"-W", warning, "\"\n");
  out += cat("\nnamespace ", space,
             " {\nnamespace {\nnamespace reference {\nnamespace ref = ::brook::ref;\n",
             reference.bodies);
  out += cat("#line ", linesBefore + std::ranges::count(out, '\n') + 2, ' ',
             stringLiteral(options.cppPath), '\n');
  return cat(out, reference.runners, "} // namespace reference\n");
}

std::string closing(const std::string &space) {
  return cat("} // namespace ", space, "\n#pragma GCC diagnostic pop\n");
}

std::string descriptorOf(const ReferenceCode &reference, size_t number) {
  return cat("{&all, ", number, ", reference::brook_run_", number, ", ", reference.parts[number],
             '}');
}

std::string moduleDefinition(std::string_view bytes, const ReferenceCode &reference,
                             const OutputOptions &options) {
  constexpr size_t lineBytes = 64;
  std::string out = "\nconstexpr char bytes[] =";
  for (size_t start = 0; start < bytes.size(); start += lineBytes)
    out += cat("\n  ", stringLiteral(bytes.substr(start, lineBytes)));
  out += cat(";\n::brook::abi::Module all = {bytes, sizeof bytes - 1, ",
             stringLiteral(options.sourcePath), ", nullptr};\n");
  if (!options.isEmbedded || reference.parts.empty())
    return out;
  out += "const ::brook::abi::Kernel every[] = {\n";
  for (size_t number = 0; number < reference.parts.size(); ++number)
    out += cat("  ", descriptorOf(reference, number), ",\n");
  return out + "};\nconst ::brook::abi::Embedded embedded(every);\n";
}

} // namespace

std::string Generator::deviceCode(const ir::HostCode &host, const OutputOptions &options,
                                  size_t linesBefore) const {
  std::map<size_t, const ir::Function *> calls;
  for (const ir::HostCode::Offer &offer : host.kernels)
    for (const ir::HostKernel::Instance &each : offer.kernel->calls)
      calls[each.number] = each.function;
  if (module.kernels.empty() && calls.empty())
    return "";
  const ReferenceCode reference = writeReference(module, checkedKernelsOf(module), calls);
  const std::string space = namespaceName(host, options);
  std::string out = opening(reference, space, options, linesBefore);
  if (!module.kernels.empty())
    out +=
        cat("\n// The plain form of each kernel. The runtime makes it, and faster ones, from the "
            "module.\nconstexpr char opencl[] = R\"brook(\n",
            plainOpenCL(), ")brook\";\n", moduleDefinition(bytes, reference, options));
  out += "} // namespace\n";
  for (const ir::HostCode::Offer &offer : host.kernels)
    for (const ir::HostKernel::Instance &each : offer.kernel->launches)
      out += cat("extern const ::brook::abi::Kernel ",
                 HostNames::descriptorName(*offer.kernel, each.number), " = ",
                 descriptorOf(reference, each.number), ";\n");
  for (const auto &[number, function] : calls)
    out += cat("void call_", number, "(void *const *slots);\nvoid call_", number,
               "(void *const *slots) { reference::brook_call_", number, "(slots); }\n");
  return out + closing(space);
}

std::string referenceLibrary(std::string_view bytes, const std::string &cppPath) {
  const OutputOptions options{ir::readInterface(bytes).source, cppPath, "", true};
  ir::Module module = ir::readModule(bytes);
  addChecks(module);
  const ReferenceCode reference = writeReference(module, checkedKernelsOf(module), {});
  const std::string space = "brook_library_code";
  return cat(opening(reference, space, options, 0), moduleDefinition(bytes, reference, options),
             "} // namespace\n", closing(space));
}

} // namespace brcc
