// Variables, typedefs and their first values.
#include "frontend/Limits.h"
#include "frontend/sema/Analyzer.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Type;
using Kind = syntax::Expression::Kind;

/// The values of a list in braces, in order, without the inner braces.
struct Analyzer::Initializer {
  std::vector<Value> values;
  size_t next = 0;
};

void Analyzer::declaration(const syntax::Declaration &declaration) {
  const syntax::Specifiers &specifiers = declaration.specifiers;
  checkQualifiers(specifiers,
                  context->scopes.empty() ? DeclarationSite::File : DeclarationSite::Local);
  const syntax::Declarator *first =
      declaration.declarators.empty() ? nullptr : declaration.declarators.data();
  Type base;
  if (specifiers.hasType() || !first)
    base = typeOf(specifiers, first && first->dimensions.empty() ? first->name : 0);
  else
    report(diag::MissingType, at(first->name)) << phrase::Variable << text(first->name);
  if (!first && specifiers.tagged.empty() && !base.isError())
    report(diag::ExpectedBefore, at(declaration.range.last)) << phrase::AName << ";";

  for (const syntax::Declarator &declarator : declaration.declarators) {
    if (!declaration.alias && !qualifier(specifiers, "typedef")) {
      // Host code may declare a stream along with a struct.
      if (context->scopes.empty() && declarator.isStream())
        continue;
      variable(specifiers, declaredType(base, declarator, phrase::AVariable), declarator);
      continue;
    }
    // `typedef struct {...} Thing, *ThingPointer;` is fine for kernels that use only the first
    // name.
    if (declarator.pointer && context->scopes.empty() && &declarator != first)
      continue;
    Type type = declaredType(base, declarator, phrase::ATypedef);
    if (declarator.initializer.present())
      report(diag::MemberInitializer, declarator.initializer.range) << phrase::ATypedef;
    if (type.isArray() && type.extents[0] == 0) {
      report(diag::MissingArraySize, declarator.range) << text(declarator.name);
      type = {};
    }
    bind(declarator.name, {.type = type});
  }
}

void Analyzer::variable(const syntax::Specifiers &specifiers, Type type,
                        const syntax::Declarator &declarator) {
  bool isConst = qualifier(specifiers, "const") || qualifier(specifiers, "constexpr");
  bool isStatic = context->scopes.empty() || (isConst && qualifier(specifiers, "static"));
  if (context->scopes.empty() && !isConst)
    return;
  const Expression &initializer = declarator.initializer;
  // The name is bound after its first value, so that value cannot read the variable itself.
  Expr first;
  ir::Block effects = capture([&] {
    if (initializer.present())
      first = firstValue(type, initializer);
  });
  if (type.isArray() && type.extents[0] == 0) {
    if (!initializer.present() || !first.type.isError())
      report(diag::MissingArraySize, declarator.range) << text(declarator.name);
    type = {};
  }
  if (isConst && !initializer.present())
    report(diag::UninitializedConst, at(declarator.name)) << text(declarator.name);

  ir::Variable &variable = module.add(ir::Variable{.name = std::string(text(declarator.name)),
                                                   .type = type,
                                                   .range = at(declarator.name),
                                                   .writable = !isConst});
  if (isConst && !first.type.isError() && (effects.empty() || isStatic))
    variable.value = ir::constantValue(first);
  if (isStatic && !variable.value) {
    if (!first.type.isError())
      report(diag::NotConstant, initializer.range) << phraseText(phrase::ValueOf, variable.name);
    variable.type = {};
  }
  bind(declarator.name, {&variable});
  if (variable.type.isError())
    return;
  if (qualifier(specifiers, "shared"))
    return sharedArray(variable, declarator);
  if (variable.value && (isStatic || type.isArray())) {
    variable.role = ir::Role::Table;
    variable.space = ir::Space::Constant;
    return;
  }
  std::ranges::move(effects, std::back_inserter(*context->block));
  // A zero with no place in the source tells the warnings that the user gave no value.
  if (!initializer.present() || first.type.isError())
    first = ir::zero(type);
  else
    first.range = initializer.range;
  if (!context->hoisted)
    return emit(ir::declare(variable, std::move(first)), declarator.range);
  variable.value.reset();
  context->hoisted->push_back(ir::declare(variable, ir::zero(type)));
  if (initializer.present())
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

Expr Analyzer::firstValue(Type &type, const Expression &initializer) {
  if (initializer.kind != Kind::List) {
    Value first = value(initializer);
    if (!type.isArray() || first.failed())
      return convertTo(std::move(first), type);
    report(diag::ArrayInitializer, initializer.range);
    return {};
  }
  std::vector<const Expression *> leaves;
  std::function<void(const Expression &)> collect = [&](const Expression &item) {
    if (item.kind != Kind::List)
      return leaves.push_back(&item);
    for (const Expression &member : item.operands)
      collect(member);
  };
  collect(initializer);
  Initializer state{inOrder(leaves.size(), [&](size_t i) { return value(*leaves[i]); })};
  if (type.isError() || std::ranges::any_of(state.values, &Value::failed))
    return {};
  Expr first = braced(type, initializer, state);
  if (!first.type.isError() && !fitsLimit(type, initializer.range))
    return {};
  return first;
}

Expr Analyzer::braced(Type &type, const Expression &list, Initializer &state) {
  size_t next = 0;
  Expr result = members(type, list, next, state);
  if (next == list.operands.size() || result.type.isError())
    return result;
  report(diag::ExcessInitializers, list.operands[next].range) << type;
  return {};
}

// As in C, a member's braces may be left out; it then takes as many values as it holds.
Expr Analyzer::members(Type &type, const Expression &list, size_t &next, Initializer &state) {
  std::vector<Expr> parts;
  size_t count = type.isArray()    ? type.extents[0]
                 : type.isRecord() ? type.record->fields.size()
                                   : type.width;
  while (next < list.operands.size() && (parts.size() < count || count == 0)) {
    Type member = type.isArray()    ? type.element()
                  : type.isRecord() ? type.record->fields[parts.size()].type
                                    : Type(type.scalar);
    if (list.operands[next].kind == Kind::List) {
      parts.push_back(braced(member, list.operands[next++], state));
    } else if (Value &given = state.values[state.next];
               type.isVector() && given.type().isVector() &&
               parts.size() + given.type().width <= count) {
      Type wanted = given.type().with(type.scalar);
      Expr vector = spillUnlessTrivial(convertTo(std::move(given), wanted));
      for (unsigned i = 0; i < vector.type.width; ++i)
        parts.push_back(ir::component(vector, i));
      ++next, ++state.next;
    } else if (member.isScalar() || given.type() == member ||
               (member.isVector() && given.type().isVector())) {
      parts.push_back(convertTo(std::move(given), member));
      ++next, ++state.next;
    } else {
      parts.push_back(members(member, list, next, state));
    }
    if (parts.back().type.isError())
      return {};
  }
  if (count == 0)
    type.extents[0] = parts.size();
  if (parts.empty())
    return ir::zero(type);
  if (type.isNumeric())
    parts.resize(count, ir::zero(type.scalar));
  return type.isScalar() ? std::move(parts[0]) : ir::node(Op::Construct, type, std::move(parts));
}

} // namespace brcc
