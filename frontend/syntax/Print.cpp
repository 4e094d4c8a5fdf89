#include "frontend/syntax/Syntax.h"

namespace brcc::syntax {
namespace {

std::string textOf(const Source &source, const Expression &expression) {
  using enum Expression::Kind;
  if (expression.kind == Group)
    return textOf(source, expression.operands[0]);
  if (expression.operands.empty() && expression.kind != Call)
    return expression.present() ? source.spelling(expression.range) : "";
  std::string text = expression.type ? cat("(cast ", source.spelling(expression.type->range))
                                     : cat('(',
                                           expression.kind == Postfix  ? "post"
                                           : expression.kind == Member ? "."
                                                                       : "",
                                           source[expression.token].text);
  for (const Expression &operand : expression.operands)
    text += cat(' ', textOf(source, operand));
  return text + ')';
}

void printDeclaration(Printer &out, const Source &source, const char *what,
                      const Declaration &declaration) {
  for (const Declarator &declarator : declaration.declarators)
    out.line(what, ' ', source.spelling(declarator.range), ": ",
             source.spelling(declaration.specifiers.range),
             declarator.initializer.present() ? " = " : "", textOf(source, declarator.initializer));
}

void printStatement(Printer &out, const Source &source, const Statement &statement) {
  using enum Statement::Kind;
  if (statement.kind == Statement::Kind::Declaration)
    return printDeclaration(out, source, "declare", *statement.declaration);
  std::vector<std::string> head;
  if (statement.kind != Simple)
    head.emplace_back(statement.kind == Compound ? "block" : source[statement.range.first].text);
  for (const Expression *part : {&statement.value, &statement.step})
    if (part->present())
      head.push_back(textOf(source, *part));
  if (statement.children.empty())
    return out.line(head.empty() ? "empty" : join(head, " "));
  out.open(join(head, " "));
  for (const Statement &child : statement.children)
    printStatement(out, source, child);
  out.close();
}

} // namespace

std::string print(const Source &source, const Function &function) {
  Printer out;
  out.open(source.spelling(function.specifiers.range), ' ', source[function.name].text);
  for (const Declaration &parameter : function.parameters)
    printDeclaration(out, source, "parameter", parameter);
  if (function.body)
    printStatement(out, source, *function.body);
  out.close();
  return out.text();
}

} // namespace brcc::syntax
