// From specifiers and declarators to types.
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/Evaluate.h"
#include "frontend/syntax/SyntaxRepairs.h"

#include <algorithm>

namespace brcc {

using ir::Scalar;
using ir::Type;

Type storedType(Type type) {
  static const ir::Nominal stored{ir::Nominal::Kind::StoredBool, "bool", "bool"};
  if (type.base() == Scalar::Bool) {
    type.scalar = Scalar::UChar;
    type.nominal = &stored;
  }
  return type;
}

Type readType(const Type &type) {
  Type read = type;
  if (type.nominal && type.nominal->kind == ir::Nominal::Kind::StoredBool) {
    read.scalar = Scalar::Bool;
    read.nominal = nullptr;
  }
  return type.isNumeric() && ir::isFixed(type.scalar) ? type.with(Scalar::Float) : read;
}

bool Analyzer::isAuto(const syntax::Specifiers &specifiers) const {
  return !specifiers.hasType() && qualifier(specifiers, "auto");
}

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
                     {"const", "constexpr", "typedef", "static", "inline", "extern", "auto"});
  case DeclarationSite::Field: return allowOnly(phrase::AField, {"const"});
  case DeclarationSite::Parameter:
    return allowOnly(phrase::AParameter, {"const", "register", "out", "reduce", "iter", "vout"});
  case DeclarationSite::Result:
    return allowOnly(phrase::AKernel, {"const", "constexpr", "auto", "kernel", "reduce", "static",
                                       "inline", "extern"});
  case DeclarationSite::Cast: return allowOnly(phrase::ACast, {"const"});
  }
}

Type Analyzer::typeOf(const syntax::Specifiers &specifiers, uint32_t declaredName) {
  const std::vector<uint32_t> &words = specifiers.typeWords;
  if (specifiers.tagged.size() == 1 && words.empty()) {
    const syntax::Tagged &tagged = specifiers.tagged[0];
    uint32_t name = qualifier(specifiers, "typedef") ? declaredName : 0;
    return text(tagged.keyword) == "enum" ? enumType(tagged, name) : recordType(tagged, name);
  }
  if (specifiers.tagged.empty() && words.size() == 1 && specifiers.path)
    return typeOf(named(*specifiers.path), words[0]);
  if (specifiers.tagged.empty() && words.size() == 1 && specifiers.model.present())
    return typeOfModel(specifiers.model, words[0]);
  if (specifiers.tagged.empty() && words.size() == 1 && !isTypeKeyword(text(words[0])))
    return namedType(words[0], declaredName);
  // A misspelled `out` reads as a type.
  if (words.size() > 1 && !isTypeKeyword(text(words[0])) && !builtinType(text(words[0])) &&
      !lookup(words[0])) {
    if (std::optional<phrase> lack = lackOf(text(words[0])))
      report(diag::OtherLanguage, at(words[0])) << *lack;
    else
      suggest(report(diag::UnknownName, at(words[0])) << text(words[0]), words[0],
              nearestSpelling(text(words[0]),
                              {"out", "reduce", "iter", "const", "unsigned", "shared"}));
    return {};
  }
  Type type = specifiers.tagged.empty() && !words.empty() ? keywordType(specifiers) : Type();
  if (type.isError())
    report(diag::BadType, specifiers.range) << source.spelling(specifiers.range);
  return type;
}

// A type here is never a reference or const, so `decltype` is refused where that would show.
Type Analyzer::typeOfModel(const Expression &expression, uint32_t keyword) {
  Value model = unevaluated(expression);
  const Symbol *symbol = expression.kind == Expression::Kind::Name && !expression.path
                             ? lookupNear(expression.token)
                             : nullptr;
  bool isName =
      expression.kind == Expression::Kind::Name || expression.kind == Expression::Kind::Member;
  bool isReference =
      model.isPlace() &&
      (!isName ||
       (symbol && !symbol->owner &&
        (symbol->place || (model.named->role == ir::Role::Output && !context->isKernel))));
  bool isConst =
      symbol && !symbol->owner && !context->isKernel && model.named && !isWritable(model);
  const Token &before = source[keyword - 1];
  bool isArgument =
      before == "<" || (before == "," && source[source.skip(keyword + 1)].isOneOf(">", ">>", ","));
  if (before != "->" && !(before == "<" && isStrippingTrait(text(keyword - 2))) &&
      (isArgument ? isReference || isConst : isReference && isWritable(model)))
    report(diag::OtherLanguage, expression.range) << phrase::NoQualifiedTypes;
  return readType(model.type());
}

Type Analyzer::typeOf(const Symbol &symbol, uint32_t token) {
  if (symbol.pending)
    report(diag::TemplateArguments, at(token)) << text(token) << phrase::NeedsArguments;
  else if (!symbol.isType())
    report(diag::UnknownType, at(token)) << text(token) << phrase::None;
  if (!symbol.isType() || symbol.type.isError())
    return {};
  recordUse(token, symbol.token, [&] { return typeText(symbol.type); });
  return symbol.type;
}

Type Analyzer::namedType(uint32_t token, uint32_t declaredName) {
  const Symbol *symbol = lookupNear(token);
  if (!symbol || symbol->variable)
    symbol = lookupNear(token, true);
  if (!symbol)
    symbol = lookup(token);
  if (!symbol || symbol->variable || symbol->owner)
    symbol = lookup(token, true);
  if (symbol)
    return typeOf(*symbol, token);
  if (std::optional<Type> type = builtinType(text(token)))
    return *type;
  if (std::optional<phrase> lack = lackOf(text(token))) {
    report(diag::OtherLanguage, at(token)) << *lack;
    return {};
  }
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
    if (declared.kind == DeclaredName::Kind::Type)
      candidates.push_back(name);
  suggest(report(diag::UnknownType, at(token)) << text(token), token,
          nearestSpelling(text(token), candidates));
  return {};
}

Type Analyzer::typeNamed(uint32_t token) {
  return isTypeKeyword(text(token)) ? keywordType({.typeWords = {token}}) : namedType(token, 0);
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

/// How host code names a type that is being declared; empty if it cannot.
std::string Analyzer::hostNameOf(uint32_t declared) const {
  const Environment *around = context->environment;
  if (declared == 0 || !context->scopes.empty())
    return "";
  std::string name(text(declared));
  if (around->pattern) {
    std::string arguments = hostSpellingOf(around->arguments);
    if (arguments.empty())
      return "";
    name += arguments;
    around = around->outer;
  }
  if (around->outer)
    return around->owner && !around->owner->hostPrefix.empty() ? around->owner->hostPrefix + name
                                                               : "";
  std::vector<std::string> path = outline.namespaces.pathOf(outline.namespaces.at(declared));
  path.push_back(name);
  return "::" + join(path, "::");
}

std::optional<ir::Expr> Analyzer::knownValue(const ir::Block &effects, const ir::Expr &value) {
  if (std::optional<ir::Expr> constant = effects.empty() ? ir::constantValue(value) : std::nullopt)
    return constant;
  bool hadSteps = stepsLeft > 0;
  std::optional<ir::Expr> result;
  try {
    result = evaluate(effects, value, stepsLeft);
  } catch (const CallsTooDeep &) {
    report(diag::Limit, value.range) << phrase::CallDepth << limits::evaluationDepth;
  }
  if (hadSteps && stepsLeft == 0)
    diagnostics.directly([&] {
      report(diag::Limit, value.range) << phrase::EvaluationSteps << limits::evaluationSteps;
    });
  return result;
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
  if (std::optional<ir::Expr> constant = knownValue(effects, number.expr)) {
    constant->type.nominal = number.type().nominal;
    return constant;
  }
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
