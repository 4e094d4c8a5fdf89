// Structs and their members.
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/Parse.h"

namespace brcc {

using ir::Scalar;
using ir::Type;

Class *Analyzer::classOf(const Type &type) {
  return type.isRecord() && classes.contains(type.record) ? &classes.at(type.record) : nullptr;
}

Class &Analyzer::newClass(ir::Record &record, Environment &around) {
  Class &owner = classes[&record];
  owner.type = Type(record);
  owner.scope.outer = &around;
  owner.scope.isTemplated = around.isTemplated;
  owner.scope.owner = &owner;
  return owner;
}

/// The methods of a struct in a function see its types and constants, after it has ended too.
Environment &Analyzer::constantsInScope() {
  Environment &copy = environmentIn(*context->environment);
  for (const auto *names : {&context->tags, &context->names})
    for (const auto &[name, meanings] : *names)
      if (!meanings.empty() && (!meanings.back().variable || meanings.back().variable->value)) {
        Symbol &symbol = copy.names[name] = meanings.back();
        if (symbol.variable) {
          symbol.variable = &module.add(*symbol.variable);
          symbol.variable->role = ir::Role::Table;
          symbol.variable->space = ir::Space::Constant;
        }
      }
  return copy;
}

Type Analyzer::recordType(const syntax::Tagged &tagged, uint32_t declaredName) {
  if (text(tagged.keyword) == "union") {
    report(diag::BadType, at(tagged.keyword)) << "union";
    return {};
  }
  if (!tagged.defines) {
    if (tagged.path)
      return typeOf(named(*tagged.path), tagged.tag);
    if (const Symbol *symbol = lookup(tagged.tag, true))
      return typeOf(*symbol, tagged.tag);
    report(diag::UnknownType, at(tagged.tag)) << cat("struct ", text(tagged.tag)) << phrase::None;
    return {};
  }
  unsigned errors = diagnostics.errorCount();
  Environment *around = context->environment;
  uint32_t brace = braceOfRecord(source, tagged.keyword);
  Members found(source, brace);
  bool isPlainData = found.functions.empty() && found.names.empty() &&
                     std::ranges::none_of(tagged.fields, [](const syntax::Declaration &fields) {
                       return std::ranges::any_of(fields.declarators, &Expression::present,
                                                  &syntax::Declarator::initializer);
                     });
  ir::Record &record = module.records.emplace_back();
  Class &owner =
      newClass(record, context->scopes.empty() || isPlainData ? *around : constantsInScope());
  owner.name = tagged.tag != 0 ? tagged.tag : declaredName;
  owner.brace = brace;
  owner.members = std::move(found);
  record.name = declaredName ? text(declaredName) : tagged.tag ? text(tagged.tag) : "struct";
  if (around->pattern)
    record.name += spellingOf(around->arguments);
  if (std::string host = hostNameOf(owner.name); !host.empty()) {
    owner.hostPrefix = host + "::";
    record.hostName = tagged.tag && !around->pattern ? cat(text(tagged.keyword), ' ', host) : host;
  }
  analysis.origins[&record] = tagged.keyword;
  declareMembers(owner);

  context->environment = &owner.scope;
  std::unordered_map<std::string_view, uint32_t> seen;
  for (const syntax::Declaration &fields : tagged.fields) {
    for (const syntax::Declarator &field : fields.declarators)
      if (auto [earlier, isNew] = seen.emplace(text(field.name), field.name); !isNew)
        (report(diag::Redefinition, at(field.name)) << text(field.name))
            .note(diag::EarlierHere, at(earlier->second));
    addFields(owner, record, fields);
  }
  context->environment = around;
  bool whole = record.fields.size() == seen.size();
  // As in C++, an empty struct takes a byte.
  if (seen.empty())
    record.add("unused", Scalar::UChar);
  if (record.depth > limits::structDepth)
    report(diag::Limit, at(tagged.keyword)) << phrase::StructDepth << limits::structDepth;
  for (unsigned i = 0; i < owner.fields.size(); ++i)
    owner.scope.names[text(owner.fields[i]->name)] = {
        .token = owner.fields[i]->name, .owner = &owner, .field = i};
  if (tagged.tag != 0)
    owner.scope.names.try_emplace(text(tagged.tag),
                                  Symbol{.type = owner.type, .token = tagged.tag});
  if (whole && errors == diagnostics.errorCount())
    checkAssertions(owner);
  whole &= errors == diagnostics.errorCount();
  Type type = whole && fitsLimit(owner.type, at(tagged.keyword)) ? owner.type : Type();
  if (tagged.tag)
    bind(tagged.tag, {.type = type}, true);
  return type;
}

void Analyzer::declareMembers(Class &owner) {
  for (const DeclaredName &name : owner.members->names)
    owner.scope.names[text(name.token)] = {
        .token = name.token, .pending = &name, .home = &owner.scope};
  bool isDefaulted = false;
  for (const FunctionHead &head : owner.members->functions) {
    bool isConstructor = owner.name != 0 && head.key == text(owner.name) && !head.isOperator;
    bool isDestructor = source[head.name - 1] == "~";
    uint32_t first = head.parameters + 1 + (source[head.parameters + 1] == "const");
    bool copies = isConstructor && text(first) == head.key &&
                  source[first + 1 + (source[first + 1] == "const")].isOneOf("&", "&&") &&
                  source.split(head.parameters + 1, source.closerOf(head.parameters)).size() == 1;
    // Kernels copy and drop a struct as its bytes.
    if (head.has(source, "virtual"))
      report(diag::OtherLanguage, at(head.name)) << phrase::NoVirtual;
    else if ((copies && !head.isDefaulted && !head.isDeleted) ||
             (isDestructor && !head.isDefaulted && source[head.body + 1] != "}"))
      report(diag::OtherLanguage, at(head.name)) << phrase::NoSpecialMembers;
    isDefaulted |= isConstructor && head.isDefaulted && !copies;
    if (copies || isDestructor || (head.isDefaulted && (isConstructor || head.key == "=")))
      continue;
    bool isFriend = head.has(source, "friend");
    Callable &callable = memberFunctions.emplace_back(
        Callable{.range = head.range,
                 .name = head.name,
                 .head = head,
                 .environment = &owner.scope,
                 .space = outline.namespaces.at(head.name),
                 .owner = isFriend ? nullptr : &owner,
                 .isDefined = head.body != 0,
                 .isTemplate = head.isTemplate(),
                 .takesObject = !isFriend && !isConstructor && !head.has(source, "static")});
    (isFriend        ? owner.friends[head.key]
     : isConstructor ? owner.constructors
                     : owner.methods[head.key])
        .push_back(&callable);
    if (!isFriend && !isConstructor && !head.isOperator)
      owner.scope.names[head.key] = {.token = head.name, .owner = &owner};
  }
  owner.hasPlainDefault = isDefaulted || owner.constructors.empty();
}

void Analyzer::addFields(Class &owner, ir::Record &record, const syntax::Declaration &declaration) {
  checkQualifiers(declaration.specifiers, DeclarationSite::Field);
  Type base = storedType(typeOf(declaration.specifiers));
  if (declaration.declarators.empty() || declaration.alias)
    report(diag::BadType, declaration.range) << source.spelling(declaration.specifiers.range);
  for (const syntax::Declarator &declarator : declaration.declarators) {
    Type type = storedType(declaredType(base, declarator, phrase::AField));
    if (declarator.reference) {
      report(diag::ReferenceInType, at(declarator.reference)) << phrase::AField;
    } else if (type.contains(Scalar::Bool)) {
      report(diag::BadElement, declarator.range) << phrase::AField << type;
    } else if (type.isArray() && type.extents[0] == 0) {
      report(diag::MissingArraySize, declarator.range) << text(declarator.name);
    } else if (!type.isError()) {
      recordUse(declarator.name, declarator.name,
                [&] { return cat(typeText(type), ' ', text(declarator.name)); });
      owner.fields.push_back(&declarator);
      owner.hasDefaults |= declarator.initializer.present() || hasDefault(type);
      record.add(std::string(text(declarator.name)), std::move(type));
    }
  }
}

// One that brcc cannot work out is left to the host compiler.
void Analyzer::checkAssertions(Class &owner) {
  for (Range range : owner.members->assertions) {
    auto [entry, isNew] = assertionTrees.try_emplace(range.first);
    if (Diagnostics ignored; isNew)
      entry->second.tree = parseExpression(excerptOf(range, owner.scope), ignored);
    const std::optional<Expression> &call = entry->second.tree;
    if (!call || call->kind != Expression::Kind::Call)
      continue;
    Within scope(*this, &owner.scope);
    for (const Diagnostic &error : diagnostics.withheld([&] { staticAssertion(*call); }))
      if (error.id == diag::StaticAssertion)
        diagnostics.repeat(error);
  }
}

Value Analyzer::staticAssertion(const Expression &call) {
  bool hasMessage = call.operands.size() == 2 && call.operands[1].kind == Expression::Kind::String;
  if (!hasMessage && !checkArity(call, 1, "void static_assert(bool condition)"))
    return {};
  if (constantInteger(call.operands[0], phrase::ACondition) == 0)
    report(diag::StaticAssertion, call.operands[0].range)
        << source.spelling(call.operands[hasMessage].range);
  return noValue();
}

} // namespace brcc
