// Enums, scoped or not. The IR holds one as an integer, and only its ir::Nominal tells it apart.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using ir::Scalar;
using ir::Type;

std::optional<Scalar> Analyzer::underlyingType(const syntax::Tagged &tagged) {
  if (!tagged.underlying)
    return tagged.isScoped ? std::optional(Scalar::Int) : std::nullopt;
  Type type = typeOf(*tagged.underlying);
  if (type.isScalar() && ir::isInteger(type.scalar))
    return type.scalar == Scalar::Bool ? Scalar::UChar : type.scalar;
  if (!type.isError())
    report(diag::BadElement, tagged.underlying->range) << phrase::AnEnumerator << type;
  return Scalar::Int;
}

Type Analyzer::enumType(const syntax::Tagged &tagged, uint32_t declaredName) {
  if (!tagged.defines) {
    if (const Symbol *symbol = lookup(tagged.tag, true); symbol && !symbol->type.isRecord())
      return symbol->type;
    report(diag::UnknownType, at(tagged.tag)) << cat("enum ", text(tagged.tag)) << phrase::None;
    return {};
  }
  // In a kernel, an enumerator is an int if it fits. Elsewhere it must have its type in C++: that
  // of its value inside the braces, and after them one that holds every value.
  bool isShared = !context->isKernel;
  std::optional<Scalar> fixed = underlyingType(tagged);
  uint32_t name = tagged.tag != 0 ? tagged.tag : declaredName;
  const ir::Nominal *nominal =
      name == 0 ? nullptr
                : &analysis.nominals.emplace_back(tagged.isScoped ? ir::Nominal::Kind::ScopedEnum
                                                                  : ir::Nominal::Kind::Enum,
                                                  std::string(text(name)), hostNameOf(name));
  Environment &scope = environmentIn(*context->environment);
  if (nominal) {
    enumerators[nominal] = &scope;
    analysis.origins[nominal] = tagged.keyword;
  }
  if (tagged.isScoped)
    openScope();
  ir::Expr next = ir::integer(Scalar::Int, 0);
  int64_t least = 0, most = 0;
  for (const syntax::Declarator &member : tagged.enumerators) {
    if (member.initializer.present())
      next = integerLiteral(member.initializer, phrase::EnumeratorValue)
                 .value_or(ir::integer(Scalar::Int, 0));
    int64_t value = next.integer;
    if (fixed ? ir::integer(*fixed, value).integer != value
              : value < (ir::isSigned(next.type.scalar) ? INT32_MIN : 0) || value > UINT32_MAX) {
      report(diag::HugeNumber, member.range)
          << (ir::isSigned(next.type.scalar) ? cat(value) : cat(static_cast<uint64_t>(value)))
          << phrase::AnEnumerator;
      value = 0;
    }
    Scalar scalar = fixed.value_or(commonScalar(value > INT32_MAX ? Scalar::UInt : Scalar::Int,
                                                isShared ? next.type.scalar : Scalar::Int));
    Symbol symbol{&module.add(ir::Variable{.name = std::string(text(member.name)),
                                           .type = scalar,
                                           .role = ir::Role::Table,
                                           .range = at(member.name),
                                           .writable = false,
                                           .value = ir::integer(scalar, value)}),
                  {},
                  member.name};
    bind(member.name, scope.names[text(member.name)] = symbol);
    least = std::min(least, value);
    most = std::max(most, value);
    bool widens = fixed || value == INT32_MAX || value == UINT32_MAX;
    next = ir::integer(widens ? Scalar::Long : scalar, static_cast<uint64_t>(value) + 1);
  }
  if (tagged.isScoped)
    closeScope();
  Scalar common = most <= INT32_MAX ? Scalar::Int : least < 0 ? Scalar::Long : Scalar::UInt;
  Type whole = fixed.value_or(isShared ? common : Scalar::Int);
  whole.nominal = nominal;
  for (auto &[spelling, symbol] : scope.names)
    if (ir::Variable &member = *symbol.variable; isShared || member.type == whole) {
      member.type = whole;
      member.value = ir::integer(whole.scalar, member.value->integer);
    }
  if (tagged.tag)
    bind(tagged.tag, {.type = whole}, true);
  return whole;
}

} // namespace brcc
