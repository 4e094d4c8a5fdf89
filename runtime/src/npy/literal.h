// The Python literals that a .npy header is made of.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace brook::detail::npy {

struct Literal {
  /// An Atom is a number, True, False or None.
  enum class Kind { Atom, String, Tuple, List, Dictionary };

  Kind kind;
  /// An atom as it is spelled, or a string's value in UTF-8.
  std::string value;
  /// In a dictionary, keys and values take turns.
  std::vector<Literal> items;
};

enum class Encoding { Latin1, Utf8 };

/// Throws unless the source is one literal.
Literal parseLiteral(std::string_view source, Encoding encoding);

/// Throws, with what is wrong in a header.
[[noreturn]] void damaged(const std::string &fault);

/// Text from a file, in quotes and fit for a message.
std::string excerpt(std::string_view value);

} // namespace brook::detail::npy
