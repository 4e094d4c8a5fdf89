// Statements and control flow.
#include "frontend/sema/Analyzer.h"
#include "ir/Walk.h"

#include <utility>

namespace brcc {

using ir::Block;
using ir::Expr;
using ir::Scalar;
using Ir = ir::Stmt::Kind;
using Kind = syntax::Statement::Kind;

void Analyzer::emit(ir::Stmt stmt, Range range) {
  stmt.range = range;
  context->sideEffects += stmt.kind != Ir::Declare;
  context->block->push_back(std::move(stmt));
}

Block Analyzer::capture(const std::function<void()> &lowering) {
  Block block;
  Block *outer = std::exchange(context->block, &block);
  lowering();
  context->block = outer;
  return block;
}

Block Analyzer::scoped(const syntax::Statement &statement) {
  Block *hoisted = std::exchange(context->hoisted, nullptr);
  openScope();
  Block block = capture([&] {
    if (statement.kind == Kind::For)
      return loop(statement);
    if (statement.kind == Kind::RangeFor)
      return rangeLoop(statement);
    if (statement.kind != Kind::Compound)
      return this->statement(statement);
    for (const syntax::Statement &child : statement.children)
      this->statement(child);
  });
  closeScope();
  context->hoisted = hoisted;
  return block;
}

void Analyzer::statement(const syntax::Statement &statement) {
  if (diagnostics.full())
    return;
  switch (statement.kind) {
  case Kind::Compound:
  case Kind::RangeFor:
  case Kind::For: return emit(ir::statement(Ir::Scope, {}, scoped(statement)), statement.range);
  case Kind::Declaration: return declaration(*statement.declaration);
  case Kind::Simple:
    if (const Expression &word = statement.value; word.kind == Expression::Kind::Name &&
                                                  text(word.token) == "discard" && !word.path &&
                                                  !lookup(word.token))
      return discardElement(word.range);
    return evaluateForEffect(statement.value);
  case Kind::If: return branch(statement);
  case Kind::While:
  case Kind::Do: return loop(statement);
  case Kind::Switch: return switchStatement(statement);
  case Kind::Label:
    if (source[statement.range.first].isOneOf("case", "default"))
      report(diag::BadCase, statement.range) << text(statement.range.first);
    else if (uint32_t name = statement.range.first;
             context->switches > 0 && !nearestSpelling(text(name), {"default"}).empty())
      report(diag::ExpectedInstead, at(name))
          << "default" << text(name) << replace(at(name), "default");
    else if (context->poisoned.insert(text(statement.range.first)).second)
      report(diag::Goto, statement.range);
    return;
  case Kind::Jump: return jump(statement);
  }
}

void Analyzer::evaluateForEffect(const Expression &expression) {
  using enum Expression::Kind;
  const Expression &inner = expression.ungrouped();
  if (inner.kind == Sequence) {
    for (const Expression &operand : inner.operands)
      evaluateForEffect(operand);
  } else if (inner.kind == Assign || inner.kind == Postfix ||
             (inner.kind == Prefix && source[inner.token].isOneOf("++", "--"))) {
    assignment(inner, false);
  } else if (inner.present()) {
    unsigned before = context->sideEffects;
    Value result = this->expression(inner);
    if (result.failed())
      emit(ir::statement(Ir::Evaluate, {Expr()}));
    else if (before == context->sideEffects && !result.type().isVoid() &&
             !source[inner.token].fromMacro)
      report(diag::NoEffect, inner.range)
          << (source[inner.token] == "=="           ? phrase::HintAssign
              : source[inner.range.last + 1] == "," ? phrase::HintComma
                                                    : phrase::None);
  }
}

Value Analyzer::truthOf(Value test) {
  bool isNegated = test.expr.op == ir::Op::Not;
  if (ir::Op op = isNegated ? test.expr.operands[0].op : test.expr.op;
      !context->isKernel && test.type().isVector() &&
      (op == ir::Op::Equal || op == ir::Op::NotEqual)) {
    Expr each = spill(std::move(test.expr)), whole = ir::component(each, 0);
    for (unsigned i = 1; i < each.type.width; ++i)
      whole = ir::binary((op == ir::Op::Equal) != isNegated ? ir::Op::And : ir::Op::Or,
                         std::move(whole), ir::component(each, i));
    return whole;
  }
  return conversionOf(test.type(), Scalar::Bool, true)
             ? convertTo(std::move(test), Scalar::Bool, true)
             : std::move(test);
}

Expr Analyzer::condition(const Expression &expression) {
  Value test = truthOf(value(expression));
  if (!test.failed() && (!test.type().isNumeric() || isScopedEnum(test.type())))
    report(diag::BadOperand, expression.range)
        << phrase::ACondition << phrase::ANumber << test.type() << phrase::None;
  if (!test.type().isNumeric())
    return {};
  if (test.type().isVector())
    report(diag::VectorCondition, expression.range);
  Expr truth = ir::convert(ir::component(finalized(std::move(test)), 0), Scalar::Bool);
  truth.range = expression.range;
  return truth;
}

void Analyzer::branch(const syntax::Statement &statement) {
  if (statement.isConstexpr) {
    std::optional<int64_t> holds = constantInteger(statement.value, phrase::ConstexprCondition);
    // What only the other branch uses is still used.
    for (uint32_t token = statement.range.first; token <= statement.range.last; ++token)
      if (auto local = context->names.find(text(token));
          local != context->names.end() && !local->second.empty())
        context->used.insert(local->second.back().variable);
    if (size_t taken = holds == 0; holds && taken < statement.children.size())
      emit(ir::statement(Ir::Scope, {}, scoped(statement.children[taken])), statement.range);
    return;
  }
  Expr test = condition(statement.value);
  Block body = scoped(statement.children[0]);
  Block other = statement.children.size() > 1 ? scoped(statement.children[1]) : Block();
  emit(ir::branch(std::move(test), std::move(body), std::move(other)), statement.range);
}

void Analyzer::rangeLoop(const syntax::Statement &statement) {
  Value items;
  if (const Expression &list = statement.value;
      list.kind == Expression::Kind::List && !list.operands.empty()) {
    ir::Type type = readType(prepare(list.operands[0]).shownType());
    type.extents.insert(type.extents.begin(), 0);
    items = firstValue(type, list);
  } else {
    items = expression(statement.value);
  }
  if (const Class *owner = classOf(items.type()); owner && owner->isStandardArray)
    items.expr = ir::field(std::move(items.expr), 0);
  if (!items.failed() && !items.type().isArray()) {
    bool isStream = items.expr.op == ir::Op::Variable && items.expr.variable->isIndexed();
    report(diag::BadOperand, statement.value.range)
        << "'for'" << phrase::AnArray << typeText(items.type()) + (isStream ? "[]" : "")
        << (isStream ? phrase::HintExtent : phrase::None);
    items = {};
  }
  ir::Variable &counter = module.add(ir::Variable{.name = "i", .type = Scalar::Int});
  uint32_t count = items.failed() ? 0 : items.type().extents[0];
  if (!items.failed()) {
    if (Expr &root = ir::rootOf(items.expr); !root.variable)
      root = spill(std::move(root));
    stabilize(items.expr, true);
    items.expr = ir::element(std::move(items.expr),
                             ir::clamp(ir::read(counter), ir::integer(Scalar::Index, count)));
    items.expr.range = statement.value.range;
  }
  emit(ir::declare(counter, ir::integer(Scalar::Int, 0)), statement.range);
  ++context->loops;
  Block body = capture([&] {
    const syntax::Specifiers &specifiers = statement.declaration->specifiers;
    checkQualifiers(specifiers, DeclarationSite::Local);
    declare(specifiers, isAuto(specifiers) ? ir::Type() : typeOf(specifiers),
            statement.declaration->declarators[0], fabricate(std::move(items)));
    std::ranges::move(scoped(statement.children[0]), std::back_inserter(*context->block));
  });
  --context->loops;
  Expr next = ir::binary(ir::Op::Add, ir::read(counter), ir::integer(Scalar::Int, 1));
  emit(ir::statement(Ir::Loop,
                     {ir::binary(ir::Op::Less, ir::read(counter), ir::integer(Scalar::Int, count))},
                     std::move(body), {ir::assign(ir::read(counter), std::move(next))}),
       at(statement.range.first));
}

void Analyzer::loop(const syntax::Statement &statement) {
  if (statement.kind == Kind::For)
    this->statement(statement.children[0]);
  Expr test = ir::integer(Scalar::Bool, 1);
  Block testing, step;
  auto lowerTest = [&] {
    testing = capture([&] {
      if (statement.value.present())
        test = condition(statement.value);
    });
    // A test that needs statements of its own becomes a `break`.
    if (!testing.empty() || statement.kind == Kind::Do)
      testing.push_back(
          ir::branch(ir::unary(ir::Op::Not, std::exchange(test, ir::integer(Scalar::Bool, 1))),
                     {ir::statement(Ir::Break)}));
  };
  if (statement.kind != Kind::Do)
    lowerTest();
  step = capture([&] { evaluateForEffect(statement.step); });
  ++context->loops;
  Block body = scoped(statement.children.back());
  --context->loops;
  if (statement.kind == Kind::Do) {
    lowerTest();
    step = std::move(testing);
  } else {
    body.insert(body.begin(), testing.begin(), testing.end());
  }
  emit(ir::statement(Ir::Loop, ir::listOf(std::move(test)), std::move(body), std::move(step)),
       at(statement.range.first));
}

void Analyzer::switchStatement(const syntax::Statement &statement) {
  Value chosen = value(statement.value);
  if (!chosen.failed() && (!chosen.type().isScalar() || !ir::isInteger(chosen.type().scalar))) {
    report(diag::BadOperand, statement.value.range)
        << "'switch'" << phrase::AnInteger << chosen.shownType() << phrase::None;
    chosen = {};
  }
  Scalar scalar = promoted(chosen.type().scalar);
  const syntax::Statement &body = statement.children[0];
  std::map<std::optional<int64_t>, Range> seen;
  Block declarations, cases, unreachable;
  Block *outer = context->block, *hoisted = std::exchange(context->hoisted, &declarations);
  context->block = &unreachable;
  ++context->switches;
  openScope();
  for (const syntax::Statement &child :
       body.kind == Kind::Compound ? std::span(body.children) : std::span(&body, 1)) {
    if (child.kind != Kind::Label || !source[child.range.first].isOneOf("case", "default")) {
      this->statement(child);
      continue;
    }
    std::optional<int64_t> label;
    if (child.value.present()) {
      if (label = constantInteger(child.value, phrase::CaseLabel); !label)
        continue;
      label = ir::integer(scalar, *label).integer;
    }
    if (auto [earlier, isNew] = seen.emplace(label, child.range); !isNew)
      (report(diag::DuplicateCase, child.range)
       << (label ? phraseText(phrase::TheCase, *label) : phraseText(phrase::ADefault)))
          .note(diag::EarlierHere, earlier->second);
    if (cases.empty() || !cases.back().body.empty())
      cases.push_back(ir::statement(Ir::Case));
    if (label)
      cases.back().operands.push_back(ir::integer(scalar, *label));
    else
      cases.back().payload = ir::DefaultCase{};
    context->block = &cases.back().body;
  }
  closeScope();
  --context->switches;
  context->block = outer;
  context->hoisted = hoisted;
  std::ranges::move(declarations, std::back_inserter(*outer));
  emit(ir::statement(Ir::Switch,
                     ir::listOf(chosen.failed() ? Expr() : asScalar(std::move(chosen), scalar)),
                     std::move(cases)),
       statement.range);
}

void Analyzer::jump(const syntax::Statement &statement) {
  std::string_view word = text(statement.range.first);
  if (word == "goto") {
    if (context->poisoned.insert(text(statement.range.first + 1)).second)
      report(diag::Goto, statement.range);
  } else if (word != "return") {
    bool breaks = word == "break";
    if (context->loops == 0 && (!breaks || context->switches == 0))
      report(diag::StrayJump, statement.range)
          << word << (breaks ? phrase::ALoopOrSwitch : phrase::ALoop);
    emit(ir::statement(breaks ? Ir::Break : Ir::Continue), statement.range);
  } else {
    returnValue(statement);
  }
}

void Analyzer::returnValue(const syntax::Statement &statement) {
  ir::Function &function = context->function;
  const Expression &given = statement.value;
  bool isConstructor = context->syntax->isConstructor && !function.result.isError();
  if (context->deducesResult && given.present() && given.kind != Expression::Kind::List) {
    ir::Type type = readType(prepare(given).type());
    if (function.result.isVoid())
      function.result = type.isArray() ? ir::Type() : type;
    else if (type != function.result && !type.isError() && !function.result.isError() &&
             !prepare(given).flexible)
      return void(report(diag::ResultsDiffer, given.range)
                  << function.name << type << function.result);
  }
  if (function.result.isVoid() || isConstructor || !given.present()) {
    if (Value value = given.present() ? expression(given) : noValue();
        !value.failed() && !value.type().isVoid())
      report(diag::ReturnFromVoid, given.range) << function.name;
    if (!function.result.isVoid() && !function.result.isError() && !isConstructor)
      report(diag::ReturnNeedsValue, statement.range) << function.name << function.result;
    std::vector<Expr> object;
    if (isConstructor)
      object.push_back(ir::read(*context->object->variable));
    return emit(ir::statement(Ir::Return, std::move(object)), statement.range);
  }
  if (context->returnsPlace && given.kind != Expression::Kind::List) {
    const Value &place = prepare(given);
    context->returnsConst |= place.isPlace() && !isWritable(place);
  }
  emit(ir::statement(Ir::Return, ir::listOf(valueFor(function.result, given))), statement.range);
}

} // namespace brcc
