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
  case Kind::For: return emit(ir::statement(Ir::Scope, {}, scoped(statement)), statement.range);
  case Kind::Declaration: return declaration(*statement.declaration);
  case Kind::Simple:
    if (const Expression &word = statement.value;
        word.kind == Expression::Kind::Name && text(word.token) == "discard" && !lookup(word.token))
      return discardElement(word.range);
    return evaluateForEffect(statement.value);
  case Kind::If: {
    Expr test = condition(statement.value);
    Block body = scoped(statement.children[0]);
    Block other = statement.children.size() > 1 ? scoped(statement.children[1]) : Block();
    return emit(ir::branch(std::move(test), std::move(body), std::move(other)), statement.range);
  }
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

Expr Analyzer::condition(const Expression &expression) {
  Value test = value(expression);
  if (!test.failed() && !test.type().isNumeric())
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
  const ir::Function &function = context->function;
  if (word == "goto") {
    if (context->poisoned.insert(text(statement.range.first + 1)).second)
      report(diag::Goto, statement.range);
  } else if (word != "return") {
    bool breaks = word == "break";
    if (context->loops == 0 && (!breaks || context->switches == 0))
      report(diag::StrayJump, statement.range)
          << word << (breaks ? phrase::ALoopOrSwitch : phrase::ALoop);
    emit(ir::statement(breaks ? Ir::Break : Ir::Continue), statement.range);
  } else if (function.result.isVoid() || !statement.value.present()) {
    if (Value given = statement.value.present() ? expression(statement.value) : noValue();
        !given.failed() && !given.type().isVoid())
      report(diag::ReturnFromVoid, statement.value.range) << function.name;
    if (!function.result.isVoid() && !function.result.isError())
      report(diag::ReturnNeedsValue, statement.range) << function.name << function.result;
    emit(ir::statement(Ir::Return), statement.range);
  } else {
    emit(ir::statement(Ir::Return, ir::listOf(convertTo(value(statement.value), function.result))),
         statement.range);
  }
}

} // namespace brcc
