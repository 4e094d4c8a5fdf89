#include "codegen/host/Dispatchers.h"
#include "codegen/host/Reference.h"
#include "codegen/host/StructFields.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {
namespace {

using ir::Role;
using Instance = ir::HostKernel::Instance;

constexpr std::string_view library = "::brook::detail::instances::";

std::string argumentName(size_t number) { return cat("brook_", number); }

bool takesOnlyStreams(const ir::Variable &parameter) {
  return parameter.role != Role::Constant && parameter.role != Role::Reduce &&
         (parameter.role != Role::Gather || parameter.declaredExtents.empty());
}

/// The functions for one kernel's name.
class Dispatcher {
public:
  Dispatcher(const ir::HostKernel &kernel, const HostNames &names) : kernel(kernel), names(names) {}

  /// Only a declaration has defaults.
  std::string launchHead(size_t arity, bool hasDefaults, std::string_view linkage) const {
    std::vector<std::string> types = templateParameters(hasDefaults), parameters;
    std::vector<const Instance *> instances = withArity(arity);
    for (size_t i = 0; i < arity; ++i) {
      auto all = [&](auto holds) {
        return !instances.empty() && std::ranges::all_of(instances, holds);
      };
      if (all([&](const Instance *each) {
            return takesOnlyStreams(*each->function->parameters[i]);
          })) {
        parameters.push_back("const ::brook::stream &" + argumentName(i));
        continue;
      }
      // A default lets the argument be a list in braces.
      bool isFixed = all([&](const Instance *each) {
        const ir::Variable &parameter = *each->function->parameters[i];
        return parameter.role == Role::Constant && !each->clues[i].decides;
      });
      types.push_back(cat("class Brook", i,
                          isFixed && hasDefaults
                              ? " = " + names.type(instances[0]->function->parameters[i]->type)
                              : ""));
      parameters.push_back(cat("Brook", i, " &&", argumentName(i)));
    }
    parameters.push_back(cat("::brook::detail::CallSite brook_site",
                             hasDefaults ? " = ::brook::detail::CallSite::here()" : ""));
    return cat("template <", join(types), "> ", linkage, "void ", kernel.name, '(',
               join(parameters), ')');
  }

  std::string launchBody(size_t arity) const {
    std::vector<std::string> forwarded, described;
    std::string attempts;
    for (size_t i = 0; i < arity; ++i) {
      forwarded.push_back(
          cat("static_cast<decltype(", argumentName(i), ")>(", argumentName(i), ')'));
      described.push_back(cat(library, "passed(", argumentName(i), ')'));
    }
    for (const Instance *each : withArity(arity))
      attempts +=
          cat("if constexpr (", selection(*each), ") if (", library, "Instance<",
              join(parametersOf(*each)), ">::launch(", names.descriptor(kernel, each->number),
              ", brook_exactly, ", join(forwarded), ")) return; ");
    return cat(
        " { const ::brook::detail::Caller brook_caller(brook_site); for ([[maybe_unused]] bool "
        "brook_exactly : {true, false}) { ",
        attempts, "} ", failure(join(described)), " } ");
  }

  /// The function behind a brook::KernelInterface.
  std::string queryHead(bool hasDefaults, std::string_view linkage) const {
    return cat("template <", join(templateParameters(hasDefaults)), "> ", linkage,
               "const ::brook::abi::Kernel &", kernel.name,
               "(::brook::KernelInterface::Query brook_query)");
  }

  std::string queryBody() const {
    std::string body = " { ";
    size_t input = 0;
    for (const Instance &each : kernel.launches) {
      const ir::Variable *first = each.function->find(Role::Input);
      input = first ? each.function->numberOf(first) : 0;
      body += cat("if constexpr (", selection(each), ") if (!brook_query.type",
                  first ? cat(" || ", library,
                              "isExactly(*brook_query.type, ::brook::detail::ElementOf<",
                              names.type(first->type), ">::type)")
                        : "",
                  ") return ", names.descriptor(kernel, each.number), "; ");
    }
    return cat(body, failure(join(std::vector<std::string>(input + 1, "{brook_query.type, true}"))),
               " } ");
  }

private:
  std::vector<const Instance *> withArity(size_t arity) const {
    std::vector<const Instance *> found;
    for (const Instance &each : kernel.launches)
      if (each.clues.size() == arity)
        found.push_back(&each);
    return found;
  }

  std::vector<std::string> templateParameters(bool hasDefaults) const {
    std::vector<std::string> list;
    list.reserve(kernel.templateParameters.size() + 1);
    for (const ir::HostKernel::TemplateParameter &each : kernel.templateParameters)
      list.push_back(
          cat(each.isType ? "class" : "auto", " BrookGiven", list.size(),
              hasDefaults ? cat(" = ", library, each.isType ? "Any" : "AnyValue{}") : ""));
    // It takes no argument, so a call cannot give more than the kernel has.
    list.emplace_back("int &...");
    return list;
  }

  /// A template argument of the call, as a type.
  std::string given(size_t number) const {
    if (number >= kernel.templateParameters.size())
      return cat(library, "Any");
    return kernel.templateParameters[number].isType ? cat("BrookGiven", number)
                                                    : cat(library, "Value<BrookGiven", number, '>');
  }

  std::string selection(const Instance &instance) const {
    std::vector<std::string> tests;
    tests.reserve(kernel.templateParameters.size());
    for (const auto &[text, isType, isImplied] : instance.arguments)
      tests.push_back(cat(library, "selects<", given(tests.size()), ", ",
                          isType ? text : cat(library, "Value<", text, '>'),
                          isImplied ? ", true>" : ", false>"));
    while (tests.size() < kernel.templateParameters.size())
      tests.push_back(cat(library, "isAny<", given(tests.size()), '>'));
    return tests.empty() ? "true" : join(tests, " && ");
  }

  std::vector<std::string> parametersOf(const Instance &instance) const {
    std::vector<std::string> list;
    for (const ir::HostKernel::Clue &clue : instance.clues) {
      const ir::Variable &parameter = *instance.function->parameters[list.size()];
      const char *other = parameter.role == Role::Reduce ? "Variable"
                          : takesOnlyStreams(parameter)  ? "Nothing"
                                                         : "Array";
      list.push_back(
          parameter.role == Role::Constant
              ? cat(library, "Constant<", names.type(parameter.type), ", ",
                    clue.deduces ? cat(library, "isAny<", given(*clue.deduces), '>') : "false", '>')
              : cat(library, "Elements<", names.type(parameter.type), ", ", library, "Or::", other,
                    clue.decides ? ", true>" : ", false>"));
    }
    return list;
  }

  std::string failure(const std::string &arguments) const {
    std::vector<std::string> made, wanted, path = kernel.space;
    made.reserve(kernel.launches.size());
    for (const Instance &each : kernel.launches)
      made.push_back(each.description);
    auto listed = [](const std::vector<size_t> &numbers) {
      std::string text;
      for (size_t number : numbers)
        text += cat(number, ',');
      return text;
    };
    for (const ir::HostKernel::TemplateParameter &each : kernel.templateParameters)
      wanted.push_back(cat(library, "given({", stringLiteral(each.name), ", ",
                           stringLiteral(each.fallback), ", {", listed(each.examples), "}, {",
                           listed(each.holders), "}}, static_cast<", given(wanted.size()),
                           " *>(nullptr))"));
    path.push_back(kernel.name);
    return cat(library, "missing(", stringLiteral(join(path, "::")), ", ",
               stringLiteral(join(made)), ", {", arguments, "}, {", join(wanted), "});");
  }

  const ir::HostKernel &kernel;
  const HostNames &names;
};

} // namespace

std::string HostNames::type(const ir::Type &type) const {
  if (type.record)
    return type.record->hostName;
  // Programs declare a kernel's function by hand with an int for a plain enum.
  if (type.nominal && type.nominal->kind != ir::Nominal::Kind::Enum)
    return type.nominal->hostName;
  if (type.width > 1 || ir::isFixed(type.scalar))
    return "::" + (yielded.contains(type.name()) ? ir::yieldedName(type.name()) : type.name());
  return type.scalar == ir::Scalar::Char ? "char" : cxxNameOf(type.scalar);
}

std::string HostNames::descriptorName(const ir::HostKernel &kernel, size_t number) {
  return cat("kernel_", number, '_', kernel.name);
}

std::string HostNames::descriptor(const ir::HostKernel &kernel, size_t number) const {
  return cat(space, "::", descriptorName(kernel, number));
}

std::string layoutChecks(const ir::Function &function, const HostNames &names,
                         const std::string &unique) {
  std::string checks;
  for (const ir::Variable *each : function.parameters)
    if (each->type.record && !each->isHidden())
      checks +=
          cat("static_assert(sizeof(", names.type(each->type), ") == ", each->type.size(), ", ",
              stringLiteral(
                  cat("kernels need '", each->type.name(), "' without packing or extra alignment")),
              "); ",
              describeFields(*each->type.record, cat("brook_fields_", unique, '_', checks.size())));
  return checks;
}

std::string dispatcherDeclarations(const ir::HostKernel &kernel, const HostNames &names,
                                   std::string_view linkage) {
  Dispatcher dispatcher(kernel, names);
  std::string text;
  for (size_t arity : kernel.arities)
    text += dispatcher.launchHead(arity, true, linkage) + "; ";
  return text.empty() ? text : cat(text, dispatcher.queryHead(true, linkage), "; ");
}

std::string dispatcherDefinitions(const ir::HostKernel &kernel, const HostNames &names) {
  Dispatcher dispatcher(kernel, names);
  std::string text;
  for (const Instance &each : kernel.launches)
    text += layoutChecks(*each.function, names, cat(each.number));
  for (size_t arity : kernel.arities)
    text += dispatcher.launchHead(arity, false, "") + dispatcher.launchBody(arity);
  return text.empty() ? text : text + dispatcher.queryHead(false, "") + dispatcher.queryBody();
}

std::string valueFunctions(const ir::HostKernel &kernel, const HostNames &names, bool givesWay) {
  std::string text;
  for (const Instance &each : kernel.calls) {
    std::vector<std::string> parameters, slots;
    for (const ir::Variable *parameter : each.function->parameters) {
      std::string type = names.type(parameter->type), name = argumentName(slots.size());
      bool isWrapped = givesWay && kernel.isLone && !parameter->writable;
      parameters.push_back(isWrapped ? cat(library, "Converted<", type, "> ", name)
                                     : cat(type, parameter->writable ? " &" : " ", name));
      slots.push_back(cat("__builtin_addressof(", name, isWrapped ? ".value)" : ")"));
    }
    slots.emplace_back("&brook_result");
    std::string result = names.type(each.function->result);
    std::string rest =
        cat(kernel.name, '(', join(parameters), ") { ", library, "Room<", result,
            "> brook_result; void *const brook_slots[] = {", join(slots), "}; ", names.space,
            "::call_", each.number, "(brook_slots); return brook_result.value; } ");
    // An instance is chosen by its arguments' types, or by those in `<>`.
    std::vector<std::string> types, tests;
    for (const auto &[spelled, isType, isImplied] : each.arguments) {
      std::string name = cat("BrookGiven", types.size());
      auto asType = [&](const std::string &argument) {
        return isType ? argument : cat(library, "Value<", argument, '>');
      };
      types.push_back(
          cat(isType ? "class " : "auto ", name, " = ", library, isType ? "Any" : "AnyValue{}"));
      tests.push_back(cat(library, "selects<", asType(name), ", ", asType(spelled),
                          isImplied ? ", true>" : ", false>"));
    }
    if (!types.empty())
      types.push_back(cat("::std::enable_if_t<", join(tests, " && "), ", int> = 0"));
    else if (givesWay && kernel.isLone)
      types.emplace_back("int &...");
    text += cat(types.empty() ? "" : cat("template <", join(types), "> "),
                "[[maybe_unused]] static inline ", result, ' ', rest);
  }
  return text;
}

} // namespace brcc
