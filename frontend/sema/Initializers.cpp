// First values: lists in braces, constructors and defaults.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Type;
using Kind = syntax::Expression::Kind;

namespace {

const syntax::Expression &undesignated(const syntax::Expression &item) {
  return item.kind == Kind::Designated ? item.operands[0] : item;
}

void collectLeaves(const syntax::Expression &item,
                   std::vector<const syntax::Expression *> &leaves) {
  if (item.kind != Kind::List && item.kind != Kind::Designated)
    return leaves.push_back(&item);
  for (const syntax::Expression &member : item.operands)
    collectLeaves(member, leaves);
}

} // namespace

/// The values of a list in braces, in order, without the inner braces.
struct Analyzer::Initializer {
  std::vector<Value> values;
  size_t next = 0;
};

Expr Analyzer::firstValue(Type &type, const Expression &initializer) {
  if (initializer.kind != Kind::List) {
    Value first = value(initializer);
    if (!type.isArray() || first.failed())
      return convertTo(std::move(first), type);
    report(diag::ArrayInitializer, initializer.range);
    return {};
  }
  CallSite site{.token = initializer.token,
                .range = initializer.range,
                .isOrdered = source[initializer.token] == "{"};
  if (const Class *owner = classOf(type);
      !site.isOrdered || (owner && !owner->constructors.empty()))
    return construct(type, initializer, site).expr;
  return aggregate(type, initializer);
}

Expr Analyzer::aggregate(Type &type, const Expression &initializer) {
  Expressions leaves;
  for (const Expression &item : initializer.operands)
    collectLeaves(item, leaves);
  Initializer state{inOrder(leaves.size(), [&](size_t i) { return value(*leaves[i]); }, true)};
  if (type.isError() || std::ranges::any_of(state.values, &Value::failed))
    return {};
  Expr first = braced(type, initializer, state);
  if (!first.type.isError() && !fitsLimit(type, initializer.range))
    return {};
  return first;
}

Expr Analyzer::braced(Type &type, const Expression &list, Initializer &state) {
  if (const Class *owner = classOf(type); owner && !owner->constructors.empty()) {
    Expressions leaves;
    collectLeaves(list, leaves);
    for (const Expression *leaf : leaves)
      context->prepared[&leaf->ungrouped()] = {std::move(state.values[state.next++])};
    return construct(type, list, {.token = list.token, .range = list.range, .isOrdered = true})
        .expr;
  }
  if (list.operands.size() == 1 && undesignated(list.operands[0]).kind != Kind::List &&
      type.isRecord() && state.values[state.next].type() == type)
    return std::move(state.values[state.next++].expr);
  size_t next = 0;
  Expr result = members(type, list, next, state);
  if (next == list.operands.size() || result.type.isError())
    return result;
  if (const Expression &extra = list.operands[next]; extra.kind == Kind::Designated)
    report(diag::BadDesignator, extra.range) << type << text(extra.token);
  else
    report(diag::ExcessInitializers, extra.range) << type;
  return {};
}

// As in C, a member's braces may be left out; it then takes as many values as it holds.
Expr Analyzer::members(Type &type, const Expression &list, size_t &next, Initializer &state) {
  std::vector<Expr> parts;
  const Class *owner = classOf(type);
  size_t count = type.isArray()                     ? type.extents[0]
                 : owner && !owner->isStandardArray ? owner->fields.size()
                 : type.isRecord()                  ? type.record->fields.size()
                                                    : type.width;
  bool isOpen = type.isArray() && count == 0;
  while (next < list.operands.size() && (parts.size() < count || isOpen)) {
    Type member = type.isArray()    ? type.element()
                  : type.isRecord() ? type.record->fields[parts.size()].type
                                    : Type(type.scalar);
    const Expression &item = undesignated(list.operands[next]);
    bool isDesignated = &item != &list.operands[next];
    const Class *inner = classOf(member);
    if (isDesignated && !type.isRecord())
      break;
    if (isDesignated && type.record->fields[parts.size()].name != text(list.operands[next].token)) {
      parts.push_back(nextDefault(type, parts, list.range));
    } else if (item.kind == Kind::List) {
      ++next;
      parts.push_back(braced(member, item, state));
    } else if (Value &given = state.values[state.next];
               type.isVector() && given.type().isVector() &&
               parts.size() + given.type().width <= count) {
      Type wanted = given.type().with(type.scalar);
      Expr vector = spillUnlessTrivial(convertTo(std::move(given), wanted));
      for (unsigned i = 0; i < vector.type.width; ++i)
        parts.push_back(ir::component(vector, i));
      ++next, ++state.next;
    } else if (member.isScalar() || given.type() == member || isDesignated ||
               (member.isVector() && given.type().isVector()) ||
               (inner && !inner->isStandardArray &&
                (!inner->constructors.empty() || inner->fields.empty()))) {
      parts.push_back(convertTo(std::move(given), type.isScalar() ? type : member));
      ++next, ++state.next;
    } else {
      parts.push_back(members(member, list, next, state));
    }
    if (parts.back().type.isError())
      return {};
  }
  if (isOpen)
    type.extents[0] = parts.size();
  while (parts.size() < count && hasDefault(type))
    if (parts.push_back(nextDefault(type, parts, list.range)); parts.back().type.isError())
      return {};
  if (parts.empty())
    return type.isNumeric() ? defaultValue(type, list.range) : ir::zero(type);
  if (type.isNumeric())
    parts.resize(count, ir::zero(type.scalar));
  return type.isScalar() ? std::move(parts[0]) : ir::node(Op::Construct, type, std::move(parts));
}

bool Analyzer::hasDefault(const Type &type) {
  const Class *owner = classOf(type.base());
  return owner && (owner->hasDefaults || !owner->hasPlainDefault);
}

Expr Analyzer::defaultValue(const Type &type, Range range) {
  if (!hasDefault(type)) {
    Expr zero = ir::zero(type);
    zero.type.nominal = type.nominal;
    return zero;
  }
  if (Class *owner = classOf(type); owner && !owner->hasPlainDefault) {
    CallSite site{owner->name, range};
    return invoke(choose(owner->constructors, Expressions(), site), {}, site).expr;
  }
  std::vector<Expr> parts;
  while (parts.size() < (type.isArray() ? type.extents[0] : type.record->fields.size()))
    if (parts.push_back(nextDefault(type, parts, range)); parts.back().type.isError())
      return {};
  return ir::node(Op::Construct, type, std::move(parts));
}

/// The default of the member that follows these.
Expr Analyzer::nextDefault(const Type &whole, std::vector<Expr> &parts, Range range) {
  Class *owner = classOf(whole);
  if (!owner || owner->isStandardArray)
    return defaultValue(owner ? whole.record->fields[0].type : whole.element(), range);
  const Expression &first = owner->fields[parts.size()]->initializer;
  bool readsMembers = false;
  for (uint32_t token = first.range.first; first.present() && token <= first.range.last; ++token)
    if (auto name = owner->scope.names.find(text(token));
        text(token) == "this" || (name != owner->scope.names.end() && name->second.owner))
      readsMembers = true;
  if (!readsMembers)
    return defaultOfField(*owner, parts.size(), {}, range);
  for (Expr &part : parts)
    if (!part.type.isArray())
      part = spillUnlessTrivial(std::move(part));
  ir::Variable &object = temporary(whole);
  emit(
      ir::declare(object, parts.empty() ? ir::zero(whole) : ir::node(Op::Construct, whole, parts)));
  return defaultOfField(*owner, parts.size(), Symbol{&object}, range);
}

Expr Analyzer::defaultOfField(Class &owner, size_t field, const std::optional<Symbol> &object,
                              Range range) {
  const Type &type = owner.type.record->fields[field].type;
  const Expression &first = owner.fields[field]->initializer;
  return first.present() ? valueIn(owner.scope, false, object, type, first, range)
                         : defaultValue(type, range);
}

/// An expression that is written elsewhere, and runs here.
Expr Analyzer::valueIn(Environment &environment, bool isKernel, const std::optional<Symbol> &object,
                       const Type &type, const Expression &given, Range use) {
  if (++defaultCount > limits::defaultValues || templateDepth >= limits::templateDepth) {
    if (templateDepth >= limits::templateDepth)
      report(diag::CircularDefinition, given.range) << source.spelling(given.range);
    else if (defaultCount == limits::defaultValues + 1)
      diagnostics.directly(
          [&] { report(diag::Limit, use) << phrase::DefaultCount << limits::defaultValues; });
    return {};
  }
  Context &user = *context;
  Within scope(*this, &environment);
  scope.isKernel = isKernel;
  scope.object = object;
  scope.block = user.block;
  ++templateDepth;
  Expr result = valueFor(type, given);
  --templateDepth;
  user.sideEffects += scope.sideEffects;
  return result;
}

/// `values` is a call or a list. Its operands are the arguments.
Value Analyzer::construct(const Type &type, const Expression &values, CallSite site) {
  Class *owner = classOf(type);
  if (type.isError())
    return skipArguments(values);
  if (values.operands.empty() && !type.isArray() && !type.isVoid())
    return defaultValue(type, site.range);
  if (type.isNumeric())
    return constructNumber(type, this->values(values.operands), site.range);
  if (!owner) {
    report(diag::NotCallable, at(site.token)) << typeText(type) << phrase::TypeWithoutConstructor;
    return {};
  }
  Expressions arguments = operandsOf(values);
  if (arguments.size() == 1 && arguments[0]->kind != Kind::List) {
    Type given = prepare(*arguments[0]).type();
    if (given == type || given.isError() || conversionOf(given, type, true))
      return convertTo(value(*arguments[0]), type, true);
  }
  if (Type pair = type; owner->isStandardPair)
    return aggregate(pair, values);
  if (owner->constructors.empty()) {
    report(diag::NotCallable, at(site.token)) << typeText(type) << phrase::TypeWithoutConstructor;
    return {};
  }
  site.part = nullptr;
  return invoke(choose(owner->constructors, arguments, site), arguments, site);
}

Value Analyzer::constructNumber(const Type &type, std::vector<Value> parts, Range range) {
  if (std::ranges::any_of(parts, &Value::failed))
    return {};
  if (parts.size() == 1 && (!parts[0].type().isVector() || parts[0].type().width >= type.width))
    return convertTo(std::move(parts[0]), type, true);
  std::vector<Expr> components;
  for (Value &part : parts) {
    unsigned width = part.type().width;
    Expr converted = convertTo(std::move(part), Type(type.scalar, width), true);
    if (converted.type.isError())
      return {};
    if (width > 1)
      converted = spillUnlessTrivial(std::move(converted));
    for (unsigned i = 0; i < width; ++i)
      components.push_back(ir::component(converted, i));
  }
  // Host code's vectors take zeros for the rest.
  while (!context->isKernel && components.size() < type.width)
    components.push_back(ir::zero(type.scalar));
  if (components.size() == type.width)
    return ir::node(Op::Construct, type, std::move(components));
  report(diag::WrongComponents, range) << type << type.width << components.size();
  return {};
}

// The object is a variable of the constructor, which returns it.
void Analyzer::initializeMembers(Class &owner, const syntax::Function &constructor) {
  ir::Variable &object = module.add(ir::Variable{.name = "this", .type = owner.type});
  context->object = Symbol{&object};
  const std::vector<syntax::Declarator> &given = constructor.memberInitializers;
  if (given.size() == 1 && text(given[0].name) == text(owner.name)) {
    Expr delegated = valueFor(owner.type, given[0].initializer);
    return emit(ir::declare(object, std::move(delegated)), given[0].range);
  }
  emit(ir::declare(object, ir::zero(owner.type)), at(constructor.name));
  auto nameOf = [&](const syntax::Declarator *each) { return text(each->name); };
  for (const syntax::Declarator &each : given)
    if (std::ranges::count(owner.fields, text(each.name), nameOf) == 0)
      report(diag::UnknownField, at(each.name)) << owner.type << text(each.name) << phrase::None;
  for (unsigned i = 0; i < owner.fields.size(); ++i) {
    Expr field = ir::field(ir::read(object), i);
    auto own = std::ranges::find(given, nameOf(owner.fields[i]),
                                 [&](const syntax::Declarator &each) { return nameOf(&each); });
    if (own != given.end() && own->initializer.operands.empty())
      assignMembers(field, defaultValue(field.type, own->range));
    else if (own != given.end())
      assignMembers(field, valueFor(field.type, own->initializer));
    else if (owner.fields[i]->initializer.present() || hasDefault(field.type))
      assignMembers(field, defaultOfField(owner, i, context->object, at(constructor.name)));
  }
}

} // namespace brcc
