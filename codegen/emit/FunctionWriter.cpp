#include "codegen/emit/FunctionWriter.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <charconv>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Stmt;
using Kind = Stmt::Kind;

Code unaryCode(const char *symbol, const Code &operand) {
  bool doublesSign = *symbol == '-' && operand.text[0] == '-';
  return {symbol + operand.within(doublesSign ? Code::Primary : Code::Unary), Code::Unary};
}

Code binaryCode(Op op, const Code &left, const Code &right) {
  namespace trait = ir::trait;
  Code::Level level = ir::has(op, trait::Logical)                   ? Code::Logical
                      : ir::has(op, trait::Compares)                ? Code::Comparison
                      : ir::has(op, trait::Bitwise | trait::Shifts) ? Code::Bitwise
                      : op == Op::Add || op == Op::Subtract         ? Code::Sum
                                                                    : Code::Product;
  // Few readers know the order among the weaker operators, so those always get brackets.
  auto tighter = level == Code::Bitwise   ? Code::Unary
                 : level == Code::Logical ? Code::Comparison
                                          : static_cast<Code::Level>(level + 1);
  return {cat(left.within(level >= Code::Sum ? level : tighter), ' ', ir::spellingOf(op), ' ',
              right.within(tighter)),
          level};
}

Code conditionalCode(const Code &condition, const Code &whenTrue, const Code &whenFalse) {
  return {cat(condition.within(Code::Comparison), " ? ", whenTrue.within(Code::Comparison), " : ",
              whenFalse.text),
          Code::Conditional};
}

Code literalCode(const Expr &literal) {
  Scalar scalar = literal.type.scalar;
  std::string text;
  if (ir::isReal(scalar)) {
    char digits[32] = {};
    if (scalar == Scalar::Float)
      std::to_chars(digits, digits + 31, static_cast<float>(literal.real));
    else
      std::to_chars(digits, digits + 31, literal.real);
    text = cat(digits,
               std::string_view(digits).find_first_of(".e") == std::string_view::npos ? ".0" : "",
               scalar == Scalar::Float ? "f" : "");
  } else {
    const char *suffix = scalar == Scalar::UInt    ? "u"
                         : scalar == Scalar::Long  ? "L"
                         : scalar == Scalar::ULong ? "UL"
                                                   : "";
    // C has no literal for the lowest value.
    if (scalar >= Scalar::Int && literal.integer < 0 && literal.integer == ir::lowestOf(scalar))
      return cat('(', literal.integer + 1, suffix, " - 1)");
    text = cat(ir::isSigned(scalar) ? cat(literal.integer)
                                    : cat(static_cast<uint64_t>(literal.integer)),
               suffix);
  }
  return {text, text[0] == '-' ? Code::Unary : Code::Primary};
}

std::string extentsOf(const ir::Type &type) {
  std::string text;
  for (uint32_t extent : type.extents)
    text += cat('[', extent, ']');
  return text;
}

const std::string &FunctionWriter::nameOf(const ir::Variable &variable) {
  return variable.role == ir::Role::Table ? globals.of(variable) : locals.at(&variable);
}

std::vector<std::string> FunctionWriter::texts(const std::vector<Expr> &operands) {
  std::vector<std::string> result;
  result.reserve(operands.size());
  for (const Expr &operand : operands)
    result.push_back(code(operand).text);
  return result;
}

std::string FunctionWriter::initializer(const Expr &value) {
  if (value.type.isNumeric() || (value.op != Op::Construct && value.op != Op::Zero))
    return code(value).text;
  if (value.op == Op::Zero)
    return zeroInitializer(value.type);
  std::vector<std::string> members;
  members.reserve(value.operands.size());
  for (const Expr &member : value.operands)
    members.push_back(initializer(member));
  return cat('{', join(members), '}');
}

void FunctionWriter::block(const ir::Block &statements) {
  size_t mark = scope.mark();
  for (const Stmt &stmt : statements)
    statement(stmt);
  scope.release(mark);
}

std::string FunctionWriter::declaration(const ir::Variable &variable, const Expr &value) {
  std::string first = initializer(value);
  return cat(typeName(variable.type.base()), ' ', declare(variable), extentsOf(variable.type),
             " = ", first);
}

std::string FunctionWriter::setting(const Stmt &stmt) {
  return stmt.kind == Kind::Assign ? assignment(stmt.operands[0], stmt.operands[1])
                                   : declaration(*stmt.variable, stmt.operands[0]);
}

void FunctionWriter::statement(const Stmt &stmt) {
  beforeStatement(stmt.range);
  switch (stmt.kind) {
  case Kind::Declare:
  case Kind::Assign: return out.line(setting(stmt), ';');
  case Kind::Evaluate: return out.line(code(stmt.operands[0]).text, ';');
  case Kind::If: return branch(stmt);
  case Kind::Loop: return loop(stmt, nullptr);
  case Kind::Switch: return switchStatement(stmt);
  case Kind::Case: return;
  case Kind::Break: return out.line("break;");
  case Kind::Continue:
    return out.line(continueLabels.back().empty() ? "continue" : "goto " + continueLabels.back(),
                    ';');
  case Kind::Return:
    return out.line("return", stmt.operands.empty() ? "" : ' ' + code(stmt.operands[0]).text, ';');
  case Kind::Scope:
    if (stmt.label() == 0 && !stmt.body.empty() && stmt.body.back().kind == Kind::Loop &&
        (stmt.body.size() == 1 || (stmt.body.size() == 2 && stmt.body[0].setsValue())))
      return loop(stmt.body.back(), stmt.body.size() == 2 ? stmt.body.data() : nullptr);
    out.open();
    block(stmt.body);
    return out.close(stmt.label() != 0 ? cat(" end_", stmt.label(), ":;") : "");
  case Kind::Leave: return out.line("goto end_", stmt.label(), ';');
  case Kind::Barrier:
  case Kind::Atomic:
  case Kind::Print:
  case Kind::Report:
  case Kind::Store:
  case Kind::LoadRun:
  case Kind::StoreRun:
  case Kind::StoreLanes:
  case Kind::Prefetch:
  case Kind::FlushStores:
  case Kind::OpenLog: return action(stmt);
  }
}

void FunctionWriter::branch(const Stmt &stmt) {
  out.open("if (", code(stmt.operands[0]).text, ')');
  const Stmt *arm = &stmt;
  for (block(arm->body); arm->other.size() == 1 && arm->other[0].kind == Kind::If;
       block(arm->body)) {
    arm = arm->other.data();
    beforeStatement(arm->range);
    out.reopen("else if (", code(arm->operands[0]).text, ')');
  }
  if (!arm->other.empty()) {
    out.reopen("else");
    block(arm->other);
  }
  out.close();
}

void FunctionWriter::loop(const Stmt &stmt, const Stmt *first) {
  size_t mark = scope.mark();
  std::string start = first ? setting(*first) : "";
  const Expr &test = stmt.operands[0];
  bool forever = test.op == Op::Literal && test.integer != 0;
  const ir::Block &step = stmt.other;
  bool testsLast = !first && forever && step.size() == 1 && step[0].kind == Kind::If &&
                   step[0].other.empty() && step[0].body.size() == 1 &&
                   step[0].body[0].kind == Kind::Break;
  bool stepFits =
      std::ranges::all_of(step, [](const Stmt &each) { return each.kind == Kind::Assign; });
  bool needsLabel = !testsLast && !stepFits && ir::jumpsOut(stmt.body, Kind::Continue);
  continueLabels.push_back(needsLabel ? cat("next_", ++labels) : "");
  std::vector<std::string> steps;
  for (size_t i = 0; stepFits && i < step.size(); ++i)
    steps.push_back(setting(step[i]));
  beforeLoop(stmt);
  if (testsLast)
    out.open("do");
  else if (start.empty() && steps.empty())
    out.open("while (", code(test).text, ')');
  else
    out.open("for (", start, "; ", forever ? "" : code(test).text, "; ", join(steps), ')');

  if (testsLast || stepFits) {
    block(stmt.body);
  } else {
    out.open();
    block(stmt.body);
    out.close(needsLabel ? cat(' ', continueLabels.back(), ":;") : "");
    block(step);
  }
  out.close(testsLast ? cat(" while (", code(ir::unary(Op::Not, step[0].operands[0])).text, ");")
                      : "");
  continueLabels.pop_back();
  scope.release(mark);
}

void FunctionWriter::switchStatement(const Stmt &stmt) {
  out.open("switch (", code(stmt.operands[0]).text, ')');
  for (const Stmt &each : stmt.body) {
    std::vector<std::string> heads;
    heads.reserve(each.operands.size() + 1);
    for (const Expr &label : each.operands)
      heads.push_back(cat("case ", code(label).text, ':'));
    if (each.carries<ir::DefaultCase>())
      heads.emplace_back("default:");
    out.open(join(heads, " "));
    block(each.body);
    out.close();
  }
  out.close();
}

} // namespace brcc
