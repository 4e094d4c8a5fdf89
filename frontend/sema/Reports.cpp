// assert, and printf with the check of its format.
#include "frontend/Limits.h"
#include "frontend/sema/Analyzer.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using Ir = ir::Stmt::Kind;

Value Analyzer::assertion(const Expression &expression) {
  Expr holds = condition(expression.operands[0]);
  if (holds.type.isError())
    return {};
  uint32_t site = module.add(ir::Site{ir::SiteKind::Assert, expression.range,
                                      source.spelling(expression.operands[0].range)});
  emit(ir::branch(ir::unary(Op::Not, std::move(holds)),
                  {ir::statement(Ir::Report, {ir::integer(Scalar::UInt, site)})}),
       expression.range);
  return noValue();
}

Value Analyzer::print(const Expression &expression) {
  const std::vector<Expression> &operands = expression.operands;
  if (operands.empty() || operands[0].kind != Expression::Kind::String) {
    report(diag::BadFormat, expression.range) << phrase::FormatNotLiteral;
    return {};
  }
  std::optional<std::string> format = stringValue(operands[0]);
  std::vector<Value> given =
      inOrder(operands.size() - 1, [&](size_t i) { return value(operands[i + 1]); });
  if (!format || std::ranges::any_of(given, &Value::failed))
    return {};
  if (given.size() > limits::printValues) {
    report(diag::Limit, expression.range) << phrase::PrintedValues << limits::printValues;
    return {};
  }
  ir::Site site{ir::SiteKind::Print, expression.range};
  ir::Stmt line = ir::statement(Ir::Print);
  auto reportBadFormat = [&](const std::string &why) {
    report(diag::BadFormat, operands[0].range) << why;
    return Value();
  };
  for (std::string_view rest = *format; !rest.empty();) {
    size_t plain = rest.starts_with("%%") ? 2 : std::min(rest.find('%'), rest.size());
    site.text += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (plain > 0)
      continue;
    auto past = [&](const char *letters, size_t from) {
      return std::min(rest.find_first_not_of(letters, from), rest.size());
    };
    size_t flags = past("-+ #0", 1), width = past("0123456789", flags);
    size_t precision = rest.substr(width).starts_with('.') ? past("0123456789", width + 1) : width;
    size_t length = past("hlzjt", precision);
    std::string_view whole = rest.substr(0, length + 1),
                     modifier = rest.substr(precision, length - precision);
    char letter = length < rest.size() ? rest[length] : '?';
    bool isReal = std::string_view("eEfFgGaA").find(letter) != std::string_view::npos;
    if ((!isReal && std::string_view("diuoxXc").find(letter) == std::string_view::npos) ||
        width - flags > 3 || precision - width > 4)
      return reportBadFormat(phraseText(phrase::UnknownConversion, whole));
    if (line.operands.size() == given.size())
      return reportBadFormat(phraseText(phrase::TooFewValues, whole));
    Value &next = given[line.operands.size()];
    bool isLong = !modifier.empty() && modifier[0] != 'h';
    if (!next.type().isScalar() || ir::isReal(next.type().scalar) != isReal ||
        (!isReal && isLong != (ir::sizeOf(next.type().scalar) == 8))) {
      report(diag::FormatType, next.expr.range) << whole
                                                << (isReal   ? phrase::OneReal
                                                    : isLong ? phrase::OneLong
                                                             : phrase::OneInt)
                                                << next.shownType();
      return {};
    }
    Expr printed = finalized(std::move(next));
    if (!isReal)
      printed = ir::convert(std::move(printed),
                            ir::integerOfSize(isLong             ? 8
                                              : modifier == "hh" ? 1
                                              : modifier == "h"  ? 2
                                                                 : 4,
                                              letter == 'd' || letter == 'i' || letter == 'c'));
    site.text += cat(rest.substr(0, precision), letter);
    site.values.push_back(printed.type.scalar);
    line.operands.push_back(std::move(printed));
    rest.remove_prefix(length + 1);
  }
  if (line.operands.size() != given.size())
    return reportBadFormat(phraseText(phrase::TooManyValues, line.operands.size() + 1));
  line.payload = ir::SiteNumber{module.add(std::move(site))};
  emit(std::move(line), expression.range);
  return noValue();
}

} // namespace brcc
