#include "frontend/syntax/Namespaces.h"

#include <deque>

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

void Namespaces::addAliasInBlock(std::string_view name, Id target, ir::Range reach) {
  std::optional<Id> hidden = aliasInBlock(name, reach.last);
  blockAliasesFrom[name].insert({{0, std::nullopt}, {reach.first, target}, {reach.last, hidden}});
}

void Namespaces::addDirective(Id space, Id target, uint32_t token) {
  spaces[space].directives.try_emplace(target, token);
}

// Directives come in the order of the text, so each lies within the reach of those that count
// there.
void Namespaces::addDirectiveInBlock(Id target, ir::Range reach) {
  auto countingAt = [&](uint32_t token) {
    return std::prev(blockDirectivesFrom.upper_bound(token))->second;
  };
  blockDirectivesFrom.emplace(reach.last, countingAt(reach.last));
  blockDirectivesFrom.emplace(reach.first, countingAt(reach.first)).first->second.insert(target);
}

std::vector<std::string> Namespaces::pathOf(Id space) const {
  std::vector<std::string> path;
  for (; (space = skipTransparent(space)) != global; space = spaces[space].parent)
    path.emplace(path.begin(), spaces[space].name);
  return path;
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
  auto include = [&](Id target, Id holder) {
    for (Id reached : reachedFrom(target, token))
      distances.try_emplace(reached,
                            spaces[start].depth - spaces[commonAncestor(holder, reached)].depth);
  };
  for (Id target : std::prev(blockDirectivesFrom.upper_bound(token))->second)
    include(target, start);
  for (Id space = start;; space = spaces[space].parent) {
    include(space, space);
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

std::optional<Id> Namespaces::aliasInBlock(std::string_view name, uint32_t token) const {
  auto found = blockAliasesFrom.find(name);
  return found == blockAliasesFrom.end() ? std::nullopt
                                         : std::prev(found->second.upper_bound(token))->second;
}

std::optional<Id> Namespaces::findUnqualified(std::string_view name, uint32_t token) const {
  if (std::optional<Id> target = aliasInBlock(name, token))
    return target;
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
