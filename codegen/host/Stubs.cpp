#include "codegen/host/Stubs.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {
namespace {

using ir::Role;

constexpr const char *siteParameter =
    "::brook::detail::CallSite brook_site = ::brook::detail::CallSite::here()";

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
                                  const HostNames &names) {
  bool takesArrays = std::ranges::any_of(kernel.parameters, [](auto *each) {
    return each->role == Role::Gather && !each->declaredExtents.empty();
  });
  size_t results = std::ranges::count(kernel.parameters, Role::Reduce, &ir::Variable::role);
  std::vector<Overload> overloads;
  for (int arrays = 0; arrays <= takesArrays; ++arrays)
    for (int result = 0; result < (results == 1 ? 3 : 1); ++result) {
      Overload &overload = overloads.emplace_back();
      for (const ir::Variable *each : kernel.parameters) {
        if (each->isHidden())
          continue;
        std::string name = cat("brook_", overload.parameters.size()), type = convention.stream,
                    argument = cat("{&", name, ", nullptr}");
        if (each->role == Role::Reduce && results > 1) {
          type = cat("::brook::ResultArgument<", names.type(each->type), "> ");
          argument = name + ".argument";
        } else if (each->role == Role::Constant || (each->role == Role::Reduce && result == 0)) {
          std::string value = names.type(each->type);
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

/// The other signatures that a hand-written declaration may have. As friends they exist for the
/// linker, and no call in this file sees them.
std::string oldSignatures(const ir::HostKernel &host, const std::string &descriptor,
                          const HostNames &names) {
  const ir::Function &kernel = *host.launches[0].function;
  std::set<std::vector<std::string>> written;
  for (const Overload &overload : overloadsOf(kernel, {}, names))
    written.insert(overload.parameters);
  std::string text;
  for (bool byValue : {false, true})
    for (const Overload &overload : overloadsOf(kernel,
                                                {.constantsByValue = byValue,
                                                 .iterator = "const ::brook::iter &",
                                                 .result = "::brook::stream "},
                                                names))
      if (written.insert(overload.parameters).second)
        text += cat("__attribute__((used)) friend void ", host.name, '(', join(overload.parameters),
                    ") ", launchBody(overload, descriptor), ' ');
  return text.empty() ? "" : cat("struct brook_old_", host.name, " { ", text, "}; ");
}

/// An operator() that takes the call if a vector constant is given a scalar, and warns of that.
std::string scalarWarning(const ir::Function &kernel, const HostNames &names) {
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
    arguments.back() = cat("static_cast<", names.type(each->type), ">(", name, ')');
  }
  if (vectors.empty())
    return "";
  parameters.emplace_back(siteParameter);
  arguments.emplace_back("brook_site");
  return cat("template <", join(types), ", class = ::brook::detail::IfAnyScalar<", join(vectors),
             ">> BROOK_SCALAR_FOR_VECTOR void operator()(", join(parameters), ") const { (*this)(",
             join(arguments), "); }");
}

} // namespace

std::string stubFunctions(const ir::HostKernel &kernel, const HostNames &names, bool defines,
                          bool isStatic) {
  const ir::HostKernel::Instance &only = kernel.launches[0];
  std::string descriptor = names.descriptor(kernel, only.number);
  std::string text = defines ? layoutChecks(*only.function, names, cat(only.number)) : "";
  for (const Overload &overload : overloadsOf(*only.function, {}, names))
    text += cat(isStatic ? "[[maybe_unused]] static " : "", "void ", kernel.name, '(',
                join(overload.parameters), ')',
                defines ? ' ' + launchBody(overload, descriptor) : ";", ' ');
  if (isStatic)
    return text;
  return cat("extern \"C++\" { ", text, defines ? oldSignatures(kernel, descriptor, names) : "",
             '}');
}

std::string stubObject(const ir::HostKernel &kernel, const HostNames &names) {
  const ir::HostKernel::Instance &only = kernel.launches[0];
  std::string descriptor = names.descriptor(kernel, only.number),
              type = "brook_kernel_" + kernel.name;
  std::string functions;
  Printer out;
  out.open("struct ", type, " : ::brook::KernelInterface");
  out.line("constexpr ", type, "() : ::brook::KernelInterface(", descriptor, ") {}");
  for (Overload &overload : overloadsOf(*only.function, {"const ::brook::stream &", true}, names)) {
    overload.parameters.emplace_back(siteParameter);
    std::string parameters = cat('(', join(overload.parameters), ") "),
                body = launchBody(overload, descriptor, "brook_site");
    out.line("void operator()", parameters, "const ", body);
    functions += cat("inline void ", kernel.name, parameters, body, '\n');
  }
  if (std::string warning = scalarWarning(*only.function, names); !warning.empty())
    out.line(warning);
  out.close("; ", layoutChecks(*only.function, names, cat(only.number)));
  std::string object = cat("inline constexpr ", type, ' ', kernel.name, ";\n");
  if (!ir::isLibraryFunction(kernel.name))
    return out.text() + object;
  // Beside a function of the library that has its name, it must be functions too.
  return cat(out.text(), "#ifdef ", kernel.name, '\n', object, "#else\n", functions,
             "constexpr const ::brook::abi::Kernel &", kernel.name,
             "(::brook::KernelInterface::Query) { return ", descriptor, "; }\n#endif\n");
}

} // namespace brcc
