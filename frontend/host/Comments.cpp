#include "frontend/host/Comments.h"

#include <algorithm>

namespace brcc {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::string_view blanks = " \t", byteOrderMark = "\xef\xbb\xbf";

std::string_view withoutLeading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

std::string_view withoutTrailing(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

/// Takes the last line off the text, with the line end before it.
std::string_view takeLine(std::string_view &text) {
  const size_t start = text.find_last_of("\r\n") + 1;
  const std::string_view line = text.substr(start);
  text = text.substr(0, start);
  text.remove_suffix(text.ends_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return withoutTrailing(line, blanks);
}

// These two give the lines from the last to the first.

Lines lineComments(std::string_view before) {
  Lines lines;
  while (!before.empty()) {
    const std::string_view line = withoutLeading(takeLine(before), blanks);
    if (!line.starts_with("//"))
      break;
    lines.push_back(withoutLeading(line, "/!"));
  }
  return lines;
}

Lines blockComment(std::string_view before) {
  const size_t open = before.rfind("/*", before.size() - 3);
  if (open == std::string_view::npos)
    return {};
  std::string_view outside = before.substr(0, open), inside = before.substr(open + 2);
  if (!takeLine(outside).empty())
    return {};
  inside = withoutLeading(withoutTrailing(inside.substr(0, inside.size() - 1), "*"), "*!");
  Lines lines;
  while (!inside.empty()) {
    const std::string_view line = takeLine(inside), text = withoutLeading(line, blanks);
    lines.push_back(text.starts_with('*') ? withoutLeading(text, "*") : line);
  }
  return lines;
}

std::string dedented(Lines lines) {
  std::ranges::reverse(lines);
  size_t indent = std::string_view::npos;
  for (std::string_view line : lines)
    indent = std::min(indent, line.find_first_not_of(blanks));
  std::string text;
  for (std::string_view line : lines)
    text += cat(line.substr(std::min(indent, line.size())), '\n');
  return std::string(withoutLeading(withoutTrailing(text, "\n"), "\n"));
}

} // namespace

std::string commentAbove(const Source &source, uint32_t token) {
  const Token &first = source[token], &previous = source[token - 1];
  // The previous token's last byte stays, so that a comment after it does not start a line.
  const bool follows = token > 1 && previous.file == first.file && previous.end <= first.begin;
  const uint32_t start = follows ? std::max(previous.end, 1U) - 1 : 0;
  std::string_view before = source.files[first.file].text.substr(start, first.begin - start);
  before.remove_prefix(before.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
  if (!takeLine(before).empty())
    return "";
  before = withoutTrailing(before, blanks);
  Lines lines = lineComments(before);
  return dedented(lines.empty() && before.ends_with("*/") ? blockComment(before) : lines);
}

} // namespace brcc
