// The generated .cpp and .h. In the .cpp all that brcc wrote comes first, so that the user's macros
// cannot touch it. Kernels are functions there, as in Brook, and objects in the header, as in
// Brook+.
#include "codegen/host/Generator.h"
#include "codegen/host/Reference.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {
namespace {

using ir::Role;

using Names = std::set<std::string>;

constexpr const char *siteParameter =
    "::brook::detail::CallSite brook_site = ::brook::detail::CallSite::here()";

/// `yielded` is that of ir::HostCode.
std::string hostType(const ir::Type &type, const Names &yielded = {}) {
  if (type.record)
    return type.record->hostName;
  if (type.width > 1 || ir::isFixed(type.scalar))
    return "::" + (yielded.contains(type.name()) ? ir::yieldedName(type.name()) : type.name());
  return type.scalar == ir::Scalar::Char ? "char" : cxxNameOf(type.scalar);
}

struct Overload {
  std::vector<std::string> parameters, arguments;
  /// The addresses of the handles that it takes by value.
  std::vector<std::string> copies;
};

/// How the arguments are passed. Old programs declare a kernel's function by hand, so this follows
/// the old compilers.
struct Convention {
  const char *stream = "::brook::stream ";
  bool constantsByValue = false;
  const char *iterator = "const ::brook::stream &";
  const char *result = "const ::brook::stream &";
};

std::vector<Overload> overloadsOf(const ir::Function &kernel, const Convention &convention,
                                  const Names &yielded = {}) {
  bool takesArrays = std::ranges::any_of(kernel.parameters, [](auto *each) {
    return each->role == Role::Gather && !each->declaredExtents.empty();
  });
  std::vector<Overload> overloads;
  for (int arrays = 0; arrays <= takesArrays; ++arrays)
    for (int result = 0; result < (kernel.find(Role::Reduce) ? 3 : 1); ++result) {
      Overload &overload = overloads.emplace_back();
      for (const ir::Variable *each : kernel.parameters) {
        if (each->isHidden())
          continue;
        std::string name = cat("brook_", overload.parameters.size()), type = convention.stream,
                    argument = cat("{&", name, ", nullptr}");
        if (each->role == Role::Constant || (each->role == Role::Reduce && result == 0)) {
          std::string value = hostType(each->type, yielded);
          type = each->role == Role::Reduce    ? value + " &"
                 : convention.constantsByValue ? value + ' '
                                               : cat("const ", value, " &");
          argument = cat("{nullptr, &", name, '}');
        } else if (each->role == Role::Iterator) {
          type = convention.iterator;
        } else if (each->role == Role::Reduce || each->role == Role::Vout) {
          type =
              each->role == Role::Reduce && result == 2 ? convention.result : "::brook::stream &";
        } else if (arrays && each->role == Role::Gather && !each->declaredExtents.empty()) {
          type = "::brook::ArrayArgument ";
          argument = name + ".argument";
        }
        if (type == "::brook::stream ")
          overload.copies.push_back('&' + name);
        overload.parameters.push_back(type + name);
        overload.arguments.push_back(argument);
      }
    }
  return overloads;
}

/// `site` is an expression for the place of the call. Without one, the copied handles tell it.
std::string launchBody(const Overload &overload, const std::string &descriptor,
                       std::string site = "") {
  if (site.empty())
    site = cat("::brook::detail::callSiteOf({", join(overload.copies), "})");
  return cat("{ const ::brook::detail::Caller brook_caller(", site,
             "); const ::brook::abi::Argument brook_all[] = {", join(overload.arguments),
             "}; ::brook::abi::launch(", descriptor, ", brook_all); }");
}

std::string layoutChecks(const ir::Function &kernel) {
  std::string checks;
  for (const ir::Variable *each : kernel.parameters)
    if (each->type.record && !each->isHidden())
      checks += cat("static_assert(sizeof(", hostType(each->type), ") == ", each->type.size(), ", ",
                    stringLiteral(cat("kernels need '", each->type.name(),
                                      "' without packing or extra alignment")),
                    "); ");
  return checks;
}

std::string descriptorName(const ir::Function &kernel) { return "kernel_" + kernel.name; }

/// The other signatures that a hand-written declaration may have. As friends they exist for the
/// linker, and no call in this file sees them.
std::string oldSignatures(const ir::Function &kernel, const std::string &descriptor,
                          const Names &yielded) {
  std::set<std::vector<std::string>> written;
  for (const Overload &overload : overloadsOf(kernel, {}, yielded))
    written.insert(overload.parameters);
  std::string text;
  for (bool byValue : {false, true})
    for (const Overload &overload : overloadsOf(kernel,
                                                {.constantsByValue = byValue,
                                                 .iterator = "const ::brook::iter &",
                                                 .result = "::brook::stream "},
                                                yielded))
      if (written.insert(overload.parameters).second)
        text += cat("__attribute__((used)) friend void ", kernel.hostName, '(',
                    join(overload.parameters), ") ", launchBody(overload, descriptor), ' ');
  return text.empty() ? "" : cat("struct brook_old_", kernel.name, " { ", text, "}; ");
}

std::string stubs(const ir::Hole &hole, const std::string &descriptor, const Names &yielded) {
  if (hole.kind == ir::Hole::Kind::Controls)
    return cat("::brook::KernelInterface(", descriptor, ')');
  bool defines = hole.kind == ir::Hole::Kind::Stubs;
  std::string text = defines ? layoutChecks(*hole.kernel) : "";
  for (const Overload &overload : overloadsOf(*hole.kernel, {}, yielded))
    text += cat(hole.isStatic ? "[[maybe_unused]] static " : "", "void ", hole.kernel->hostName,
                '(', join(overload.parameters), ')',
                defines ? ' ' + launchBody(overload, descriptor) : ";", ' ');
  if (hole.isStatic)
    return text;
  return cat("extern \"C++\" { ", text,
             defines ? oldSignatures(*hole.kernel, descriptor, yielded) : "", '}');
}

/// An operator() that takes the call if a vector constant is given a scalar, and warns of that.
std::string scalarWarning(const ir::Function &kernel) {
  std::vector<std::string> types, parameters, arguments, vectors;
  for (const ir::Variable *each : kernel.parameters) {
    if (each->isHidden())
      continue;
    std::string name = cat("brook_", types.size()), type = cat("Brook", types.size());
    types.push_back("class " + type);
    parameters.push_back(cat(type, " &&", name));
    arguments.push_back(cat("static_cast<", type, " &&>(", name, ')'));
    if (each->role != Role::Constant || !each->type.isVector())
      continue;
    vectors.push_back(cat("::std::decay_t<", type, '>'));
    arguments.back() = cat("static_cast<", hostType(each->type), ">(", name, ')');
  }
  if (vectors.empty())
    return "";
  parameters.emplace_back(siteParameter);
  arguments.emplace_back("brook_site");
  return cat("template <", join(types), ", class = ::brook::detail::IfAnyScalar<", join(vectors),
             ">> BROOK_SCALAR_FOR_VECTOR void operator()(", join(parameters), ") const { (*this)(",
             join(arguments), "); }");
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
  return cat(before, "#include <brook/", header, ">\n", after);
}

/// After `using namespace brook`, a kernel's object would clash with a library function of its
/// name. This leaves the function out, if the library has not been included yet.
std::string libraryOmissions(const ir::Module &module) {
  std::string text;
  for (const ir::Kernel &kernel : module.kernels)
    if (const std::string &name = kernel.function->hostName; ir::isLibraryFunction(name))
      text += cat("#if !defined(BROOK_ALGORITHMS_H) && !defined(", name, ")\n#define ", name, ' ',
                  name, "\n#endif\n");
  return text;
}

/// Declares the kernel's name. Beside a library function of that name, it must be functions too.
std::string headerName(const ir::Function &kernel, const std::string &type,
                       const std::string &descriptor) {
  const std::string &name = kernel.hostName;
  std::string object = cat("inline constexpr ", type, ' ', name, ';'), functions;
  if (!ir::isLibraryFunction(name))
    return object;
  for (const Overload &overload : overloadsOf(kernel, {"const ::brook::stream &", true}))
    functions += cat("inline void ", name, '(', join(overload.parameters), ") ",
                     launchBody(overload, descriptor), '\n');
  return cat("#ifdef ", name, '\n', object, "\n#else\n", functions,
             "constexpr const ::brook::abi::Kernel &", name,
             "(::brook::KernelInterface::Query) { return ", descriptor, "; }\n#endif");
}

std::string bytesLiteral(std::string_view bytes) {
  constexpr size_t lineBytes = 64;
  std::string literal;
  for (size_t start = 0; start < bytes.size(); start += lineBytes)
    literal += cat("\n  ", stringLiteral(bytes.substr(start, lineBytes)));
  return literal;
}

std::string banner(const OutputOptions &options) {
  return cat(generatedMark, " from ", commentText(options.sourcePath), ". Do not edit.\n");
}

} // namespace

std::string Generator::cppFile(const ir::HostCode &host, const OutputOptions &options) const {
  std::string space = namespaceName(options), out = banner(options);
  // A file may include its own header, whose objects would clash with the functions here.
  out += cat("#define ", space, "_h\n");
  // So would those of another file's header, for a kernel that both include.
  for (const std::string &guard : guards)
    out += cat("#define ", guard, '\n');
  if (!module.kernels.empty()) {
    std::vector<const ir::Function *> bodies;
    bodies.reserve(module.kernels.size());
    for (const ir::Kernel &kernel : module.kernels)
      bodies.push_back(kernel.checked);
    ReferenceCode reference = writeReference(module, bodies);
    out += "#include <brook/reference.h>\n\n#pragma GCC diagnostic push\n#pragma GCC diagnostic "
           "ignored \"-Wpragmas\"\n"
           "#pragma GCC diagnostic ignored \"-Wunknown-warning-option\"\n";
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
    out +=
        cat("#line ", std::ranges::count(out, '\n') + 2, ' ', stringLiteral(options.cppPath), '\n');
    out += cat(reference.runners, "} // namespace reference\n\n",
               "// The plain form of each kernel. The runtime makes it, and faster ones, from the "
               "module.\n"
               "constexpr char opencl[] = R\"brook(\n",
               plainOpenCL(), ")brook\";\n\nconstexpr char bytes[] =", bytesLiteral(bytes),
               ";\n::brook::abi::Module all = {bytes, sizeof bytes - 1, ",
               stringLiteral(options.sourcePath), ", nullptr};\n} // namespace\n");
    for (size_t i = 0; i < module.kernels.size(); ++i)
      out += cat("extern const ::brook::abi::Kernel ", descriptorName(*module.kernels[i].function),
                 " = {&all, ", i, ", reference::brook_run_", i, "};\n");
    out += cat("} // namespace ", space, "\n#pragma GCC diagnostic pop\n");
  }
  out += cat("\n#define BROOK_LEAN\n", runtimeInclude("brook.h", host),
             "\n// What C allows and C++ does not.\n"
             "#pragma GCC diagnostic ignored \"-Wwrite-strings\"\n#pragma GCC diagnostic ignored "
             "\"-Wnarrowing\"\n"
             "#pragma GCC diagnostic ignored \"-Wregister\"\n",
             options.macros);
  for (const ir::HostCode::Segment &segment : host.segments) {
    out += segment.text;
    if (segment.hole.kernel)
      out += stubs(segment.hole, cat("::", space, "::", descriptorName(*segment.hole.kernel)),
                   host.yielded);
  }
  return out;
}

std::string Generator::prototypeFile(const ir::HostCode &host, const OutputOptions &options) {
  std::string out =
      cat(banner(options), "#pragma once\n\n", runtimeInclude("brook.hpp", host), options.macros);
  for (const ir::HostCode::Segment &segment : host.segments) {
    out += segment.text;
    if (segment.hole.kernel && !segment.hole.isStatic)
      out += stubs({ir::Hole::Kind::Prototypes, segment.hole.kernel}, "", host.yielded);
  }
  return out;
}

std::string Generator::headerFile(const ir::HostCode &host, const OutputOptions &options) const {
  std::string space = namespaceName(options);
  Printer out;
  out.line(banner(options), "#ifndef ", space, "_h\n#define ", space, "_h\n\n",
           libraryOmissions(module), "#include <brook/brook.h>\n\n#ifndef __BRCC__\n",
           host.headerTypes);
  out.line("namespace ", space, " {");
  for (const ir::Kernel &each : module.kernels)
    out.line("extern const ::brook::abi::Kernel ", descriptorName(*each.function), ';');
  out.line("}\n\ninline namespace ", space, "_objects {");
  for (size_t i = 0; i < module.kernels.size(); ++i) {
    const ir::Function &kernel = *module.kernels[i].function;
    std::string descriptor = cat("::", space, "::", descriptorName(kernel)),
                type = "brook_" + descriptorName(kernel);
    std::vector<std::string> names;
    for (const ir::Variable *parameter : kernel.parameters)
      if (!parameter->isHidden())
        names.push_back(commentText(parameter->name));
    // Each file that includes a kernel has its own. If they are the same, C++ may use any.
    out.line("\n// ", commentText(kernel.name), '(', join(names), ')');
    out.line("#ifndef ", guards[i], "\n#define ", guards[i]);
    out.open("struct ", type, " : ::brook::KernelInterface");
    out.line("constexpr ", type, "() : ::brook::KernelInterface(", descriptor, ") {}");
    for (Overload &overload : overloadsOf(kernel, {"const ::brook::stream &", true})) {
      overload.parameters.emplace_back(siteParameter);
      out.line("void operator()(", join(overload.parameters), ") const ",
               launchBody(overload, descriptor, "brook_site"));
    }
    if (std::string warning = scalarWarning(kernel); !warning.empty())
      out.line(warning);
    out.close("; ", layoutChecks(kernel));
    out.line(headerName(kernel, type, descriptor), "\n#endif");
  }
  out.line("}\n#endif\n#endif");
  return out.text();
}

} // namespace brcc
