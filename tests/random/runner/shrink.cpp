#include "runner/shrink.h"

#include <algorithm>
#include <set>

namespace fuzz {
namespace {

using Path = std::vector<size_t>;

Node &at(Node &root, const Path &path) {
  Node *node = &root;
  for (size_t step : path)
    node = &node->children[step];
  return *node;
}

void dropLinked(Node &node, const std::string &link) {
  if (node.link == link)
    node = "";
  for (Node &child : node.children)
    dropLinked(child, link);
}

/// The nearest descendants of a kind. A whole list of statements can stand for one.
void collect(const Node &node, const std::string &kind, std::vector<Node> &found) {
  for (const Node &child : node.children) {
    const bool isBlock = child.isList && child.text.empty() && kind == "statement";
    if (child.kind == kind || isBlock)
      found.push_back(child);
    else
      collect(child, kind, found);
  }
}

std::vector<Node> replacementsFor(const Node &node) {
  std::vector<Node> found;
  if (node.simplest)
    found.emplace_back(*node.simplest);
  if (!node.kind.empty())
    collect(node, node.kind, found);
  return found;
}

class Shrinker {
public:
  Shrinker(Node &root, const std::function<bool(const Node &)> &stillFails)
      : root(root), stillFails(stillFails) {}

  /// Visits later children first, so that uses go before the declarations that they need.
  bool sweep(Path path, bool intoExpressions) {
    const std::string kind = at(root, path).kind;
    if (!intoExpressions && !kind.empty() && kind != "statement")
      return false;
    bool progress = false;
    while (replace(path))
      progress = true;
    const size_t count = at(root, path).children.size();
    path.push_back(count);
    while (path.back()-- > 0)
      progress |= sweep(path, intoExpressions);
    return progress;
  }

private:
  bool replace(const Path &path) {
    const Node node = at(root, path);
    return std::ranges::any_of(replacementsFor(node), [&](const Node &replacement) {
      Node candidate = root;
      at(candidate, path) = replacement;
      if (!node.link.empty())
        dropLinked(candidate, node.link);
      const std::string text = flatten(candidate);
      if (text.size() >= flatten(root).size() || !tried.insert(text).second ||
          !stillFails(candidate))
        return false;
      root = std::move(candidate);
      return true;
    });
  }

  Node &root;
  const std::function<bool(const Node &)> &stillFails;
  std::set<std::string> tried;
};

} // namespace

void shrink(Node &root, const std::function<bool(const Node &)> &stillFails) {
  Shrinker shrinker(root, stillFails);
  // A try costs a build, so whole statements go first.
  shrinker.sweep({}, false);
  while (shrinker.sweep({}, true)) {
  }
}

} // namespace fuzz
