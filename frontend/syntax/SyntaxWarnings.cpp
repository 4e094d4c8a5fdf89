#include "frontend/syntax/SyntaxWarnings.h"

namespace brcc {
namespace {

using syntax::Expression;
using syntax::Statement;

void warnAboutChainedComparisons(const Source &source, const Expression &expression,
                                 Diagnostics &diagnostics) {
  auto orders = [&](const Expression &each) {
    return each.kind == Expression::Kind::Binary &&
           source[each.token].isOneOf("<", "<=", ">", ">=");
  };
  if (orders(expression) && orders(expression.operands[0]))
    (diagnostics.report(diag::ChainedComparison, expression.range)
     << source.spelling(expression.operands[0].range))
        .caret = expression.token;
  for (const Expression &operand : expression.operands)
    warnAboutChainedComparisons(source, operand, diagnostics);
}

} // namespace

void warnAboutSyntax(const Source &source, const Statement &statement, Diagnostics &diagnostics) {
  using Kind = Statement::Kind;
  const Expression &value = statement.value;
  bool tests = statement.kind == Kind::If || statement.kind == Kind::While ||
               statement.kind == Kind::For || statement.kind == Kind::Do;
  if (tests && value.kind == Expression::Kind::Assign && source[value.token] == "=")
    diagnostics.report(diag::AssignmentAsCondition, value.range).caret = value.token;
  // A loop may do all its work in its header, so it is suspect only if a block follows.
  if (uint32_t end = statement.range.last;
      tests && statement.kind != Kind::Do && statement.children.back().range.first == end &&
      source[end - 1] == ")" && source[end - 1].end == source[end].begin &&
      !source[end].fromMacro && (statement.kind == Kind::If || source[end + 1] == "{"))
    diagnostics.report(diag::EmptyBody, at(end)) << source[statement.range.first].text;
  warnAboutChainedComparisons(source, value, diagnostics);
  if (statement.declaration)
    for (const syntax::Declarator &declarator : statement.declaration->declarators)
      warnAboutChainedComparisons(source, declarator.initializer, diagnostics);
  for (const Statement &child : statement.children)
    warnAboutSyntax(source, child, diagnostics);
}

} // namespace brcc
