// The generated .cpp and .h. In the .cpp all that brcc wrote comes first, so that the user's macros
// cannot touch it. Kernels are functions there, as in Brook, and objects in the header, as in
// Brook+.
#include "codegen/host/Generator.h"
#include "codegen/host/Stubs.h"
#include "support/Text.h"

#include <algorithm>
#include <span>

namespace brcc {
namespace {

using Offer = ir::HostCode::Offer;

std::string inNamespace(std::span<const std::string> path, const std::string &text) {
  if (path.empty() || text.empty())
    return text;
  return cat("namespace ", join(std::vector(path.begin(), path.end()), "::"), " { ", text, "} ");
}

std::string filled(const ir::Hole &hole, const HostNames &names) {
  const ir::HostKernel &kernel = *hole.kernel;
  if (hole.kind == ir::Hole::Kind::Controls)
    return cat("::brook::KernelInterface(", names.descriptor(kernel, kernel.launches[0].number),
               ')');
  bool defines = hole.kind == ir::Hole::Kind::Stubs;
  if (kernel.isLone && !kernel.launches.empty())
    return stubFunctions(kernel, names, defines, hole.isStatic);
  std::string text;
  if (hole.isFirst)
    text += dispatcherDeclarations(kernel, names, "[[maybe_unused]] static ");
  if (defines)
    text += dispatcherDefinitions(kernel, names);
  if (hole.hasCalls && (kernel.isLone ? hole.isFirst : defines))
    text += valueFunctions(kernel, names, false);
  return text.empty() ? text
                      : cat("extern \"C++\" { ",
                            inNamespace(std::span(kernel.space).last(hole.outside), text), '}');
}

/// After `using namespace brook`, a kernel's object would clash with a library function of its
/// name. This leaves the function out, if the library has not been included yet.
std::string libraryOmissions(const ir::HostCode &host) {
  std::string text;
  for (const Offer &offer : host.kernels)
    if (const std::string &name = offer.kernel->name;
        ir::isLibraryFunction(name) && offer.kernel->isLone && !offer.kernel->launches.empty())
      text += cat("#if !defined(BROOK_ALGORITHMS_H) && !defined(", name, ")\n#define ", name, ' ',
                  name, "\n#endif\n");
  return text;
}

std::string instancesInclude(const ir::HostCode &host) {
  bool isNeeded = std::ranges::any_of(host.kernels, [](const Offer &offer) {
    return !offer.kernel->isLone || !offer.kernel->calls.empty();
  });
  return isNeeded ? "#include <brook/Instances.h>\n" : "";
}

/// Includes one of the runtime's headers, without the names that the program has taken.
std::string runtimeInclude(const char *header, const ir::HostCode &host) {
  std::string before, after;
  for (const std::string &name : host.yielded) {
    before += cat("#define ", name, ' ', ir::yieldedName(name), '\n');
    after += cat("#undef ", name, '\n');
  }
  for (const std::string &name : host.undefined)
    after += cat("#undef ", name, '\n');
  return cat(before, "#include <brook/", header, ">\n", instancesInclude(host), after,
             host.sharesMath ? "#include <brook/SharedMath.h>\n" : "");
}

std::string banner(const OutputOptions &options) {
  return cat(generatedMark, " from ", commentText(options.sourcePath), ". Do not edit.\n");
}

} // namespace

std::string Generator::cppFile(const ir::HostCode &host, const OutputOptions &options) const {
  std::string space = namespaceName(host, options), out = banner(options);
  // A file may include its own header, whose objects would clash with the functions here.
  out += cat("#define ", space, "_h\n");
  // So would those of another file's header, for a kernel that both include.
  for (const Offer &offer : host.kernels)
    out += cat("#define ", guardOf(*offer.kernel), '\n');
  out += deviceCode(host, options, std::ranges::count(out, '\n'));
  out += cat("\n#define BROOK_LEAN\n", runtimeInclude("brook.h", host));
  for (const std::string &name : host.scalarIntrinsics)
    out += cat("using ::brook::scalar_intrinsics::", name, ";\n");
  out += cat("\n// What C allows and C++ does not.\n"
             "#pragma GCC diagnostic ignored \"-Wwrite-strings\"\n#pragma GCC diagnostic ignored "
             "\"-Wnarrowing\"\n"
             "#pragma GCC diagnostic ignored \"-Wregister\"\n",
             options.macros);
  const HostNames names{"::" + space, host.yielded};
  for (const ir::HostCode::Segment &segment : host.segments) {
    out += segment.text;
    if (segment.hole.kernel)
      out += filled(segment.hole, names);
  }
  return out;
}

std::string Generator::prototypeFile(const ir::HostCode &host, const OutputOptions &options) {
  std::string out =
      cat(banner(options), "#pragma once\n\n", runtimeInclude("brook.hpp", host), options.macros);
  for (const ir::HostCode::Segment &segment : host.segments) {
    out += segment.text;
    if (const ir::HostKernel *kernel = segment.hole.kernel;
        kernel && kernel->isLone && !kernel->launches.empty() && !segment.hole.isStatic)
      out += stubFunctions(*kernel, {"", host.yielded}, false, false);
  }
  return out;
}

std::string Generator::headerFile(const ir::HostCode &host, const OutputOptions &options) const {
  const std::string space = namespaceName(host, options);
  const HostNames names{"::" + space};
  std::string symbols, offers;
  for (const auto &[kernel, hasCalls, isUnique] : host.kernels) {
    std::string launches, calls;
    for (const ir::HostKernel::Instance &each : kernel->launches) {
      symbols += cat("extern const ::brook::abi::Kernel ",
                     HostNames::descriptorName(*kernel, each.number), ";\n");
      launches += cat("// ", commentText(each.description), '\n');
    }
    for (const ir::HostKernel::Instance &each : kernel->calls)
      symbols += cat("void call_", each.number, "(void *const *slots);\n");
    bool isObject = kernel->isLone && !kernel->launches.empty();
    launches += isObject ? stubObject(*kernel, names)
                         : dispatcherDeclarations(*kernel, names, "inline ") +
                               dispatcherDefinitions(*kernel, names);
    // The program may define a function of the same name, or hide this one with a macro.
    if (hasCalls && !kernel->calls.empty())
      calls = cat("\n#ifndef ", kernel->name, "\nnamespace ", space, "_calls { ",
                  valueFunctions(*kernel, names, true), "}\nusing namespace ", space,
                  "_calls;\n#endif\n");
    if (!launches.empty())
      launches = cat("inline namespace ", space, "_objects {\n", launches, '}');
    if (launches.empty() && calls.empty())
      continue;
    // Each file that includes a kernel has its own. If they are the same, C++ may use any.
    const std::string guard = guardOf(*kernel);
    offers += cat("\n#ifndef ", guard, "\n#define ", guard, '\n',
                  inNamespace(kernel->space, launches + calls), '\n');
    // Earlier headers had no namespaces, so their users leave them out.
    if (isObject && isUnique && !kernel->space.empty())
      offers += cat("inline namespace ", space, "_objects { using ::", join(kernel->space, "::"),
                    "::", kernel->name, "; }\n");
    offers += "#endif\n";
  }
  return cat(banner(options), "#ifndef ", space, "_h\n#define ", space, "_h\n\n",
             libraryOmissions(host), "#include <brook/brook.h>\n", instancesInclude(host),
             "\n#ifndef __BRCC__\n", host.headerTypes, "\nnamespace ", space, " {\n", symbols,
             "}\n", offers, "#endif\n#endif\n");
}

} // namespace brcc
