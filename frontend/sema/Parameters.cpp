// The role of each parameter.
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/PlacePaths.h"

namespace brcc {

using ir::Role;
using ir::Scalar;
using ir::Type;

namespace {

void specialise(ir::Variable &variable, const Binding &binding, size_t number) {
  using enum Binding::Kind;
  variable.writable = binding.isWritable;
  if (binding.kind == Stream) {
    variable.role = binding.isWritable ? Role::Scatter : Role::Gather;
    variable.declaredExtents.clear();
    return;
  }
  variable.rank = 0;
  variable.declaredExtents.clear();
  variable.space = binding.space;
  if (binding.kind != Forward)
    variable.type = binding.type;
  variable.role = variable.type.isArray() ? Role::Array : Role::Output;
  if (binding.kind != Overlap)
    return;
  variable.writable = binding.leader == number;
  if (!variable.writable) {
    variable.role = Role::Constant;
    variable.type = Scalar::Int;
  }
}

} // namespace

std::optional<Parameter> Analyzer::parameter(const syntax::Declaration &declaration) {
  static const syntax::Declarator unnamed;
  const syntax::Specifiers &specifiers = declaration.specifiers;
  checkQualifiers(specifiers, DeclarationSite::Parameter);
  const syntax::Declarator &declarator =
      declaration.declarators.empty() ? unnamed : declaration.declarators[0];
  if (declarator.name == 0 && context->isKernel) {
    report(diag::MissingName, declaration.range);
    return {};
  }
  Parameter result{{.name = declarator.name != 0 ? std::string(text(declarator.name)) : "unnamed",
                    .role = declarator.isStream() ? Role::Input : Role::Constant,
                    .range = declarator.name != 0 ? at(declarator.name) : declaration.range}};
  ir::Variable &variable = result.variable;
  result.isConst = qualifier(specifiers, "const") != 0;
  result.fallback = declarator.initializer.present() ? &declarator.initializer : nullptr;
  if (specifiers.hasType()) {
    variable.type = typeOf(specifiers, declarator.name);
  } else if (!isAuto(specifiers)) {
    // The likeliest type is that of the last stream before it.
    std::string guess = "float";
    for (const ir::Variable *earlier : context->parameters)
      if (earlier->role != Role::Constant && !earlier->type.isError())
        guess = earlier->type.name();
    report(diag::MissingType, variable.range)
        << phrase::Parameter << variable.name << insertBefore(declarator.range.first, guess + ' ');
  }
  uint32_t marker = 0;
  for (auto [word, role] : {std::pair{"out", Role::Output},
                            {"reduce", Role::Reduce},
                            {"iter", Role::Iterator},
                            {"vout", Role::Vout}}) {
    uint32_t token = qualifier(specifiers, word);
    if (token && marker)
      report(diag::ConflictingRoles, at(token)) << text(marker) << word;
    else if (token)
      marker = token, variable.role = role;
  }
  if (variable.role == Role::Output && qualifier(context->syntax->specifiers, "reduce")) {
    report(diag::OutForReduce, at(marker)) << replace(at(marker), "reduce");
    variable.role = Role::Reduce;
  }
  bool isArray = !declarator.dimensions.empty() || variable.type.isArray();
  if (declarator.reference && !marker && !declarator.isStream()) {
    using enum Parameter::Reference;
    bool isDeduced = specifiers.typeWords.size() == 1 && !specifiers.path &&
                     numberOf(source, context->syntax->templateParameters, specifiers.typeWords[0]);
    result.reference = result.isConst                        ? Const
                       : source[declarator.reference] == "&" ? Mutable
                       : isDeduced                           ? Forwarding
                                                             : Temporary;
    if (result.reference == Mutable && (!isArray || context->isKernel))
      variable.role = Role::Output;
  }
  variable.writable = variable.isReference();
  if (variable.writable && result.isConst)
    report(diag::ConflictingRoles, at(marker)) << "const" << text(marker);

  unsigned errors = diagnostics.errorCount();
  if (declarator.pointer)
    report(diag::Pointer, at(declarator.pointer)) << phraseText(
        context->isKernel ? phrase::DeclareGatherOrOut : phrase::DeclareArrayOrReference,
        variable.name);
  else if (declarator.isStream() && !context->isKernel)
    report(diag::LocalStream, declarator.streamMark) << phrase::APlainParameter;
  else if (variable.type.isVoid())
    report(diag::BadElement, declaration.range) << phrase::AParameter << variable.type;
  else if (isArray && declarator.isStream())
    report(diag::StreamOfArrays, declarator.range) << variable.name;
  else if (isArray && marker && variable.role != Role::Output)
    report(diag::BadParameterShape, declarator.range) << variable.name << text(marker);
  else if (isArray)
    indexedParameter(variable, declarator);
  if (errors != diagnostics.errorCount())
    variable.type = {};
  // The types that follow may depend on it.
  context->parameters.push_back(&module.add(variable));
  if (declarator.name != 0)
    bind(declarator.name, {context->parameters.back()});
  return result;
}

void Analyzer::bindParameters(const Instance &instance, const Bindings &bindings) {
  const Signature &signature = *instance.signature;
  std::vector<ir::Variable *> &parameters = context->parameters, indices;
  // As in C, a function that returns a value may change its own copy of an argument.
  bool hasCopies = !context->isKernel || !signature.result.isVoid() || signature.deducesResult;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter &parameter = signature.parameters[i];
    const Binding *binding = !bindings.empty() && bindings[i] ? &*bindings[i] : nullptr;
    ir::Variable &variable = *parameters.emplace_back(&module.add(parameter.variable));
    context->isReduction |= variable.role == Role::Reduce;
    bool isObject = i == 0 && instance.callable->takesObject;
    Symbol symbol{.variable = &variable,
                  .token = variable.range.first,
                  .isConstView = parameter.isConst &&
                                 (isObject || (binding && binding->kind != Binding::Kind::Array))};
    if (binding && binding->kind != Binding::Kind::Vout)
      specialise(variable, *binding, i);
    if (binding && binding->kind == Binding::Kind::Overlap) {
      std::vector<ir::Expr> own;
      for (size_t count = indicesOf(binding->place).size(); count > 0; --count)
        own.push_back(ir::read(*indices.emplace_back(&module.add(ir::Variable{
            .name = "index", .type = Scalar::Int, .role = Role::Constant, .writable = false}))));
      symbol.variable = parameters[binding->leader];
      symbol.place = followed(binding->place, ir::read(*symbol.variable), own);
      symbol.isConstView = !binding->isWritable;
    } else if (variable.role == Role::Constant && hasCopies && !parameter.isConst) {
      context->copies.insert(&variable);
    }
    if (isObject)
      context->object = std::move(symbol);
    else if (text(variable.range.first) == variable.name)
      bind(variable.range.first, std::move(symbol));
  }
  std::ranges::copy(indices, std::back_inserter(parameters));
}

void Analyzer::addVoutParameters(const Bindings &bindings) {
  const std::vector<ir::Variable *> &parameters = context->parameters;
  // Where elements can race, a run that only counts the pushes might count other ones.
  context->takesTickets = context->groupSize[0] != 0 ||
                          std::ranges::count(parameters, Role::Scatter, &ir::Variable::role) > 0;
  for (const std::optional<Binding> &binding : bindings)
    if (binding && binding->kind == Binding::Kind::Vout)
      context->takesTickets = binding->takesTickets;
  for (size_t i = 0, count = parameters.size(); i < count; ++i)
    if (parameters[i]->role == Role::Vout) {
      hiddenParameter(Role::VoutCursor, parameters[i]);
      hiddenParameter(Role::VoutItems, parameters[i]);
      if (context->takesTickets)
        hiddenParameter(Role::VoutTickets, parameters[i]);
    }
}

void Analyzer::indexedParameter(ir::Variable &variable, const syntax::Declarator &declarator) {
  variable.role = variable.role == Role::Output ? Role::Scatter : Role::Gather;
  variable.rank = declarator.dimensions.size() + variable.type.extents.size();
  for (const Expression &dimension : declarator.dimensions)
    if (dimension.present())
      variable.declaredExtents.push_back(arraySize(dimension).value_or(1));
  std::ranges::copy(variable.type.extents, std::back_inserter(variable.declaredExtents));
  variable.type = variable.type.base();
  size_t sizes = variable.declaredExtents.size();
  // C lets the first size go, as in `float rows[][4]`; the stream then supplies them all.
  bool lacksFirst = sizes + 1 == variable.rank && !declarator.dimensions.empty() &&
                    !declarator.dimensions[0].present();
  if (variable.rank > 4)
    report(diag::BadRank, declarator.range) << variable.name << variable.rank;
  else if (sizes != 0 && sizes != variable.rank && !lacksFirst)
    report(diag::PartialArraySize, declarator.range) << variable.name;
  if (sizes != variable.rank)
    variable.declaredExtents.clear();
}

ir::Variable &Analyzer::hiddenParameter(Role role, const ir::Variable *of) {
  for (ir::Variable *each : context->parameters)
    if (each->role == role && each->source == of)
      return *each;
  ir::Variable variable{
      .type = Type(Scalar::Int, 4), .role = role, .writable = false, .source = of};
  if (role == Role::IndexOf) {
    variable.name = of ? "indexof_" + of->name : "indexof";
    variable.type = Type(Scalar::Float, 4);
  } else if (of) {
    bool isItems = role == Role::VoutItems, isCursor = role == Role::VoutCursor;
    variable.name = of->name + (isItems ? "_items" : isCursor ? "_pushed" : "_tickets");
    variable.type = isItems ? of->type : Scalar::UInt;
    variable.rank = !isCursor;
    variable.writable = true;
  } else {
    variable.name = role == Role::Instance ? "instance" : "instance_in_group";
  }
  return *context->parameters.emplace_back(&module.add(std::move(variable)));
}

std::string declarationOf(const ir::Variable &variable) {
  const char *prefix = variable.role == Role::Reduce                                     ? "reduce "
                       : variable.role == Role::Vout                                     ? "vout "
                       : variable.role == Role::Iterator                                 ? "iter "
                       : variable.role == Role::Shared                                   ? "shared "
                       : variable.role == Role::Output || variable.role == Role::Scatter ? "out "
                       : variable.value                                                  ? "const "
                                                                                         : "";
  std::string text = cat(prefix, typeText(variable.type.base()), ' ', variable.name);
  if (variable.isInput() || variable.role == Role::Output || variable.role == Role::Vout)
    text += "<>";
  const std::vector<uint32_t> &extents =
      variable.isIndexed() ? variable.declaredExtents : variable.type.extents;
  for (size_t i = 0; i < std::max<size_t>(variable.rank, extents.size()); ++i)
    text += cat('[', extents.empty() ? "" : cat(extents[i]), ']');
  return text;
}

std::string declarationOf(const Parameter &parameter) {
  using enum Parameter::Reference;
  const ir::Variable &variable = parameter.variable;
  if (variable.name == "unnamed" && parameter.reference == None)
    return typeText(variable.type);
  if (parameter.reference == None || variable.isIndexed())
    return declarationOf(variable);
  return cat(parameter.isConst ? "const " : "", typeText(variable.type),
             parameter.reference == Const || parameter.reference == Mutable ? " &" : " &&",
             variable.name);
}

size_t arityOf(const ir::Function &function) {
  return function.parameters.size() -
         std::ranges::count_if(function.parameters, &ir::Variable::isHidden);
}

std::string signatureOf(const ir::Function &function) {
  std::vector<std::string> parameters;
  parameters.reserve(arityOf(function));
  for (size_t i = 0; i < arityOf(function); ++i)
    parameters.push_back(declarationOf(*function.parameters[i]));
  return cat(function.find(Role::Reduce) ? "reduce " : "kernel ", typeText(function.result), ' ',
             function.name, '(', join(parameters), ')');
}

} // namespace brcc
