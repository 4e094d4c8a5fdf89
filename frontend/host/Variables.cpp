#include "frontend/host/Variables.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Context.h"
#include "ir/Intrinsics.h"

#include <algorithm>

namespace brcc {

using Kind = HostVariable::Kind;

static bool holdsFloats(const ir::Type &type) {
  return type.isNumeric() && type.scalar == ir::Scalar::Float;
}

static phrase describe(Kind kind) {
  switch (kind) {
  case Kind::Stream: return phrase::AStream;
  case Kind::Array: return phrase::AHostArray;
  case Kind::Pointer: return phrase::APointer;
  case Kind::Value:
  case Kind::Unknown: break;
  }
  return phrase::ASingleValue;
}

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

OuterNames::OuterNames(const Source &source, const Outline &outline) {
  for (ir::Range range : outline.hostDeclarations)
    for (uint32_t i = range.first; i <= range.last; ++i) {
      const Token &previous = source[i - 1];
      bool followsType = isName(previous) || isTypeKeyword(previous.text) ||
                         previous.isOneOf("*", "&", "&&", ">", ">>", "::", ",", "}", "auto", "bool",
                                          "const", "struct", "class");
      if (!isName(source[i]) || !followsType ||
          !source[i + 1].isOneOf("(", ";", ",", "=", "[", "<", "{", ":"))
        continue;
      Enclosure enclosure = enclosureOf(source, i);
      // A using-declaration may also stand in a block.
      if (enclosure == Enclosure::Namespace || enclosure == Enclosure::Class ||
          (previous == "::" && source[startOfStatement(source, i)] == "using"))
        ++counts[source[i].text];
    }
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
  if (!variable || variable->kind == Kind::Unknown)
    return nullptr;
  bool isGlobal = enclosureOf(source, variable->token) == Enclosure::Namespace;
  return isGlobal && outer.mayBeShadowed(source[first].text) ? nullptr : variable;
}

bool CallChecker::isScalar(ir::Range argument) const {
  for (uint32_t i = argument.first; i <= argument.last; ++i) {
    const HostVariable *variable = variableOf(at(i));
    bool isOperand = variable && variable->kind == Kind::Value &&
                     (variable->token == 0 || variable->type.isScalar());
    if (!isOperand && !isTypeKeyword(source[i].text) &&
        !source[i].isOneOf("+", "-", "*", "/", "(", ")"))
      return false;
  }
  return true;
}

// Where the tokens do not tell the argument's type, the host compiler does the warning.
void CallChecker::checkVectorConstant(const ir::Variable &parameter, ir::Range argument) const {
  const Token &first = source[argument.first];
  if (isScalar(argument)) {
    if (argument.first != argument.last ||
        first.text.find_first_not_of("0.fF") != std::string_view::npos)
      diagnostics.report(diag::ScalarForVector, argument) << parameter.type;
  } else if (!variableOf(argument) && first != "{" && source[argument.last] != "..." &&
             !builtinType(first.text) && !first.fromMacro && !source[argument.last].fromMacro) {
    edits.wrap(source, argument, "::brook::detail::asVector");
  }
}

void CallChecker::reportArgument(uint32_t callee, const Expected &expected,
                                 std::string_view parameter, ir::Range argument,
                                 const HostVariable &given) const {
  std::string what = phraseText(describe(given.kind));
  if (!given.type.isError() && given.kind != Kind::Pointer)
    what = phraseText(phrase::OfType, what, given.type);
  if (expected.suggestsStreamRead && (given.kind == Kind::Array || given.kind == Kind::Pointer))
    what += phraseText(phrase::HintStreamRead);
  Diagnostic &diagnostic = diagnostics.report(diag::HostArgument, argument)
                           << source[callee].text << expected.description << parameter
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
      (!passesStream && (isSystemFunction(source, source[name].text) ||
                         !kernel.host.calls.empty() || ir::findIntrinsic(source[name].text))))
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
  bool hasTemplates = false;
  for (uint32_t token = name + 2; token < closer; token = source.skip(token))
    hasTemplates |= source[token] == "<";
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ir::Variable &parameter = *function.parameters[i];
    const HostVariable *given = variableOf(arguments[i]);
    if (parameter.role == ir::Role::Constant && parameter.type.isVector() && !hasTemplates)
      checkVectorConstant(parameter, arguments[i]);
    if (!given)
      continue;
    Expected expected{phraseText(phrase::OfType, phrase::AStream, parameter.type), true};
    bool sameType = given->type.isError() || storedType(given->type) == parameter.type;
    // A float stream of another width is accepted here, and the runtime warns of it.
    bool changesWidth = (parameter.isInput() || parameter.role == ir::Role::Gather) &&
                        holdsFloats(given->type) && holdsFloats(parameter.type);
    bool fits = given->kind == Kind::Stream && (sameType || changesWidth);
    if (parameter.role == ir::Role::Constant) {
      expected = {phraseText(phrase::ASingle, parameter.type)};
      fits = given->kind == Kind::Value &&
             (sameType || (given->type.isNumeric() && parameter.type.isNumeric() &&
                           (given->type.width == 1 || given->type.width == parameter.type.width)));
    } else if (parameter.role == ir::Role::Reduce) {
      expected = {phraseText(phrase::OfType, phrase::AVariableOrStream, parameter.type)};
      fits |= given->kind == Kind::Value && given->token != 0 && sameType;
    } else if (parameter.role == ir::Role::Gather && !parameter.declaredExtents.empty()) {
      expected = {phraseText(phrase::OfType, phrase::AnArrayOrStream, parameter.type)};
      fits |= (given->kind == Kind::Array || given->kind == Kind::Pointer) &&
              (sameType || given->type == ir::Type(parameter.type.scalar));
    }
    if (!fits)
      reportArgument(name, expected, parameter.name, arguments[i], *given);
  }
}

void CallChecker::checkTransfer(uint32_t name) const {
  std::vector<ir::Range> arguments = source.split(name + 2, source.closerOf(name + 1));
  if (arguments.size() != 2)
    return;
  const HostVariable *stream = variableOf(arguments[0]), *memory = variableOf(arguments[1]);
  if (stream && stream->kind != Kind::Stream)
    reportArgument(name, {phraseText(phrase::AStream)}, "stream", arguments[0], *stream);
  else if (memory && (memory->kind == Kind::Stream ||
                      (memory->kind == Kind::Value && !memory->type.isVector())))
    reportArgument(name, {phraseText(phrase::AHostAddress)}, "data", arguments[1], *memory);
}

} // namespace brcc
