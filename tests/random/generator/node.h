// Source text as a tree, which knows just enough about itself to be shrunk.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fuzz {

struct Node {
  /// $0 to $9 stand for children. In a list, this is the separator.
  std::string text;
  std::vector<Node> children;
  bool isList = false;
  /// A descendant of the same kind may take this node's place.
  std::string kind;
  /// Text that may take this node's place.
  std::optional<std::string> simplest;
  /// Nodes with the same link only go together, like a parameter and its argument.
  std::string link;

  Node() = default;
  Node(std::string text) : text(std::move(text)) {}
  Node(const char *text) : text(text) {}
  Node(int number) : text(std::to_string(number)) {}

  void add(Node child) { children.push_back(std::move(child)); }
};

Node form(std::string text, std::vector<Node> children);
/// Empty items leave no separator behind.
Node list(std::string separator, std::vector<Node> items = {});
Node removable(Node node, std::string link = {});
/// A removable statement or declaration, on lines of its own.
Node line(const std::string &text, std::vector<Node> children = {});

std::string flatten(const Node &node);
/// As flatten, indented by braces.
std::string render(const Node &node);

} // namespace fuzz
