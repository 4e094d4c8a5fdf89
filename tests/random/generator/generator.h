// A test is one random kernel and the host function that runs it. Its number is its seed.
#pragma once

#include "generator/dice.h"
#include "generator/launch.h"

#include <map>

namespace fuzz {

Node randomMap(Dice &dice, int number, Sketch &sketch);
Node randomReduction(Dice &dice, int number, Sketch &sketch);
/// A kernel whose elements could share their work, or one that only looks so.
Node randomPattern(Dice &dice, int number, Sketch &sketch);

/// Each later million of seeds has one pattern alone: shared loops, permuted axes, neighbourhoods,
/// ragged loops, and atomics.
constexpr int seedsOfOnePattern = 1'000'000;

inline Node generateTest(int number, Sketch &sketch) {
  Dice dice(number);
  if (number >= seedsOfOnePattern || number % 3 == 0)
    return randomPattern(dice, number, sketch);
  return dice.percent(18) ? randomReduction(dice, number, sketch) : randomMap(dice, number, sketch);
}

inline Node generateTest(int number) {
  Sketch unused;
  return generateTest(number, unused);
}

using Tests = std::map<int, Node>;

/// A whole .br file, which includes host.h.
inline std::string programOf(const Tests &tests) {
  Node definitions = list(""), calls = list("");
  for (const auto &[number, test] : tests) {
    definitions.add(test);
    calls.add(line("runTest($0, test$0, argc, argv);", {number}));
  }
  return render(form("#include \"host.h\"\n\n$0int main(int argc, char **argv) {\n$1}\n",
                     {definitions, calls}));
}

} // namespace fuzz
