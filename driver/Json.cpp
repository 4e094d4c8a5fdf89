#include "driver/Json.h"

#include <llvm/ADT/StringExtras.h>

namespace brcc {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

unsigned unitsStartedBy(unsigned char byte) { return byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80; }

} // namespace

json::Value jsonText(std::string_view bytes) {
  return json::isUTF8(bytes) ? std::string(bytes) : json::fixUTF8(bytes);
}

std::string uriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (char c : path)
    uri += llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : '%' + llvm::toHex(llvm::StringRef(&c, 1));
  return uri;
}

std::string pathOf(std::string_view uri) {
  if (uri.starts_with("file://"))
    uri.remove_prefix(std::min(uri.find('/', 7), uri.size()));
  else if (uri.starts_with("file:"))
    uri.remove_prefix(5);
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = uri[i];
    if (byte == '%' && i + 2 < uri.size() &&
        llvm::tryGetHexFromNibbles(uri[i + 1], uri[i + 2], byte))
      i += 2;
    path += static_cast<char>(byte);
  }
  return path;
}

uint32_t unitsBefore(const Span &span, Span::Point point, bool countsMark) {
  std::string_view before =
      span.fileText.substr(point.offset - (point.column - 1), point.column - 1);
  if (!countsMark && point.line == 1 && before.starts_with(byteOrderMark))
    before.remove_prefix(byteOrderMark.size());
  uint32_t units = 0;
  for (char byte : before)
    units += unitsStartedBy(byte);
  return units;
}

size_t offsetAt(std::string_view text, int64_t line, int64_t units) {
  size_t offset = 0;
  auto endOfLine = [&] { return std::min(text.find_first_of("\r\n", offset), text.size()); };
  for (; line > 0 && offset < text.size(); --line) {
    offset = endOfLine();
    offset += text.substr(offset).starts_with("\r\n") ? 2 : offset < text.size();
  }
  for (size_t end = endOfLine(); offset < end && (units -= unitsStartedBy(text[offset])) >= 0;)
    ++offset;
  return offset;
}

} // namespace brcc
