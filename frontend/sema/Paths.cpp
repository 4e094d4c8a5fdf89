// Qualified names.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using syntax::Path;

Analyzer::Qualifier Analyzer::qualifierOf(const Path &path) {
  Qualifier within;
  if (path.isGlobal)
    within.space = Namespaces::global;
  for (size_t i = 0; i < path.parts.size(); ++i) {
    if (within.space == Namespaces::standard)
      return {.standard = std::span(path.parts).subspan(i)};
    if (i + 1 == path.parts.size())
      break;
    uint32_t token = path.parts[i].name;
    bool isFirst = i == 0 && !path.isGlobal;
    // Only a type or a namespace can stand before `::`, and no variable hides those.
    const Symbol *symbol = isFirst ? lookupNear(token) : lookupIn(within, token);
    auto isScope = [&] { return symbol && !symbol->variable && !symbol->owner; };
    if (isFirst && !isScope())
      symbol = lookupNear(token, true);
    if (!isScope() && !within.members)
      if (auto space = outline.namespaces.find(within.space, text(token), token)) {
        within = {space};
        continue;
      }
    if (isFirst && !isScope())
      symbol = lookup(token);
    if (isFirst && !isScope())
      symbol = lookup(token, true);
    if (isFirst && !symbol && outline.usesStandard(text(token), token))
      return {.standard = path.parts};
    if (!isScope()) {
      reportNoMember(path, i);
      return {};
    }
    ir::Type type = typeOf(instanceIfTemplate(*symbol, path.parts[i]), token);
    if (Class *owner = classOf(type)) {
      within = {.members = &owner->scope};
    } else if (enumerators.contains(type.nominal)) {
      within = {.members = enumerators.at(type.nominal)};
    } else {
      if (!type.isError())
        report(diag::NoMember, at(path.parts[i + 1].name)) << type << text(path.parts[i + 1].name);
      return {};
    }
  }
  return within;
}

const Symbol *Analyzer::lookupIn(const Qualifier &qualifier, uint32_t token) {
  if (qualifier.members)
    return memberOf(*qualifier.members, token);
  const DeclaredName *found = outline.findIn(*qualifier.space, text(token), token);
  return found ? atFileScope(*found, token) : nullptr;
}

void Analyzer::reportNoMember(const Path &path, size_t part) {
  uint32_t token = path.parts[part].name;
  if (part == 0)
    report(diag::UnknownName, at(token)) << text(token) << phrase::None;
  else
    report(diag::NoMember, at(token))
        << source.spelling({path.range.first, token - 2}) << text(token);
}

Symbol Analyzer::named(const Path &path) {
  const Path::Part &last = path.parts.back();
  uint32_t token = last.name;
  Qualifier within = qualifierOf(path);
  if (!within.standard.empty())
    return standardName(within.standard);
  if (path.isQualified() && within.failed())
    return {};
  const Symbol *symbol = path.isQualified() ? lookupIn(within, token) : lookup(token);
  if (!symbol && !path.isQualified())
    symbol = lookup(token, true);
  if (symbol)
    return instanceIfTemplate(*symbol, last);
  if (!path.isQualified() && outline.usesStandard(text(token), token))
    return standardName(path.parts);
  if (std::optional<ir::Type> type = builtinType(text(token));
      type && within.space == Namespaces::global)
    return {.type = *type};
  if (const DeclaredName *host =
          within.space ? outline.findIn(*within.space, text(token), token) : nullptr)
    (report(diag::HostGlobal, at(token)) << text(token)).note(diag::DeclaredHere, at(host->token))
        << text(token);
  else if (within.space ? !outline.findFunctionsIn(*within.space, text(token), token).empty()
                        : !path.isQualified() && outline.functions.contains(text(token)))
    report(diag::NotAValue, at(token)) << text(token) << phrase::AFunction;
  else
    reportNoMember(path, path.parts.size() - 1);
  return {};
}

Symbol Analyzer::instanceIfTemplate(const Symbol &symbol, const Path::Part &part) {
  if (!part.hasArguments || symbol.owner || (symbol.isType() && symbol.type.isError()))
    return symbol;
  if (symbol.pending)
    return instantiate(*symbol.pending, *symbol.home, part);
  // Inside a template, its own name means the instance unless it has arguments.
  Class *own = symbol.isType() ? classOf(symbol.type) : nullptr;
  if (const Environment *instance = own ? own->scope.outer : nullptr;
      instance && instance->pattern && text(own->name) == text(part.name))
    return instantiate(*instance->pattern, *instance->outer, part);
  report(diag::TemplateArguments, at(part.name)) << text(part.name) << phrase::IsNoTemplate;
  return {};
}

} // namespace brcc
