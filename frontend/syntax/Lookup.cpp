// C++'s rules for finding a name among a file's namespaces.
#include "frontend/syntax/Outline.h"

#include <algorithm>
#include <span>

namespace brcc {
namespace {

using Kind = DeclaredName::Kind;
constexpr size_t unseen = SIZE_MAX;

std::span<const DeclaredName> listed(const Outline::Table &table, std::string_view name) {
  auto found = table.find(name);
  return found == table.end() ? std::span<const DeclaredName>() : found->second;
}

/// How far declarations are from a use. A nearer one hides a farther one.
class Viewpoint {
public:
  Viewpoint(const Namespaces &namespaces, uint32_t token, uint32_t horizon)
      : distances(namespaces.distancesFrom(token)), token(token), horizon(horizon) {}

  size_t operator()(const DeclaredName &name) const {
    if (name.visibleUntil != 0)
      return name.usingDeclaration <= token && token <= name.visibleUntil ? 0 : unseen;
    bool isVisible = name.visibleFrom() <= horizon && distances.contains(name.space);
    return isVisible ? 1 + distances.at(name.space) : unseen;
  }

  size_t nearest(std::span<const DeclaredName> names, bool tags) const {
    size_t least = unseen;
    for (const DeclaredName &each : names)
      if (each.isTag == tags)
        least = std::min(least, (*this)(each));
    return least;
  }

private:
  std::map<Namespaces::Id, size_t> distances;
  uint32_t token, horizon;
};

Outline::Found membersOf(const Namespaces &namespaces, Namespaces::Id space,
                         std::span<const DeclaredName> names, uint32_t token) {
  Outline::Found found;
  for (Namespaces::Id reached : namespaces.reachedFrom(space, token)) {
    // What a directive brings counts only if the namespace has nothing of its own so far.
    if (namespaces.skipTransparent(reached) != space &&
        std::ranges::any_of(found, [&](auto *each) { return each->visibleFrom() < token; }))
      break;
    for (const DeclaredName &each : names)
      if (each.space == reached && each.visibleUntil == 0)
        found.push_back(&each);
  }
  return found;
}

} // namespace

const DeclaredName *Outline::find(std::string_view name, uint32_t token, bool isTag) const {
  std::span<const DeclaredName> all = listed(candidates, name);
  auto choose = [&](auto isEligible) {
    const DeclaredName *chosen = nullptr;
    // A definition takes the place of an `extern` declaration.
    for (const DeclaredName &each : all)
      if (each.isTag == isTag && isEligible(each) && (!chosen || chosen->kind == Kind::Variable))
        chosen = &each;
    return chosen;
  };
  const DeclaredName *any = choose([](const DeclaredName &) { return true; });
  if (!any || std::ranges::count(all, any->space, &DeclaredName::space) == std::ssize(all))
    return any;
  Viewpoint distanceOf(namespaces, token, token);
  size_t least = distanceOf.nearest(all, isTag);
  if (!isTag && distanceOf.nearest(all, true) < least)
    return nullptr;
  if (!choose([&](const DeclaredName &each) { return each.token != any->token; }))
    return any;
  if (least == unseen)
    return choose([&](const DeclaredName &each) {
      return namespaces.skipTransparent(each.space) == Namespaces::global && each.visibleUntil == 0;
    });
  const DeclaredName *nearest =
      choose([&](const DeclaredName &each) { return distanceOf(each) == least; });
  // Two typedefs may well name one type.
  bool isAmbiguous = choose([&](const DeclaredName &each) {
    return distanceOf(each) == least && each.space != nearest->space &&
           source.spelling(each.range) != source.spelling(nearest->range);
  });
  return isAmbiguous ? nullptr : nearest;
}

const DeclaredName *Outline::findIn(Namespaces::Id space, std::string_view name,
                                    uint32_t token) const {
  Found found = membersOf(namespaces, space, listed(candidates, name), token);
  auto order = [&](const DeclaredName *each) {
    return std::tuple(each->visibleFrom() > token, each->isTag, each->kind == Kind::Variable);
  };
  return found.empty() ? nullptr : std::ranges::min(found, {}, order);
}

Outline::Found Outline::findFunctions(std::string_view name, uint32_t token,
                                      uint32_t horizon) const {
  std::span<const DeclaredName> all = listed(functions, name);
  if (all.empty())
    return {};
  Viewpoint distanceOf(namespaces, token, horizon);
  size_t least = distanceOf.nearest(all, false);
  std::span<const DeclaredName> others = listed(candidates, name);
  if (least == unseen || distanceOf.nearest(others, false) < least ||
      distanceOf.nearest(others, true) < least ||
      distanceOf.nearest(listed(fromStandard, name), false) < least)
    return {};
  Found found;
  for (const DeclaredName &each : all)
    if (distanceOf(each) == least)
      found.push_back(&each);
  return found;
}

Outline::Found Outline::findFunctionsIn(Namespaces::Id space, std::string_view name,
                                        uint32_t token) const {
  return membersOf(namespaces, space, listed(functions, name), token);
}

bool Outline::usesStandard(std::string_view name, uint32_t token) const {
  return namespaces.distancesFrom(token).contains(Namespaces::standard) ||
         Viewpoint(namespaces, token, token).nearest(listed(fromStandard, name), false) != unseen;
}

} // namespace brcc
