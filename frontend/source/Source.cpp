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

// A brace ends the parentheses left open inside it, so one slip does not unsettle the whole file.
void Source::matchBrackets() {
  closers.assign(tokens.size(), size());
  std::vector<uint32_t> open;
  size_t braces = 0;
  for (uint32_t i = 1; i < size(); ++i) {
    const Token &token = tokens[i];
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
    open.pop_back();
  }
}

uint32_t Source::skip(uint32_t index) const {
  return (index < size() && closers[index] < size() ? closers[index] : index) + 1;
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
