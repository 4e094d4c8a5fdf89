#include "npy/literal.h"

#include "base/error.h"

#include <charconv>
#include <filesystem>

namespace brook::detail::npy {
namespace {

/// Each struct takes two levels.
constexpr unsigned deepestNesting = 200;

std::string utf8Of(char32_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
    code = U'\ufffd';
  return std::filesystem::path(std::u32string(1, code)).string();
}

class LiteralParser {
public:
  LiteralParser(std::string_view source, Encoding encoding) : rest_(source), encoding_(encoding) {}

  Literal whole() {
    Literal result = literal(0);
    skipSpace();
    if (!rest_.empty())
      expected("its end");
    return result;
  }

private:
  using Kind = Literal::Kind;

  [[noreturn]] void expected(const std::string &what) const {
    damaged(text("expected ", what, rest_.empty() ? " at its end" : " before " + excerpt(rest_)));
  }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skipSpace() { take(rest_.find_first_not_of(" \t\r\n")); }

  bool accept(char mark) {
    skipSpace();
    return rest_.starts_with(mark) && !take(1).empty();
  }

  Literal literal(unsigned depth) {
    if (accept('('))
      return sequence(Kind::Tuple, ')', depth + 1);
    if (accept('['))
      return sequence(Kind::List, ']', depth + 1);
    if (accept('{'))
      return sequence(Kind::Dictionary, '}', depth + 1);
    const std::string_view atom = take(rest_.find_first_not_of(
        "+-.0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"));
    if ((atom.empty() || atom == "u" || atom == "b") &&
        (rest_.starts_with('\'') || rest_.starts_with('"')))
      return {Kind::String, string(take(1)[0])};
    if (atom.empty())
      expected("a value");
    return {Kind::Atom, std::string(atom)};
  }

  Literal sequence(Kind kind, char closer, unsigned depth) {
    if (depth > deepestNesting)
      fail("its header has brackets more than ", deepestNesting, " deep");
    Literal result{kind};
    while (!accept(closer)) {
      result.items.push_back(literal(depth));
      if (kind == Kind::Dictionary) {
        if (!accept(':'))
          expected("':'");
        result.items.push_back(literal(depth));
      }
      if (accept(','))
        continue;
      if (!accept(closer))
        expected(text("',' or '", closer, "'"));
      // Without a comma, parentheses make no tuple.
      if (kind == Kind::Tuple && result.items.size() == 1)
        return std::move(result.items[0]);
      break;
    }
    return result;
  }

  std::string string(char quote) {
    std::string value;
    while (!rest_.starts_with(quote)) {
      if (rest_.empty() || rest_[0] == '\n')
        expected("a closing quote");
      const auto byte = static_cast<unsigned char>(take(1)[0]);
      if (byte == '\\')
        value += utf8Of(escape());
      else if (byte >= 0x80 && encoding_ == Encoding::Latin1)
        value += utf8Of(byte);
      else
        value += static_cast<char>(byte);
    }
    take(1);
    return value;
  }

  /// One of those that Python's repr() writes.
  char32_t escape() {
    constexpr std::string_view letters = "\\'\"nrtxuU", meanings = "\\'\"\n\r\t";
    const size_t which = rest_.empty() ? letters.npos : letters.find(rest_[0]);
    if (which == letters.npos)
      expected("an escape");
    take(1);
    if (which < meanings.size())
      return meanings[which];
    const size_t count = size_t{2} << (which - meanings.size());
    const std::string_view digits = rest_.substr(0, count);
    unsigned code = 0;
    const char *end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
    if (static_cast<size_t>(end - digits.data()) != count)
      expected(text(count, " hexadecimal digits"));
    take(count);
    return code;
  }

  std::string_view rest_;
  Encoding encoding_;
};

} // namespace

Literal parseLiteral(std::string_view source, Encoding encoding) {
  return LiteralParser(source, encoding).whole();
}

void damaged(const std::string &fault) { fail("its header is damaged: ", fault); }

std::string excerpt(std::string_view value) {
  constexpr size_t longest = 40;
  const auto isContinuation = [](char byte) { return (byte & 0xc0) == 0x80; };
  size_t size = std::min(value.size(), longest);
  while (size > 0 && size < value.size() && isContinuation(value[size]))
    --size;
  std::string shown(value.substr(0, size));
  for (char &byte : shown)
    if (static_cast<unsigned char>(byte) < ' ' || byte == 0x7f)
      byte = '?';
  return text('\'', shown, size < value.size() ? "...'" : "'");
}

} // namespace brook::detail::npy
