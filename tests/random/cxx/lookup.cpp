// Models C++'s lookup only to leave out the uses that are ambiguous or find nothing. The host
// compiler says what the others find.
#include "cxx/lookup.h"

#include <set>

namespace fuzz::cxx {
namespace {

class Namespaces {
public:
  Namespaces(Dice &dice, const std::string &prefix, std::vector<std::string> &probes)
      : dice(dice), prefix(prefix), name(prefix + "tag"), isFunction(dice.percent(60)),
        probes(probes) {}

  Node open(int parent, int depth) {
    const int index = static_cast<int>(spaces.size());
    const std::string own = prefix + "n" + std::to_string(index);
    spaces.push_back({parent, parent < 0 ? own : spaces[parent].path + "::" + own});
    Node items = list("");
    for (int count = dice.between(4, 7); count > 0; count--)
      items.add(item(index, depth));
    return line("namespace $0 {\nstruct Key {\nint k = 1;\n};\n$1}", {own, items});
  }

private:
  /// Declarations, each known by the namespace that first made it.
  using Found = std::set<int>;
  struct Space {
    int parent;
    std::string path;
    Found declared;
    std::set<int> nominated;
  };

  Node item(int here, int depth) {
    const int other = dice.below(spaces.size()), choice = dice.below(10);
    if (choice < 3 && depth > 0)
      return open(here, depth - 1);
    if (choice < 5 && spaces[here].declared.empty()) {
      if (const Found found = qualified(other); found.size() == 1 && dice.percent(35)) {
        spaces[here].declared = found;
        return line("using $0::$1;", {spaces[other].path, name});
      }
      spaces[here].declared = {here};
      return line(isFunction ? "template <class T> int $0(T) { return $1; }"
                             : "constexpr int $0 = $1;",
                  {name, here + 1});
    }
    if (choice < 7 && other != here) {
      spaces[here].nominated.insert(other);
      return line("using namespace $0;", {spaces[other].path});
    }
    return probe(here, other);
  }

  Node probe(int here, int other) {
    const std::string path = spaces[other].path, argument = isFunction ? "(0)" : "";
    std::string body = "return " + name + argument;
    Found found = unqualified(here, {});
    if (const int choice = dice.below(5); choice == 0) {
      body = "namespace alias = " + path + "; return alias::" + name + argument;
      found = qualified(other);
    } else if (choice == 1) {
      body = "using namespace " + path + "; " + body;
      found = unqualified(here, {other});
    } else if (choice == 2) {
      body = "using " + path + "::" + name + "; " + body;
      found = qualified(other);
    } else if (isFunction) {
      body = "return " + name + "(" + path + "::Key())";
      found.insert(spaces[other].declared.begin(), spaces[other].declared.end());
    }
    if (found.size() != 1)
      return "";
    const std::string function = "probe" + std::to_string(probes.size());
    probes.push_back(spaces[here].path + "::" + function + "()");
    return line("int $0() { $1; }", {function, body});
  }

  bool encloses(int outer, int inner) const {
    return inner == outer || (inner >= 0 && encloses(outer, spaces[inner].parent));
  }

  /// Follows directives, and if asked stops at each namespace that declares the name.
  void reach(int space, std::set<int> &reached, bool stops) const {
    if (reached.insert(space).second && (!stops || spaces[space].declared.empty()))
      for (int next : spaces[space].nominated)
        reach(next, reached, stops);
  }

  Found qualified(int space) const {
    std::set<int> reached;
    reach(space, reached, true);
    Found found;
    for (int each : reached)
      found.insert(spaces[each].declared.begin(), spaces[each].declared.end());
    return found;
  }

  /// A directive's names appear in the nearest namespace around both it and them.
  Found unqualified(int from, const std::set<int> &localDirectives) const {
    std::set<int> reached;
    for (int each : localDirectives)
      reach(each, reached, false);
    Found found;
    for (int space = from; space >= 0 && found.empty(); space = spaces[space].parent) {
      reach(space, reached, false);
      for (int each : reached)
        if (encloses(space, each))
          found.insert(spaces[each].declared.begin(), spaces[each].declared.end());
    }
    return found;
  }

  Dice &dice;
  const std::string prefix, name;
  const bool isFunction;
  std::vector<std::string> &probes;
  std::vector<Space> spaces;
};

} // namespace

Node randomNamespaces(Dice &dice, const std::string &prefix, std::vector<std::string> &probes) {
  return Namespaces(dice, prefix, probes).open(-1, 3);
}

} // namespace fuzz::cxx
