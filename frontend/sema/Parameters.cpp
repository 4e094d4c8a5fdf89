// The role of each parameter.
#include "frontend/sema/Analyzer.h"

#include <algorithm>

namespace brcc {

using ir::Role;
using ir::Scalar;
using ir::Type;

void Analyzer::parameter(const syntax::Declaration &declaration,
                         const std::optional<ArrayBinding> &binding) {
  const syntax::Specifiers &specifiers = declaration.specifiers;
  checkQualifiers(specifiers, DeclarationSite::Parameter);
  if (declaration.declarators.empty()) {
    if (context->syntax->parameters.size() > 1 || source.spelling(declaration.range) != "void")
      report(diag::MissingName, declaration.range);
    return;
  }
  const syntax::Declarator &declarator = declaration.declarators[0];
  ir::Variable variable{.name = std::string(text(declarator.name)),
                        .role = declarator.isStream() ? Role::Input : Role::Constant,
                        .range = at(declarator.name)};
  if (specifiers.hasType()) {
    variable.type = typeOf(specifiers, declarator.name);
  } else {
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
  context->isReduction |= variable.role == Role::Reduce;
  variable.writable = variable.isReference();
  if (variable.writable && qualifier(specifiers, "const"))
    report(diag::ConflictingRoles, at(marker)) << "const" << text(marker);

  unsigned errors = diagnostics.errorCount();
  bool isArray = !declarator.dimensions.empty() || variable.type.isArray();
  if (declarator.pointer)
    report(diag::Pointer, at(declarator.pointer))
        << phraseText(phrase::DeclareGatherOrOut, variable.name);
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
  if (binding && variable.role != Role::Vout) {
    variable.role = Role::Array;
    variable.rank = 0;
    variable.declaredExtents.clear();
    variable.type = binding->type;
    variable.space = binding->space;
  }
  context->parameters.push_back(&module.add(std::move(variable)));
  bind(declarator.name, {context->parameters.back()});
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
  std::string text = cat(prefix, variable.type.base().name(), ' ', variable.name);
  if (variable.isInput() || variable.role == Role::Output || variable.role == Role::Vout)
    text += "<>";
  const std::vector<uint32_t> &extents =
      variable.isIndexed() ? variable.declaredExtents : variable.type.extents;
  for (size_t i = 0; i < std::max<size_t>(variable.rank, extents.size()); ++i)
    text += cat('[', extents.empty() ? "" : cat(extents[i]), ']');
  return text;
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
  return cat(function.find(Role::Reduce) ? "reduce " : "kernel ", function.result.name(), ' ',
             function.name, '(', join(parameters), ')');
}

} // namespace brcc
