#include "frontend/syntax/Namespaces.h"

#include <deque>
#include <set>

namespace brcc {

using Id = Namespaces::Id;

Id Namespaces::open(Id parent, std::string_view name, bool isInline, uint32_t token) {
  Id space = spaces[parent].members.try_emplace(name, spaces.size()).first->second;
  if (space < spaces.size())
    return space;
  bool isTransparent = isInline || name.empty();
  spaces.push_back({name, parent, isTransparent ? skipTransparent(parent) : space,
                    spaces[parent].depth + 1, isInline});
  if (isTransparent)
    addDirective(parent, space, token);
  // What an inline namespace holds can be reopened from around it.
  for (Id around = parent; spaces[around].isInline && !name.empty();) {
    around = spaces[around].parent;
    spaces[around].members.try_emplace(name, space);
  }
  return space;
}

void Namespaces::addAlias(Id space, std::string_view name, Id target) {
  spaces[space].members.try_emplace(name, target);
}

void Namespaces::addDirective(Id space, Id target, uint32_t token) {
  spaces[space].directives.try_emplace(target, token);
}

std::optional<Id> Namespaces::resolve(const Source &source, ir::Range path) const {
  uint32_t i = path.first;
  std::optional<Id> space =
      i > path.last || source[i] == "::" ? global : findUnqualified(source[i++].text, path.first);
  for (; space && i < path.last; i += 2)
    space = findQualified(*space, source[i + 1].text, path.first);
  return space;
}

// What a directive brings counts as declared in the nearest namespace that holds both the directive
// and its target.
std::map<Id, size_t> Namespaces::distancesFrom(uint32_t token) const {
  std::map<Id, size_t> distances;
  Id start = at(token);
  for (Id space = start;; space = spaces[space].parent) {
    for (Id reached : reachedFrom(space, token))
      distances.try_emplace(reached,
                            spaces[start].depth - spaces[commonAncestor(space, reached)].depth);
    if (space == global)
      return distances;
  }
}

std::vector<Id> Namespaces::reachedFrom(Id space, uint32_t token) const {
  std::vector<Id> reached;
  std::set<Id> seen;
  for (std::deque<Id> pending{space}; !pending.empty();) {
    Id next = pending.front();
    pending.pop_front();
    if (!seen.insert(next).second)
      continue;
    reached.push_back(next);
    // An inline namespace is searched before what directives bring.
    for (auto [target, from] : spaces[next].directives)
      if (from < token) {
        bool isPart = spaces[target].isInline && spaces[target].parent == next;
        pending.insert(isPart ? pending.begin() : pending.end(), target);
      }
  }
  return reached;
}

std::optional<Id> Namespaces::member(Id space, std::string_view name) const {
  auto found = spaces[space].members.find(name);
  return found == spaces[space].members.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Id> Namespaces::findUnqualified(std::string_view name, uint32_t token) const {
  std::optional<Id> nearest = member(at(token), name);
  if (nearest)
    return nearest;
  size_t least = SIZE_MAX;
  for (auto [space, distance] : distancesFrom(token))
    if (std::optional<Id> found = member(space, name); found && distance < least) {
      nearest = found;
      least = distance;
    }
  return nearest;
}

std::optional<Id> Namespaces::findQualified(Id space, std::string_view name, uint32_t token) const {
  for (Id reached : reachedFrom(space, token))
    if (std::optional<Id> found = member(reached, name))
      return found;
  return {};
}

Id Namespaces::commonAncestor(Id a, Id b) const {
  while (a != b) {
    Id &deeper = spaces[a].depth > spaces[b].depth ? a : b;
    deeper = spaces[deeper].parent;
  }
  return a;
}

} // namespace brcc
