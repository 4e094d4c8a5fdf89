// The order of evaluation, members and casts.
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/Flow.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Type;
using Kind = syntax::Expression::Kind;

namespace {

/// Deeper expressions are cut into statements: they are hard to read, and compilers limit brackets.
constexpr unsigned deepestExpression = 24;

bool isStream(const Expr &expr) { return expr.op == Op::Variable && expr.variable->isIndexed(); }

bool readsState(const Expr &expr) {
  bool reads = false;
  ir::forEachNode(expr,
                  [&](const Expr &node) { reads |= node.variable && node.variable->writable; });
  return reads;
}

} // namespace

Value Analyzer::expression(const Expression &expression) {
  if (auto early = context->prepared.extract(&expression)) {
    std::ranges::move(early.mapped().effects, std::back_inserter(*context->block));
    context->sideEffects += early.mapped().changesState;
    return std::move(early.mapped().value);
  }
  Value result = dispatch(expression);
  if (result.failed())
    return {};
  // Host code reads all but kernels too, and there a literal is always a double.
  if (!context->isKernel)
    result.isDoubleByLiteral |= std::exchange(result.flexible, false);
  if (expression.kind != Kind::Group)
    result.expr.range = expression.range;
  bool isPlace = ir::isPartOfOperand(result.expr) || result.expr.op == Op::Access;
  if (result.expr.depth > deepestExpression && !isPlace) {
    if (std::optional<Expr> constant = ir::constantValue(result.expr))
      result.expr = std::move(*constant);
    else
      result = spill(finalized(std::move(result)));
    result.expr.range = expression.range;
  }
  return result;
}

Value Analyzer::dispatch(const Expression &expression) {
  switch (expression.kind) {
  case Kind::Name: return name(expression);
  case Kind::Number: return number(expression.token);
  case Kind::Character: return character(expression.token);
  case Kind::String: report(diag::StringInKernel, expression.range); break;
  case Kind::Group: return this->expression(expression.operands[0]);
  case Kind::Sequence:
    for (size_t i = 0; i + 1 < expression.operands.size(); ++i)
      evaluateForEffect(expression.operands[i]);
    return this->expression(expression.operands.back());
  case Kind::Prefix: return prefix(expression);
  case Kind::Method: return methodCall(expression);
  case Kind::Apply: return apply(expression.operands[0], expression, 1);
  case Kind::Braced: {
    Type type = expression.type   ? typeOf(*expression.type)
                : expression.path ? typeOf(named(*expression.path), expression.token)
                                  : typeNamed(expression.token);
    return valueFor(type, expression.operands[0]);
  }
  case Kind::Postfix:
  case Kind::Assign: return assignment(expression, true);
  case Kind::Binary:
    if (std::optional<Value> own = overloadedOperator(expression))
      return std::move(*own);
    return source[expression.token].isOneOf("&&", "||") ? logical(expression) : binary(expression);
  case Kind::Conditional: return conditional(expression);
  case Kind::Call: return call(expression);
  case Kind::Cast: return cast(expression);
  case Kind::SizeOfType: return sizeOf(expression);
  case Kind::Member: return member(expression);
  case Kind::Index: return index(expression);
  case Kind::IndexOf: return indexOf(expression);
  case Kind::List: report(diag::StrayList, expression.range); break;
  case Kind::Missing:
  case Kind::Designated:
  case Kind::TypeName: break;
  }
  return {};
}

const Value &Analyzer::prepare(const Expression &expression) {
  const Expression &inner = expression.ungrouped();
  if (!context->prepared.contains(&inner)) {
    Prepared early;
    unsigned before = context->sideEffects;
    early.effects = capture([&] { early.value = this->expression(inner); });
    early.changesState = std::exchange(context->sideEffects, before) != before;
    context->prepared.emplace(&inner, std::move(early));
  }
  return context->prepared.at(&inner).value;
}

const syntax::Expression &Analyzer::fabricate(Value value) {
  const Expression &made = context->fabricated.emplace_back(Kind::Name, value.expr.range);
  context->prepared[&made] = {std::move(value)};
  return made;
}

Value Analyzer::readable(Value value) {
  Range range = value.expr.range;
  if (value.failed())
    return {};
  if (value.type().isVoid()) {
    report(diag::VoidValue, range);
    return {};
  }
  if (isStream(value.expr) || value.type().isArray()) {
    const ir::Variable *variable = ir::rootOf(value.expr).variable;
    Diagnostic &diagnostic = report(diag::MissingIndex, range)
                             << source.spelling(range)
                             << (!isStream(value.expr) ? phrase::AnArray
                                 : variable->writable  ? phrase::AScatter
                                                       : phrase::AGather);
    if (variable)
      diagnostic.note(diag::DeclaredHere, variable->range) << variable->name;
    return {};
  }
  // Only a chain of indices can still be too deep here.
  if (value.expr.depth > deepestExpression)
    value = spill(finalized(std::move(value)));
  if (value.type().isNumeric() && ir::isFixed(value.type().scalar)) {
    Type type = value.type().with(Scalar::Float);
    double one = ir::highestOf(value.type().scalar);
    value = ir::binary(Op::Divide, ir::convert(std::move(value.expr), Scalar::Float),
                       ir::number(type, one));
  } else if (readType(value.type()) != value.type()) {
    value.expr.type.nominal = nullptr;
    value = ir::convert(std::move(value.expr), Scalar::Bool);
  }
  value.named = nullptr;
  value.constView = 0;
  value.expr.range = range;
  return value;
}

// An operand is saved in a temporary only if a later one has side effects that could change it.
std::vector<Value> Analyzer::inOrder(size_t count, const std::function<Value(size_t)> &lowering,
                                     bool isOrdered) {
  size_t start = context->block->size();
  unsigned before = context->sideEffects;
  std::vector<Value> results;
  std::vector<std::pair<size_t, unsigned>> marks;
  for (size_t i = 0; i < count; ++i) {
    results.push_back(lowering(i));
    marks.emplace_back(context->block->size(), context->sideEffects);
  }
  ir::Block &block = *context->block;
  if (!isOrdered && !context->isKernel && context->sideEffects != before) {
    std::vector<OperandCode> operands;
    for (size_t i = 0; i < count; start = marks[i++].first)
      operands.push_back(
          {std::span(block).subspan(start, marks[i].first - start), &results[i].expr});
    warnAboutOrder(operands, diagnostics);
  }
  for (size_t i = count; i-- > 0;) {
    Value &result = results[i];
    if (marks[i].second == context->sideEffects || result.failed() || result.type().isArray() ||
        isStream(result.expr) || !readsState(result.expr))
      continue;
    Range range = result.expr.range;
    Expr early = finalized(std::move(result));
    const ir::Variable &saved = temporary(early.type);
    block.insert(block.begin() + marks[i].first, ir::declare(saved, std::move(early)));
    result = ir::read(saved);
    result.expr.range = range;
  }
  return results;
}

std::vector<Value> Analyzer::values(const std::vector<Expression> &expressions) {
  return inOrder(expressions.size(), [&](size_t i) { return value(expressions[i]); });
}

ir::Variable &Analyzer::temporary(const Type &type) {
  return module.add(ir::Variable{.name = "t", .type = type, .writable = false});
}

Expr Analyzer::spill(Expr expr) {
  if (expr.type.isError())
    return expr;
  Range range = expr.range;
  Expr saved = ir::read(temporary(expr.type));
  emit(ir::declare(*saved.variable, std::move(expr)));
  saved.range = range;
  return saved;
}

Expr Analyzer::spillUnlessTrivial(Expr expr) {
  const Expr &whole = expr.op == Op::Swizzle || expr.op == Op::Splat ? expr.operands[0] : expr;
  return whole.op == Op::Variable || whole.op == Op::Literal ? std::move(expr)
                                                             : spill(std::move(expr));
}

bool Analyzer::isThis(const Expression &expression) {
  const Expression &inner = expression.ungrouped();
  return context->object && inner.kind == Kind::Name && text(inner.token) == "this";
}

Value Analyzer::objectOf(const Expression &expression) {
  uint32_t dot = expression.operands[0].range.last + 1;
  if (source[dot] == "->" && isThis(expression.operands[0])) {
    Value object = valueOf(*context->object, 0);
    object.expr.range = expression.operands[0].range;
    return object;
  }
  Value whole = this->expression(expression.operands[0]);
  if (source[dot] != "->")
    return whole;
  report(diag::Pointer, at(dot)) << phrase::UseDot << replace(at(dot), ".");
  return {};
}

void Analyzer::reportUnknownMember(const Class &owner, uint32_t token) {
  std::vector<std::string_view> names;
  for (const auto &[name, symbol] : owner.scope.names)
    if (symbol.owner)
      names.push_back(name);
  suggest(report(diag::UnknownField, at(token)) << owner.type << text(token), token,
          nearestSpelling(text(token), names));
}

Value Analyzer::member(const Expression &expression) {
  Value whole = objectOf(expression);
  if (whole.failed() || isStream(whole.expr) ||
      (!whole.type().isRecord() && !whole.type().isNumeric()))
    return readable(std::move(whole));
  std::string_view name = text(expression.token);
  if (Class *owner = classOf(whole.type())) {
    const Symbol *symbol = memberOf(owner->scope, expression.token);
    if (symbol && !symbol->field)
      return valueOf(*symbol, expression.token);
    if (symbol) {
      whole.expr = ir::field(std::move(whole.expr), *symbol->field);
      recordUse(expression.token, symbol->token,
                [&] { return cat(typeText(whole.type()), ' ', name); });
      return whole;
    }
    reportUnknownMember(*owner, expression.token);
    return {};
  }
  if (whole.type().nominal && whole.type() != readType(whole.type()))
    whole = readable(std::move(whole));
  std::vector<unsigned> components;
  std::string_view letters =
      name.find_first_not_of("rgba") == std::string_view::npos ? "rgba" : "xyzw";
  for (char letter : name) {
    if (letters.find(letter) >= whole.type().width) {
      report(diag::BadSwizzle, at(expression.token))
          << whole.shownType()
          << (letters.find(letter) < 4 ? name.substr(components.size(), 1) : name);
      return {};
    }
    components.push_back(letters.find(letter));
  }
  if (components.size() > 4) {
    report(diag::LongSwizzle, at(expression.token)) << name;
    return {};
  }
  whole.expr = ir::swizzle(std::move(whole.expr), components);
  return whole;
}

Value Analyzer::cast(const Expression &expression) {
  checkQualifiers(*expression.type, DeclarationSite::Cast);
  Type type = typeOf(*expression.type);
  if (source[expression.token] == "&") {
    report(diag::ReferenceInType, at(expression.token)) << phrase::ACast;
    return {};
  }
  if (expression.token) {
    report(diag::Pointer, at(expression.token)) << phrase::UseBitCast;
    return {};
  }
  if (type.isVoid())
    return this->expression(expression.operands[0]).failed() ? Value() : noValue();
  return convertTo(value(expression.operands[0]), type, true);
}

Value Analyzer::unevaluated(const Expression &expression) {
  Value result;
  unsigned sideEffects = context->sideEffects;
  bool outer = std::exchange(context->isUnevaluated, true);
  capture([&] { result = this->expression(expression); });
  context->isUnevaluated = outer;
  context->sideEffects = sideEffects;
  return result;
}

Value Analyzer::sizeOf(const Expression &expression) {
  Value operand;
  if (!expression.type)
    operand = unevaluated(expression.operands[0]);
  Type type = expression.type ? typeOf(*expression.type) : operand.shownType();
  if (type.isVoid() || isStream(operand.expr))
    report(diag::BadOperand, expression.range)
        << "'sizeof'" << phrase::AKnownSize << (type.isVoid() ? "void" : type.name() + "[]")
        << phrase::None;
  else if (!type.isError())
    return ir::integer(Scalar::ULong, type.size());
  return {};
}

} // namespace brcc
