#include "support/Text.h"

#include <algorithm>

namespace brcc {
namespace {

void appendOctal(std::string &text, unsigned char byte, bool beforeDigit) {
  text += '\\';
  for (int shift : {6, 3, 0})
    if (shift == 0 || byte >> shift != 0 || beforeDigit)
      text += static_cast<char>('0' + (byte >> shift & 7));
}

} // namespace

std::string join(const std::vector<std::string> &parts, std::string_view separator) {
  std::string text;
  for (const std::string &part : parts) {
    if (&part != parts.data())
      text += separator;
    text += part;
  }
  return text;
}

std::string fill(std::string_view pattern,
                 const std::vector<std::pair<std::string_view, std::string>> &values) {
  std::string text;
  for (size_t at = pattern.find('$'); at != std::string_view::npos; at = pattern.find('$')) {
    text += pattern.substr(0, at);
    pattern.remove_prefix(at + 1);
    auto value = std::ranges::find_if(
        values, [&](const auto &entry) { return pattern.starts_with(entry.first); });
    if (value == values.end()) {
      text += '$';
      continue;
    }
    text += value->second;
    pattern.remove_prefix(value->first.size());
  }
  return text += pattern;
}

std::string stringLiteral(std::string_view bytes) {
  std::string text = "\"";
  for (size_t i = 0; i < bytes.size(); ++i) {
    unsigned char byte = bytes[i];
    if (byte == '\n')
      text += "\\n";
    else if (byte == '"' || byte == '\\' || (byte == '?' && text.back() == '?')) // no trigraphs
      text += {'\\', static_cast<char>(byte)};
    else if (byte < ' ' || byte > '~')
      appendOctal(text, byte, i + 1 < bytes.size() && bytes[i + 1] >= '0' && bytes[i + 1] <= '9');
    else
      text += static_cast<char>(byte);
  }
  return text + '"';
}

std::string commentText(std::string_view bytes) {
  std::string text(bytes);
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~' || c == '\\' || c == '?' || c == '"'; },
      '_');
  return text;
}

} // namespace brcc
