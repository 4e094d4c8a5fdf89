// Moving about in the tokens.
#include "frontend/source/Source.h"

#include <unordered_set>
#include <utility>

namespace brcc {

std::string Source::spelling(ir::Range range) const {
  std::string text;
  for (uint32_t i = range.first; i <= range.last; ++i) {
    const Token &token = (*this)[i];
    if (i > range.first && (token.fromMacro || token.begin != (*this)[i - 1].end))
      text += ' ';
    text += token.text;
  }
  return text;
}

ir::Range Source::callOf(uint32_t token) const {
  auto overlaps = [&](uint32_t left) {
    const Token &a = (*this)[left], &b = (*this)[left + 1];
    return a.fromMacro && b.fromMacro && a.file == b.file && b.begin < a.end;
  };
  ir::Range range{token, token};
  while (overlaps(range.first - 1))
    --range.first;
  while (overlaps(range.last))
    ++range.last;
  return range;
}

std::string Source::written(ir::Range range) const {
  const Token &first = (*this)[range.first], &last = (*this)[range.last];
  if (range.first > range.last || callOf(range.first).first != range.first ||
      callOf(range.last).last != range.last || first.file != last.file)
    return spelling(range);
  std::string_view text = files[first.file].text.substr(first.begin, last.end - first.begin);
  return text.find_first_of("\r\n") == std::string_view::npos ? std::string(text) : spelling(range);
}

const SystemName &Source::system(std::string_view name) const {
  static const SystemName unknown;
  auto found = systemNames.find(name);
  return found == systemNames.end() ? unknown : found->second;
}

// A brace ends the parentheses left open inside it, so one missing `)` does not mismatch every
// later bracket.
void Source::matchBrackets() {
  closers.assign(tokens.size(), size());
  openers.assign(tokens.size(), 0);
  std::vector<uint32_t> open;
  size_t braces = 0;
  for (uint32_t i = 1; i < tokens.size(); ++i) {
    const Token &token = tokens[i];
    if (token.kind == Token::Kind::End) {
      open.clear();
      braces = 0;
    }
    openers[i] = open.empty() ? 0 : open.back();
    if (token.isOneOf("(", "[", "{")) {
      open.push_back(i);
      braces += token == "{";
      continue;
    }
    if (token == "}" && braces > 0) {
      for (--braces; tokens[open.back()] != "{";)
        open.pop_back();
    } else if (open.empty() || !token.isOneOf(")", "]") ||
               tokens[open.back()] != (token == ")" ? "(" : "[")) {
      continue;
    }
    closers[open.back()] = i;
    openers[i] = open.back();
    open.pop_back();
  }
}

uint32_t Source::skip(uint32_t index) const {
  return (index < closers.size() && closers[index] != size() ? closers[index] : index) + 1;
}

uint32_t Source::skipBack(uint32_t index) const {
  uint32_t opener = openerAround(index - 1);
  return opener != 0 && closers[opener] == index - 1 ? opener : index - 1;
}

std::vector<ir::Range> Source::split(uint32_t first, uint32_t end) const {
  std::vector<ir::Range> items;
  if (first >= end)
    return items;
  for (uint32_t i = first; i < end; i = skip(i))
    if ((*this)[i] == ",")
      items.push_back({std::exchange(first, i + 1), i - 1});
  items.push_back({first, end - 1});
  return items;
}

std::string macroDirectives(const std::vector<MacroOption> &macros) {
  std::string text;
  for (const MacroOption &macro : macros) {
    size_t equals = macro.text.find('=');
    text += cat("#undef ", macro.text.substr(0, macro.text.find_first_of("=(")), '\n');
    if (!macro.undefines)
      text += cat("#define ", macro.text.substr(0, equals), ' ',
                  equals == std::string::npos ? "1" : macro.text.substr(equals + 1), '\n');
  }
  return text;
}

bool isKeyword(std::string_view word) {
  static const std::unordered_set<std::string_view> keywords = {
      "auto",    "break",  "case",     "char",   "const",    "continue", "default",
      "do",      "double", "else",     "enum",   "extern",   "float",    "for",
      "goto",    "if",     "inline",   "int",    "long",     "register", "restrict",
      "return",  "short",  "signed",   "sizeof", "static",   "struct",   "switch",
      "typedef", "union",  "unsigned", "void",   "volatile", "while"};
  return keywords.contains(word);
}

} // namespace brcc
