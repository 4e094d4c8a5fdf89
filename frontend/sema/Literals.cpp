// Numbers, characters and strings.
#include "frontend/sema/Analyzer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace brcc {

using ir::Scalar;

namespace {

/// Decodes what stands between the quotes.
std::optional<std::string> unescaped(std::string_view literal) {
  std::string bytes;
  if (literal[0] != '"' && literal[0] != '\'')
    return {};
  const char *next = literal.data() + 1, *end = literal.data() + literal.size() - 1;
  while (next < end) {
    if (*next++ != '\\') {
      bytes += next[-1];
      continue;
    }
    if (size_t simple = std::string_view("abfnrtv\\'\"?").find(*next);
        simple != std::string_view::npos) {
      bytes += "\a\b\f\n\r\t\v\\'\"?"[simple];
      ++next;
      continue;
    }
    unsigned char byte = 0;
    auto [after, error] = *next == 'x' ? std::from_chars(next + 1, end, byte, 16)
                                       : std::from_chars(next, std::min(next + 3, end), byte, 8);
    if (error != std::errc())
      return {};
    bytes += static_cast<char>(byte);
    next = after;
  }
  return *end == literal[0] ? std::optional(bytes) : std::nullopt;
}

template <class Real> std::errc parseReal(std::string_view digits, bool hex, double &result) {
  Real value = 0;
  auto [after, error] = std::from_chars(digits.begin(), digits.end(), value,
                                        hex ? std::chars_format::hex : std::chars_format::general);
  result = value;
  // A number too small to hold is zero, as in C.
  if (error == std::errc::result_out_of_range && digits.find('-') != std::string_view::npos)
    error = {};
  return after == digits.end() ? error : std::errc::invalid_argument;
}

} // namespace

Value Analyzer::number(uint32_t token) {
  std::string spelled(text(token));
  std::erase(spelled, '\'');
  std::ranges::transform(spelled, spelled.begin(), [](unsigned char c) { return std::tolower(c); });
  std::string_view digits = spelled;
  int base = digits.starts_with("0x")   ? 16
             : digits.starts_with("0b") ? 2
             : digits[0] == '0'         ? 8
                                        : 10;
  digits.remove_prefix(base == 16 || base == 2 ? 2 : 0);
  auto reportBadNumber = [&](std::errc error, phrase type) {
    if (error == std::errc::result_out_of_range)
      report(diag::HugeNumber, at(token)) << text(token) << type;
    else
      report(diag::BadNumber, at(token)) << text(token);
    return Value();
  };

  if (base != 2 && (digits.find_first_of(base == 16 ? "p" : ".e") != std::string_view::npos ||
                    (base != 16 && digits.ends_with('f')))) {
    bool isFloat = digits.ends_with('f'), isDouble = digits.ends_with('l');
    digits.remove_suffix(isFloat || isDouble);
    double value = 0;
    std::errc error = isFloat ? parseReal<float>(digits, base == 16, value)
                              : parseReal<double>(digits, base == 16, value);
    if (error != std::errc())
      return reportBadNumber(error, isFloat ? phrase::AFloat : phrase::ADouble);
    if (isDouble && !context->isKernel)
      report(diag::LongDouble, at(token)) << text(token);
    return {ir::real(isFloat ? Scalar::Float : Scalar::Double, value), !isFloat && !isDouble};
  }

  uint64_t value = 0;
  auto [after, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  Token suffix{{after, digits.end()}};
  if (error != std::errc() || !suffix.isOneOf("", "u", "l", "ul", "lu", "ll", "ull", "llu"))
    return reportBadNumber(error, phrase::AnyIntegerType);
  bool isUnsigned = suffix.text.find('u') != std::string_view::npos;
  bool isLong = suffix.text.find('l') != std::string_view::npos;
  for (Scalar scalar : {Scalar::Int, Scalar::UInt, Scalar::Long})
    if (value <= ir::highestOf(scalar) && (!isLong || scalar == Scalar::Long) &&
        (ir::isSigned(scalar) ? !isUnsigned : isUnsigned || base != 10))
      return ir::integer(scalar, value);
  return ir::integer(Scalar::ULong, value);
}

Value Analyzer::character(uint32_t token) {
  std::optional<std::string> bytes = unescaped(text(token));
  // It is an int in C, and a char in C++, which all but kernels follow.
  if (bytes && bytes->size() == 1)
    return ir::integer(context->isKernel ? Scalar::Int : Scalar::Char,
                       static_cast<signed char>(bytes->front()));
  report(diag::BadCharacter, at(token)) << text(token) << phrase::Character;
  return {};
}

std::optional<std::string> Analyzer::stringValue(const Expression &expression) {
  std::string whole;
  for (uint32_t token = expression.range.first; token <= expression.range.last; ++token) {
    std::optional<std::string> bytes = unescaped(text(token));
    if (!bytes || bytes->find('\0') != std::string::npos) {
      report(diag::BadCharacter, at(token)) << text(token) << phrase::String;
      return {};
    }
    whole += *bytes;
  }
  return whole;
}

} // namespace brcc
