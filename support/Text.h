// Small string helpers for every stage.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace brcc {

template <class T> void appendTo(std::string &text, const T &part) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, char>)
    text += std::to_string(part);
  else
    text += part;
}

template <class... Parts> std::string cat(const Parts &...parts) {
  std::string text;
  (appendTo(text, parts), ...);
  return text;
}

std::string join(const std::vector<std::string> &parts, std::string_view separator = ", ");

/// Replaces each `$key` in one pass, so that a value is never searched for keys.
std::string fill(std::string_view pattern,
                 const std::vector<std::pair<std::string_view, std::string>> &values);

/// A C string literal that holds exactly these bytes.
std::string stringLiteral(std::string_view bytes);

/// Text that is safe inside a `//` comment, also within a raw string.
std::string commentText(std::string_view bytes);

/// Writes lines at the current depth of braces.
class Printer {
public:
  template <class... Parts> void line(const Parts &...parts) {
    if constexpr (sizeof...(parts) > 0)
      written.append(2 * depth, ' ');
    (appendTo(written, parts), ...);
    written += '\n';
  }
  template <class... Parts> void open(const Parts &...head) {
    line(head..., sizeof...(head) > 0 ? " {" : "{");
    ++depth;
  }
  template <class... Parts> void reopen(const Parts &...head) {
    --depth;
    open("} ", head...);
  }
  template <class... Parts> void close(const Parts &...tail) {
    --depth;
    line("}", tail...);
  }
  const std::string &text() const { return written; }

private:
  std::string written;
  size_t depth = 0;
};

} // namespace brcc
