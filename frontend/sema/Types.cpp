// From specifiers and declarators to types.
#include "frontend/Limits.h"
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/Classify.h"

#include <algorithm>

namespace brcc {

using ir::Scalar;
using ir::Type;

uint32_t Analyzer::qualifier(const syntax::Specifiers &specifiers, std::string_view word) const {
  auto found =
      std::ranges::find(specifiers.qualifiers, word, [&](uint32_t token) { return text(token); });
  return found == specifiers.qualifiers.end() ? 0 : *found;
}

void Analyzer::checkQualifiers(const syntax::Specifiers &specifiers, DeclarationSite site) {
  auto allowOnly = [&](phrase where, std::initializer_list<std::string_view> words) {
    bool isConstant = qualifier(specifiers, "const") || qualifier(specifiers, "constexpr");
    for (uint32_t token : specifiers.qualifiers)
      if (std::ranges::find(words, text(token)) == words.end() &&
          !(site == DeclarationSite::Local && text(token) == "static" && isConstant))
        report(diag::BadQualifier, at(token)) << text(token) << where;
  };
  switch (site) {
  case DeclarationSite::Local:
    return allowOnly(phrase::ALocalVariable,
                     {"const", "constexpr", "typedef", "auto", "register", "shared"});
  case DeclarationSite::File:
    return allowOnly(phrase::AFileScopeDeclaration,
                     {"const", "constexpr", "typedef", "static", "inline", "extern"});
  case DeclarationSite::Field: return allowOnly(phrase::AField, {});
  case DeclarationSite::Parameter:
    return allowOnly(phrase::AParameter, {"const", "register", "out", "reduce", "iter", "vout"});
  case DeclarationSite::Result:
    return allowOnly(phrase::AKernel, {"const", "kernel", "reduce", "static", "inline", "extern"});
  case DeclarationSite::Cast: return allowOnly(phrase::ACast, {"const"});
  }
}

Type Analyzer::typeOf(const syntax::Specifiers &specifiers, uint32_t declaredName) {
  const std::vector<uint32_t> &words = specifiers.typeWords;
  if (specifiers.tagged.size() == 1 && words.empty()) {
    const syntax::Tagged &tagged = specifiers.tagged[0];
    return text(tagged.keyword) == "enum"
               ? enumType(tagged)
               : recordType(tagged, qualifier(specifiers, "typedef") ? declaredName : 0);
  }
  if (specifiers.tagged.empty() && words.size() == 1 && !isTypeKeyword(text(words[0])))
    return namedType(words[0], declaredName);
  // A misspelled `out` reads as a type.
  if (words.size() > 1 && !isTypeKeyword(text(words[0])) && !builtinType(text(words[0])) &&
      !lookup(words[0])) {
    suggest(
        report(diag::UnknownName, at(words[0])) << text(words[0]), words[0],
        nearestSpelling(text(words[0]), {"out", "reduce", "iter", "const", "unsigned", "shared"}));
    return {};
  }
  Type type = specifiers.tagged.empty() && !words.empty() ? keywordType(specifiers) : Type();
  if (type.isError())
    report(diag::BadType, specifiers.range) << source.spelling(specifiers.range);
  return type;
}

Type Analyzer::namedType(uint32_t token, uint32_t declaredName) {
  const Symbol *symbol = lookup(token);
  if (!symbol || symbol->variable)
    symbol = lookup(token, true);
  if (symbol) {
    recordUse(token, symbol->token, [&] { return symbol->type.name(); });
    return symbol->type;
  }
  if (std::optional<Type> type = builtinType(text(token)))
    return *type;
  if (text(token) == "stream" && declaredName != 0) {
    Diagnostic &diagnostic = report(diag::StreamAsType, at(token)) << text(declaredName);
    diagnostic << replace(at(token),
                          context->parameters.empty() || context->parameters[0]->type.isError()
                              ? "float"
                              : context->parameters[0]->type.name());
    return {};
  }
  if (!context->poisoned.insert(text(token)).second || diagnostics.full())
    return {};
  std::vector<std::string_view> candidates = builtinTypeNames();
  if (source[token - 1].isOneOf(";", "{", "}") && source[token + 2] != "=")
    candidates.push_back("return");
  for (const auto &[name, declared] : outline.names)
    if (declared.kind == FileScopeName::Kind::Type)
      candidates.push_back(name);
  suggest(report(diag::UnknownType, at(token)) << text(token), token,
          nearestSpelling(text(token), candidates));
  return {};
}

Type Analyzer::keywordType(const syntax::Specifiers &specifiers) {
  std::vector<std::string> words;
  std::optional<bool> isSigned;
  for (uint32_t token : specifiers.typeWords) {
    if (source[token].isOneOf("signed", "unsigned") && !isSigned)
      isSigned = text(token) == "signed";
    else
      words.emplace_back(text(token));
  }
  std::ranges::sort(words);
  static const std::map<std::string, std::string> synonyms = {{"", "int"},
                                                              {"int short", "short"},
                                                              {"int long", "long"},
                                                              {"long long", "long"},
                                                              {"int long long", "long"}};
  std::string name = join(words, " ");
  if (name == "void" && !isSigned)
    return Type::none();
  Type type = builtinType(synonyms.contains(name) ? synonyms.at(name) : name).value_or(Type());
  if (!isSigned || type.isError())
    return type;
  if (!ir::isInteger(type.scalar) || !ir::isSigned(type.scalar))
    return {};
  return type.with(ir::integerOfSize(ir::sizeOf(type.scalar), *isSigned));
}

Type Analyzer::recordType(const syntax::Tagged &tagged, uint32_t declaredName) {
  if (text(tagged.keyword) == "union") {
    report(diag::BadType, at(tagged.keyword)) << "union";
    return {};
  }
  if (!tagged.defines) {
    if (const Symbol *symbol = lookup(tagged.tag, true))
      return symbol->type;
    report(diag::UnknownType, at(tagged.tag)) << cat("struct ", text(tagged.tag)) << phrase::None;
    return {};
  }
  unsigned errors = diagnostics.errorCount();
  ir::Record &record = module.records.emplace_back();
  record.name = declaredName ? text(declaredName) : tagged.tag ? text(tagged.tag) : "struct";
  if (context->scopes.empty() && (tagged.tag || declaredName))
    record.hostName = tagged.tag ? cat("struct ", text(tagged.tag)) : record.name;
  std::unordered_map<std::string_view, uint32_t> seen;
  for (const syntax::Declaration &fields : tagged.fields) {
    for (const syntax::Declarator &field : fields.declarators)
      if (auto [earlier, isNew] = seen.emplace(text(field.name), field.name); !isNew)
        (report(diag::Redefinition, at(field.name)) << text(field.name))
            .note(diag::EarlierHere, at(earlier->second));
    addFields(record, fields);
  }
  if (seen.empty())
    report(diag::EmptyStruct, at(tagged.keyword));
  if (record.depth > limits::structDepth)
    report(diag::Limit, at(tagged.keyword)) << phrase::StructDepth << limits::structDepth;
  bool whole = errors == diagnostics.errorCount() && record.fields.size() == seen.size();
  Type type = whole && fitsLimit(Type(record), at(tagged.keyword)) ? Type(record) : Type();
  if (tagged.tag)
    bind(tagged.tag, {.type = type}, true);
  return type;
}

void Analyzer::addFields(ir::Record &record, const syntax::Declaration &declaration) {
  checkQualifiers(declaration.specifiers, DeclarationSite::Field);
  Type base = typeOf(declaration.specifiers);
  if (declaration.declarators.empty() || declaration.alias)
    report(diag::BadType, declaration.range) << source.spelling(declaration.specifiers.range);
  for (const syntax::Declarator &declarator : declaration.declarators) {
    Type type = declaredType(base, declarator, phrase::AField);
    if (declarator.initializer.present())
      report(diag::MemberInitializer, declarator.initializer.range) << phrase::AField;
    else if (type.contains(Scalar::Bool))
      report(diag::BadElement, declarator.range) << phrase::AField << type;
    else if (type.isArray() && type.extents[0] == 0)
      report(diag::MissingArraySize, declarator.range) << text(declarator.name);
    else if (!type.isError())
      record.add(std::string(text(declarator.name)), std::move(type));
  }
}

Type Analyzer::enumType(const syntax::Tagged &tagged) {
  if (!tagged.defines) {
    if (const Symbol *symbol = lookup(tagged.tag, true); symbol && !symbol->type.isRecord())
      return symbol->type;
    report(diag::UnknownType, at(tagged.tag)) << cat("enum ", text(tagged.tag)) << phrase::None;
    return {};
  }
  // In a kernel, an enumerator is an int if it fits. At file scope it must have its type in C++:
  // that of its value inside the braces, and after them one that holds every value.
  bool isShared = context->scopes.empty();
  ir::Expr next = ir::integer(Scalar::Int, 0);
  int64_t least = 0, most = 0;
  std::vector<ir::Variable *> members;
  for (const syntax::Declarator &member : tagged.enumerators) {
    if (member.initializer.present())
      next = integerLiteral(member.initializer, phrase::EnumeratorValue)
                 .value_or(ir::integer(Scalar::Int, 0));
    int64_t value = next.integer;
    if (value < (ir::isSigned(next.type.scalar) ? INT32_MIN : 0) || value > UINT32_MAX) {
      report(diag::HugeNumber, member.range)
          << (ir::isSigned(next.type.scalar) ? cat(value) : cat(static_cast<uint64_t>(value)))
          << phrase::AnEnumerator;
      value = 0;
    }
    Scalar scalar = commonScalar(value > INT32_MAX ? Scalar::UInt : Scalar::Int,
                                 isShared ? next.type.scalar : Scalar::Int);
    members.push_back(&module.add(ir::Variable{.name = std::string(text(member.name)),
                                               .type = scalar,
                                               .role = ir::Role::Table,
                                               .range = at(member.name),
                                               .writable = false,
                                               .value = ir::integer(scalar, value)}));
    bind(member.name, {members.back()});
    least = std::min(least, value);
    most = std::max(most, value);
    next =
        ir::integer(value == INT32_MAX || value == UINT32_MAX ? Scalar::Long : scalar, value + 1);
  }
  Scalar common = most <= INT32_MAX ? Scalar::Int : least < 0 ? Scalar::Long : Scalar::UInt;
  for (ir::Variable *member : members)
    if (isShared) {
      member->type = common;
      member->value = ir::integer(common, member->value->integer);
    }
  Scalar whole = isShared ? common : Scalar::Int;
  if (tagged.tag)
    bind(tagged.tag, {.type = whole}, true);
  return whole;
}

std::optional<ir::Expr> Analyzer::integerLiteral(const Expression &expression, phrase what) {
  Value number;
  ir::Block effects = capture([&] { number = value(expression); });
  if (number.failed())
    return {};
  if (!number.type().isScalar() || !ir::isInteger(number.type().scalar)) {
    report(diag::BadOperand, expression.range)
        << what << phrase::AnInteger << number.shownType() << phrase::None;
    return {};
  }
  // A very long expression leaves constant temporaries behind.
  std::optional<ir::Expr> constant = ir::constantValue(number.expr);
  if (constant && std::ranges::all_of(effects, [](const ir::Stmt &stmt) {
        return stmt.variable && stmt.variable->value;
      }))
    return constant;
  report(diag::NotConstant, expression.range) << what;
  return {};
}

std::optional<int64_t> Analyzer::constantInteger(const Expression &expression, phrase what) {
  std::optional<ir::Expr> literal = integerLiteral(expression, what);
  return literal ? std::optional(literal->integer) : std::nullopt;
}

std::optional<uint32_t> Analyzer::arraySize(const Expression &expression) {
  std::optional<int64_t> size = constantInteger(expression, phrase::ArraySize);
  if (size && *size <= 0)
    report(diag::BadArraySize, expression.range) << *size;
  else if (size > INT32_MAX)
    report(diag::Limit, expression.range) << phrase::ThisArraySize << INT32_MAX;
  else
    return size;
  return {};
}

bool Analyzer::fitsLimit(const Type &type, Range range) {
  uint64_t bytes = type.base().size();
  for (uint32_t extent : type.extents)
    bytes = std::min(bytes * std::max(extent, 1U), limits::objectBytes + 1);
  if (type.extents.size() > limits::arrayRank)
    report(diag::Limit, range) << phrase::ArrayRank << limits::arrayRank;
  else if (bytes > limits::objectBytes)
    report(diag::Limit, range) << phraseText(phrase::SizeOf, type)
                               << phraseText(phrase::BytesOrStream, limits::objectBytes);
  else
    return true;
  return false;
}

// An empty first dimension gives the extent 0.
Type Analyzer::declaredType(Type base, const syntax::Declarator &declarator, phrase what) {
  if (declarator.pointer)
    report(diag::Pointer, at(declarator.pointer)) << phrase::UseArray;
  else if (declarator.isStream())
    report(diag::LocalStream, declarator.streamMark) << what;
  else if (base.isVoid())
    report(diag::BadElement, declarator.range) << what << base;
  if (declarator.pointer || declarator.isStream() || base.isVoid() || base.isError())
    return {};
  std::vector<uint32_t> extents;
  for (const Expression &dimension : declarator.dimensions) {
    if (!dimension.present() && !extents.empty()) {
      report(diag::MissingArraySize, declarator.range) << text(declarator.name);
      return {};
    }
    std::optional<uint32_t> size = dimension.present() ? arraySize(dimension) : 0;
    if (!size)
      return {};
    extents.push_back(*size);
  }
  base.extents.insert(base.extents.begin(), extents.begin(), extents.end());
  return fitsLimit(base, declarator.range) ? base : Type();
}

} // namespace brcc
