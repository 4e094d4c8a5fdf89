#include "frontend/host/Variables.h"
#include "ir/Intrinsics.h"

#include <algorithm>

namespace brcc {

using Kind = HostVariable::Kind;

void HostScopes::close() {
  if (scopes.size() == 1)
    return;
  for (std::string_view name : scopes.back())
    names[name].pop_back();
  scopes.pop_back();
}

void HostScopes::declare(std::string_view name, HostVariable variable) {
  names[name].push_back(std::move(variable));
  scopes.back().push_back(name);
}

const HostVariable *HostScopes::find(std::string_view name) const {
  auto found = names.find(name);
  return found == names.end() || found->second.empty() ? nullptr : &found->second.back();
}

const HostVariable *CallChecker::variableOf(ir::Range argument) const {
  static const HostVariable literal{Kind::Value};
  uint32_t first = argument.first;
  if (first == argument.last && source[first].kind == Token::Kind::Number)
    return &literal;
  bool isView = source[first + 1] == "." && source[first + 2] == "domain" &&
                source.skip(first + 3) == argument.last + 1;
  const HostVariable *variable =
      first == argument.last || isView ? scopes.find(source[first].text) : nullptr;
  return variable && variable->kind != Kind::Unknown ? variable : nullptr;
}

void CallChecker::refuse(uint32_t callee, const std::string &wanted, std::string_view parameter,
                         ir::Range argument, const HostVariable &given) const {
  std::string what = given.kind == Kind::Stream    ? "a stream"
                     : given.kind == Kind::Array   ? "a host array"
                     : given.kind == Kind::Pointer ? "a pointer"
                                                   : "a single value";
  if (!given.type.isError() && given.kind != Kind::Pointer)
    what += cat(" of '", given.type.name(), "'");
  if (wanted.starts_with("a stream of") &&
      (given.kind == Kind::Array || given.kind == Kind::Pointer))
    what += "; copy it to a stream with 'streamRead'";
  Diagnostic &diagnostic = diagnostics.report(diag::HostArgument, argument)
                           << source[callee].text << wanted << parameter
                           << source.spelling(argument) << what;
  if (given.token != 0)
    diagnostic.note(diag::DeclaredHere, at(given.token)) << source[given.token].text;
}

void CallChecker::checkKernelCall(uint32_t name, const KernelInfo &kernel) const {
  uint32_t closer = source.closerOf(name + 1);
  std::vector<ir::Range> arguments = source.split(name + 2, closer);
  bool passesStream = std::ranges::any_of(arguments, [&](ir::Range argument) {
    return variableOf(argument) && variableOf(argument)->kind == Kind::Stream;
  });
  if (closer == source.size() ||
      (!passesStream && (mayOverload || ir::findIntrinsic(source[name].text))))
    return;
  const ir::Function &function = *kernel.function;
  if (!kernel.notLaunchable.empty()) {
    (diagnostics.report(diag::NotLaunchable, at(name)) << function.name << kernel.notLaunchable)
            .note(diag::DeclaredHere, function.range)
        << function.name;
    return;
  }
  if (arguments.size() != arityOf(function)) {
    // The commas of a template's arguments, or a pack, make the count unsure.
    for (uint32_t token = name + 2; token < closer; token = source.skip(token))
      if (source[token].isOneOf("<", "..."))
        return;
    (diagnostics.report(diag::WrongArity, {name, closer})
     << function.name << arityOf(function) << arguments.size())
            .note(diag::DeclaredHere, function.range)
        << function.name;
    return;
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ir::Variable &parameter = *function.parameters[i];
    const HostVariable *given = variableOf(arguments[i]);
    if (!given)
      continue;
    std::string type = cat("'", parameter.type.name(), "'"), wanted = "a stream of " + type;
    bool sameType = given->type.isError() || given->type == parameter.type;
    bool fits = given->kind == Kind::Stream && sameType;
    if (parameter.role == ir::Role::Constant) {
      wanted = "a single " + type;
      fits = given->kind == Kind::Value &&
             (sameType || (given->type.isScalar() && parameter.type.isScalar()));
    } else if (parameter.role == ir::Role::Reduce) {
      wanted = "a variable or a stream of " + type;
      fits |= given->kind == Kind::Value && given->token != 0 && sameType;
    } else if (parameter.role == ir::Role::Gather && !parameter.declaredExtents.empty()) {
      wanted = "an array or a stream of " + type;
      fits |= (given->kind == Kind::Array || given->kind == Kind::Pointer) &&
              (sameType || given->type == ir::Type(parameter.type.scalar));
    }
    if (!fits)
      refuse(name, wanted, parameter.name, arguments[i], *given);
  }
}

void CallChecker::checkTransfer(uint32_t name) const {
  std::vector<ir::Range> arguments = source.split(name + 2, source.closerOf(name + 1));
  if (arguments.size() != 2)
    return;
  const HostVariable *stream = variableOf(arguments[0]), *memory = variableOf(arguments[1]);
  if (stream && stream->kind != Kind::Stream)
    refuse(name, "a stream", "stream", arguments[0], *stream);
  else if (memory && (memory->kind == Kind::Stream || memory->kind == Kind::Value))
    refuse(name, "an address in host memory", "data", arguments[1], *memory);
}

} // namespace brcc
