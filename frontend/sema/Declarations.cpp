// Variables, references and typedefs.
#include "frontend/sema/Analyzer.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Type;
using Kind = syntax::Expression::Kind;

void Analyzer::declaration(const syntax::Declaration &declaration) {
  const syntax::Specifiers &specifiers = declaration.specifiers;
  checkQualifiers(specifiers,
                  context->scopes.empty() ? DeclarationSite::File : DeclarationSite::Local);
  const syntax::Declarator *first =
      declaration.declarators.empty() ? nullptr : declaration.declarators.data();
  Type base;
  if (specifiers.hasType() || !first)
    base = typeOf(specifiers, first && first->dimensions.empty() ? first->name : 0);
  else if (!isAuto(specifiers) || declaration.alias || qualifier(specifiers, "typedef"))
    report(diag::MissingType, at(first->name)) << phrase::Variable << text(first->name);
  if (!first && specifiers.tagged.empty() && !base.isError())
    report(diag::ExpectedBefore, at(declaration.range.last)) << phrase::AName << ";";

  for (const syntax::Declarator &declarator : declaration.declarators) {
    if (!declaration.alias && !qualifier(specifiers, "typedef")) {
      // Host code may declare a stream along with a struct.
      if (context->scopes.empty() && declarator.isStream())
        continue;
      declare(specifiers, base, declarator, declarator.initializer);
      continue;
    }
    // `typedef struct {...} Thing, *ThingPointer;` is fine for kernels that use only the first
    // name.
    if (declarator.pointer && context->scopes.empty() && &declarator != first)
      continue;
    Type type = base.isVoid() && !declarator.pointer && declarator.dimensions.empty()
                    ? base
                    : declaredType(base, declarator, phrase::ATypedef);
    if (declarator.initializer.present())
      report(diag::MemberInitializer, declarator.initializer.range) << phrase::ATypedef;
    if (declarator.reference)
      report(diag::ReferenceInType, at(declarator.reference)) << phrase::ATypedef;
    if (type.isArray() && type.extents[0] == 0) {
      report(diag::MissingArraySize, declarator.range) << text(declarator.name);
      type = {};
    }
    bind(declarator.name, {.type = type});
  }
}

void Analyzer::declare(const syntax::Specifiers &specifiers, Type base,
                       const syntax::Declarator &declarator, const Expression &initializer) {
  bool isConst = qualifier(specifiers, "const") || qualifier(specifiers, "constexpr");
  if (context->scopes.empty() && !isConst)
    return;
  bool isWrapped = declarator.isDirect && initializer.operands.size() == 1;
  const Expression &only = isWrapped ? initializer.operands[0] : initializer;
  bool hasOne = only.present() && only.kind != Kind::List;
  if (isAuto(specifiers) && hasOne && declarator.dimensions.empty())
    base = readType(prepare(only).type());
  else if (isAuto(specifiers))
    report(diag::AutoNeedsValue, at(declarator.name)) << text(declarator.name);
  if (!declarator.bindings.empty())
    return decompose(hasOne ? expression(only) : Value(), isConst, declarator);
  Type type = declaredType(base, declarator, phrase::AVariable);
  if (declarator.reference && !context->scopes.empty() && !type.isError()) {
    if (hasOne && reference(specifiers, type, declarator, only))
      return;
    if (!isConst && source[declarator.reference] == "&") {
      report(diag::BadReference, initializer.present() ? initializer.range : declarator.range)
          << text(declarator.name) << type;
      type = {};
    }
  }
  variable(specifiers, type, declarator, isAuto(specifiers) && hasOne ? only : initializer);
}

/// Each name stands for a part of the value, or of a copy of it.
void Analyzer::decompose(Value whole, bool isConst, const syntax::Declarator &declarator) {
  if (declarator.reference && whole.isPlace()) {
    isConst |= !isWritable(whole);
    fixIndices(whole.expr);
  } else if (!whole.type().isArray()) {
    Expr value = finalized(readable(std::exchange(whole, {})));
    if (!value.type.isError()) {
      whole.named = &module.add(ir::Variable{.name = "whole", .type = value.type});
      declareHere(*whole.named, std::move(value));
      whole.expr = ir::read(*whole.named);
    }
  }
  const Class *owner = classOf(whole.type());
  if (owner && owner->isStandardArray)
    whole.expr = ir::field(std::move(whole.expr), 0);
  const Type &type = whole.type();
  size_t parts = type.isArray()    ? (declarator.reference || owner ? type.extents[0] : 0)
                 : owner           ? owner->fields.size()
                 : type.isVector() ? type.width
                                   : 0;
  bool fits = parts == declarator.bindings.size() && whole.named;
  if (!fits && !whole.failed())
    report(diag::BadBindings, declarator.range) << type << parts << declarator.bindings.size();
  for (unsigned i = 0; i < declarator.bindings.size(); ++i)
    bind(declarator.bindings[i],
         !fits ? Symbol{&temporary({})}
               : Symbol{.variable = whole.named,
                        .place = type.isArray()
                                     ? ir::element(whole.expr, ir::integer(ir::Scalar::Index, i))
                                 : owner ? ir::field(whole.expr, i)
                                         : ir::component(whole.expr, i),
                        .isConstView = isConst});
}

/// In a `switch`, later cases must see it too.
void Analyzer::declareHere(const ir::Variable &variable, Expr value) {
  if (!context->hoisted)
    return emit(ir::declare(variable, std::move(value)));
  context->hoisted->push_back(ir::declare(variable, ir::zero(variable.type)));
  emit(ir::assign(ir::read(variable), std::move(value)));
}

void Analyzer::fixIndices(Expr &place) {
  for (ir::Stmt &index : capture([&] { stabilize(place, true); }))
    declareHere(*index.variable, std::move(index.operands[0]));
}

// It stands for a place, whose indices are fixed here.
bool Analyzer::reference(const syntax::Specifiers &specifiers, const Type &type,
                         const syntax::Declarator &declarator, const Expression &initializer) {
  const Value &peeked = prepare(initializer);
  if (peeked.failed()) {
    bind(declarator.name, {&temporary({})});
    return true;
  }
  if (!peeked.isPlace() || readType(peeked.type()) != type)
    return false;
  Value target = expression(initializer);
  bool isConst = qualifier(specifiers, "const") || qualifier(specifiers, "constexpr") ||
                 (isAuto(specifiers) && !isWritable(target));
  if (!isConst)
    checkWritable(target, initializer);
  fixIndices(target.expr);
  bind(declarator.name,
       {.variable = target.named, .place = std::move(target.expr), .isConstView = isConst});
  return true;
}

void Analyzer::variable(const syntax::Specifiers &specifiers, Type type,
                        const syntax::Declarator &declarator, const Expression &initializer) {
  bool isConst = qualifier(specifiers, "const") || qualifier(specifiers, "constexpr");
  bool isStatic = context->scopes.empty() || (isConst && qualifier(specifiers, "static"));
  bool isShared = qualifier(specifiers, "shared");
  if (isShared)
    type = storedType(type);
  const Class *owner = classOf(type);
  bool hasValue = initializer.present() ||
                  (!isShared && (hasDefault(type) || (owner && isConst && owner->fields.empty())));
  // The name is bound after its first value, so that value cannot read the variable itself.
  Expr first;
  ir::Block effects = capture([&] {
    if (hasValue)
      first = initializer.present() ? firstValue(type, initializer)
                                    : defaultValue(type, declarator.range);
  });
  if (type.isArray() && type.extents[0] == 0) {
    if (!initializer.present() || !first.type.isError())
      report(diag::MissingArraySize, declarator.range) << text(declarator.name);
    type = {};
  }
  if (isConst && !hasValue)
    report(diag::UninitializedConst, at(declarator.name)) << text(declarator.name);

  ir::Variable &variable = module.add(ir::Variable{.name = std::string(text(declarator.name)),
                                                   .type = type,
                                                   .range = at(declarator.name),
                                                   .writable = !isConst});
  first.range = initializer.present() ? initializer.range : declarator.range;
  bool needsValue = isStatic || qualifier(specifiers, "constexpr") ||
                    (!context->isKernel && type.isScalar() && ir::isInteger(type.scalar));
  if (isConst && !first.type.isError() && (needsValue || effects.empty()))
    variable.value = needsValue ? knownValue(effects, first) : ir::constantValue(first);
  if (isStatic && !variable.value) {
    if (!first.type.isError())
      report(diag::NotConstant, first.range) << phraseText(phrase::ValueOf, variable.name);
    variable.type = {};
  }
  bind(declarator.name, {&variable});
  if (variable.type.isError())
    return;
  if (isShared)
    return sharedArray(variable, declarator);
  if (variable.value && (isStatic || type.isArray())) {
    variable.role = ir::Role::Table;
    variable.space = ir::Space::Constant;
    return;
  }
  if (variable.value && needsValue) {
    Range range = first.range;
    first = *variable.value;
    first.range = range;
  } else {
    std::ranges::move(effects, std::back_inserter(*context->block));
  }
  // A zero with no place in the source tells the warnings that the user gave no value.
  if (!hasValue || first.type.isError())
    first = ir::zero(type);
  if (!context->hoisted)
    return emit(ir::declare(variable, std::move(first)), declarator.range);
  variable.value.reset();
  context->hoisted->push_back(ir::declare(variable, ir::zero(type)));
  if (hasValue)
    assignMembers(ir::read(variable), std::move(first));
}

void Analyzer::assignMembers(const Expr &place, Expr value) {
  if (!place.type.isArray())
    return emit(
        ir::assign(place, value.type.isRecord() ? spill(std::move(value)) : std::move(value)));
  for (size_t i = 0; i < value.operands.size(); ++i)
    assignMembers(ir::element(place, ir::integer(ir::Scalar::Index, i)),
                  std::move(value.operands[i]));
}

void Analyzer::sharedArray(ir::Variable &variable, const syntax::Declarator &declarator) {
  if (declarator.initializer.present())
    report(diag::MemberInitializer, declarator.initializer.range) << phrase::ASharedVariable;
  if (variable.type.contains(ir::Scalar::Bool))
    report(diag::BadElement, declarator.range) << phrase::ASharedVariable << variable.type;
  if (context->groupSize[0] == 0)
    report(diag::NeedsGroup, declarator.range) << phrase::ASharedVariable;
  context->sharedBytes += ir::roundUp(variable.type.size(), 16);
  if (context->sharedBytes > limits::sharedBytes)
    report(diag::Limit, declarator.range)
        << phrase::SharedMemory << phraseText(phrase::Bytes, limits::sharedBytes);
  variable.role = ir::Role::Shared;
  variable.space = ir::Space::Group;
  variable.value.reset();
  context->parameters.push_back(&variable);
}

} // namespace brcc
