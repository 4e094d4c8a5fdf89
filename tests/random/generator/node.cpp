#include "generator/node.h"

#include <sstream>

namespace fuzz {

Node form(std::string text, std::vector<Node> children) {
  Node node(std::move(text));
  node.children = std::move(children);
  return node;
}

Node list(std::string separator, std::vector<Node> items) {
  Node node = form(std::move(separator), std::move(items));
  node.isList = true;
  return node;
}

Node removable(Node node, std::string link) {
  node.simplest = "";
  node.link = std::move(link);
  return node;
}

Node line(const std::string &text, std::vector<Node> children) {
  Node node = removable(form(text + "\n", std::move(children)));
  node.kind = "statement";
  return node;
}

std::string flatten(const Node &node) {
  std::string result;
  if (node.isList) {
    for (const Node &child : node.children)
      if (const std::string item = flatten(child); !item.empty())
        result.append(result.empty() ? "" : node.text).append(item);
    return result;
  }
  for (size_t i = 0; i < node.text.size(); i++)
    if (node.text[i] == '$')
      result += flatten(node.children.at(node.text[++i] - '0'));
    else
      result += node.text[i];
  return result;
}

std::string render(const Node &node) {
  std::istringstream lines(flatten(node));
  std::string result;
  size_t depth = 0;
  for (std::string text; std::getline(lines, text);) {
    depth -= text.starts_with('}');
    result.append(2 * depth, ' ').append(text).append("\n");
    depth += text.ends_with('{');
  }
  return result;
}

} // namespace fuzz
