// A file's namespaces, and the order in which C++ searches them for a name.
#pragma once

#include "frontend/source/Source.h"

#include <map>
#include <set>

namespace brcc {

class Namespaces {
public:
  using Id = size_t;
  static constexpr Id global = 0, standard = 1;

  Namespaces() { open(global, "std", false, 0); }

  /// Makes or reopens a namespace. An unnamed one has the empty name.
  Id open(Id parent, std::string_view name, bool isInline, uint32_t token);
  void addAlias(Id space, std::string_view name, Id target);
  void addAliasInBlock(std::string_view name, Id target, ir::Range reach);
  /// `using namespace`, which counts from its token on.
  void addDirective(Id space, Id target, uint32_t token);
  /// The same in a function, where it counts for these tokens.
  void addDirectiveInBlock(Id target, ir::Range reach);
  /// From this token on, the text is in that namespace.
  void switchTo(Id space, uint32_t token) { spaceFrom[token] = space; }

  Id at(uint32_t token) const { return std::prev(spaceFrom.upper_bound(token))->second; }
  std::string_view nameOf(Id space) const { return spaces[space].name; }
  /// An unnamed or inline namespace is transparent. Gives this one, or the nearest around it, that
  /// is not.
  Id skipTransparent(Id space) const { return spaces[space].nonTransparent; }
  /// The names that lead to it from the global one, without the transparent ones.
  std::vector<std::string> pathOf(Id space) const;
  /// The namespace of this name in another, or with none the one that this token sees.
  std::optional<Id> find(std::optional<Id> within, std::string_view name, uint32_t token) const {
    return within ? findQualified(*within, name, token) : findUnqualified(name, token);
  }
  /// What a path such as `::a::b` names, if the program declares it. No token means `::`.
  std::optional<Id> resolve(const Source &source, ir::Range path) const;

  /// The namespaces that a name without `::` is sought in, each with its distance. Of two
  /// declarations, the nearer hides the other.
  std::map<Id, size_t> distancesFrom(uint32_t token) const;
  /// Those that a name after `space::` is sought in, in order.
  std::vector<Id> reachedFrom(Id space, uint32_t token) const;

private:
  struct Space {
    std::string_view name;
    Id parent = global, nonTransparent = global;
    size_t depth = 0;
    bool isInline = false;
    /// Namespaces and their aliases.
    std::map<std::string_view, Id> members;
    /// For each namespace that a directive names, the first such directive's token.
    std::map<Id, uint32_t> directives;
  };

  std::optional<Id> member(Id space, std::string_view name) const;
  std::optional<Id> aliasInBlock(std::string_view name, uint32_t token) const;
  std::optional<Id> findUnqualified(std::string_view name, uint32_t token) const;
  std::optional<Id> findQualified(Id space, std::string_view name, uint32_t token) const;
  Id commonAncestor(Id a, Id b) const;

  std::vector<Space> spaces{1};
  std::map<uint32_t, Id> spaceFrom{{0, global}};
  /// The targets of the directives in blocks that count from each token on.
  std::map<uint32_t, std::set<Id>> blockDirectivesFrom{{0, {}}};
  /// By name, what an alias in a block stands for from each token on.
  std::map<std::string_view, std::map<uint32_t, std::optional<Id>>> blockAliasesFrom;
};

} // namespace brcc
