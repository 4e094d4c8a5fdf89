// What generated code may name at the point where it is being written.
#pragma once

#include "generator/types.h"

namespace fuzz {

struct Variable : Field {
  bool writable = false;
  bool uniform = false; ///< the same for every element
  int rank = 0;         ///< of a gather
};

struct Helper {
  std::string name;
  std::optional<Type> result;
  std::vector<Variable> parameters; ///< the writable ones are `out`
};

struct Scatter {
  Type type;
  /// The name and indices of a place that no other element writes, whatever int stands for $0.
  std::string place;
};

/// A statement that leaves its mark outside the kernel's variables. $0 is a value of `type`, $1
/// another, and $2 an index.
struct Effect {
  Type type;
  std::string text;
};

struct Scope {
  std::vector<Type> structs;
  std::vector<Helper> helpers;
  std::vector<Variable> variables;
  std::vector<Scatter> scatters;
  std::vector<Effect> effects;
  std::string range; ///< an int2 input whose ranges differ widely in length, if there is one
  std::string links; ///< a gather of indices, if there is one
  std::vector<std::string> positions; ///< int expressions such as `instance().x`
  std::vector<std::string> counters;  ///< of the enclosing loops
  std::string digest;                 ///< a uint output that makes locals visible, if there is one
  std::optional<Type> result;
  bool canBreak = false;
  bool canContinue = false;

  Type randomType(Dice &dice) const {
    return !structs.empty() && dice.percent(18) ? dice.pick(structs) : randomNumeric(dice);
  }
};

/// Every function declares this int first. It keeps an index from being a constant, which would be
/// an error outside a fixed array.
constexpr const char *anchor = "n";

} // namespace fuzz
