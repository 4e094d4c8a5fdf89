// Finds a template's arguments by laying the types that it spells over the types that it is given.
// What does not match is left unknown here, and fails later, when the arguments are converted.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using Kind = syntax::Expression::Kind;

namespace {

/// A type that is spelled out in full is more special than any nest of templates.
constexpr unsigned fixedType = 1 << 16;

} // namespace

bool Analyzer::mentionsParameter(const Deduction &deduction, Range range) const {
  for (uint32_t token = range.first; token <= range.last; ++token)
    if (source[token - 1] != "::" && numberOf(source, deduction.parameters, token))
      return true;
  return false;
}

void Analyzer::deduce(Deduction &deduction, uint32_t name, const syntax::Path *path, Range range,
                      const TemplateArgument &actual) {
  if (!mentionsParameter(deduction, range)) {
    deduction.constraints += fixedType;
    return;
  }
  if (path && !actual.value)
    return deduceFromInstance(deduction, *path, actual.type);
  std::optional<size_t> number = path ? std::nullopt : numberOf(source, deduction.parameters, name);
  if (!number || *number < deduction.given)
    return;
  std::optional<TemplateArgument> &known = deduction.found[*number];
  deduction.constraints += known.has_value();
  if (!known)
    known = actual;
  else if ((actual.value ? known->value != actual.value : known != actual) && !deduction.conflict &&
           !(deduction.isWeak && known->type.isNumeric() && ir::isReal(known->type.scalar)))
    deduction.conflict = {*number, actual};
}

void Analyzer::deduce(Deduction &deduction, const syntax::Specifiers &pattern,
                      const TemplateArgument &actual) {
  deduce(deduction, pattern.typeWords.size() == 1 ? pattern.typeWords[0] : 0, pattern.path.get(),
         pattern.range, actual);
}

void Analyzer::deduce(Deduction &deduction, const Expression &pattern,
                      const TemplateArgument &actual) {
  if (pattern.kind == Kind::TypeName)
    deduce(deduction, *pattern.type, actual);
  else if (pattern.kind == Kind::Name)
    deduce(deduction, pattern.token, pattern.path.get(), pattern.range, actual);
  else
    deduce(deduction, 0, nullptr, pattern.range, actual);
}

void Analyzer::deduceFromInstance(Deduction &deduction, const syntax::Path &pattern,
                                  const ir::Type &actual) {
  const syntax::Path::Part &last = pattern.parts.back();
  // Nothing is deduced from `Traits<T>::Real`.
  if (!last.hasArguments || mentionsParameter(deduction, {pattern.range.first, last.name}))
    return;
  auto match = [&](const std::vector<std::optional<TemplateArgument>> &arguments) {
    for (size_t i = 0; i < std::min(arguments.size(), last.arguments.size()); ++i)
      if (arguments[i])
        deduce(deduction, last.arguments[i], *arguments[i]);
  };
  const Class *given = classOf(actual);
  if (const Environment *instance = given ? given->scope.outer : nullptr;
      instance && (given->isStandardArray  ? "array"
                   : given->isStandardPair ? "pair"
                                           : text(given->name)) == text(last.name)) {
    ++deduction.constraints;
    return match({instance->arguments.begin(), instance->arguments.end()});
  }
  // An alias is deduced through what it stands for.
  Qualifier within = qualifierOf(pattern);
  const Symbol *alias = !pattern.isQualified()                        ? lookup(last.name)
                        : within.failed() || !within.standard.empty() ? nullptr
                                                                      : lookupIn(within, last.name);
  if (!alias || !alias->pending || templateDepth >= limits::templateDepth)
    return;
  const std::optional<syntax::Declaration> &tree =
      declarationAt(alias->pending->range, *alias->home).tree;
  if (!tree || !tree->alias)
    return;
  Deduction inner{tree->templateParameters};
  inner.found.resize(inner.parameters.size());
  ++templateDepth;
  deduce(inner, tree->specifiers, {actual});
  --templateDepth;
  deduction.constraints += inner.constraints;
  match(inner.found);
}

void Analyzer::deduceFromArgument(Deduction &deduction, const syntax::Declaration &parameter,
                                  const Argument &argument) {
  if (argument.isList)
    return;
  ir::Type type = argument.type;
  for (const syntax::Declarator &declarator : parameter.declarators)
    for (const Expression &dimension : declarator.dimensions)
      if (type.isArray()) {
        if (dimension.present() && mentionsParameter(deduction, dimension.range))
          deduce(deduction, dimension, {ir::Scalar::Int, type.extents[0]});
        ++deduction.constraints;
        type = type.element();
      }
  deduce(deduction, parameter.specifiers, {type});
}

} // namespace brcc
