// Reductions that map and reduce in one: each element contributes terms to the results.
#pragma once

#include "ir/IR.h"

#include <span>

namespace brcc::ir {

enum class Combination : uint8_t { None, Add, Multiply, Min, Max, BitAnd, BitOr, BitXor, And, Or };

/// As a program writes it.
const char *spellingOf(Combination combination);

/// What a body does to one scalar of its results.
struct Update {
  Combination combination = Combination::None;
  /// Every element makes one.
  bool isCertain = false;
  /// One is written as a subtraction, or as a comparison.
  bool subtracts = false, compares = false;
};

/// A use of a result that is no update by a term.
struct Misuse {
  enum class Kind : uint8_t { Read, Tested, Overwritten, TwoCombinations, OtherOrder };

  Kind kind;
  Range where;
  const Variable *result;
  /// TwoCombinations: those.
  Combination first{}, second{};
  /// OtherOrder: the type of the scalar, and the one in which it is compared.
  Scalar own{}, compared{};
};

struct Contributions {
  /// One for each scalar of each result, unless there is a misuse.
  std::vector<Update> updates;
  std::optional<Misuse> misuse;
  /// Each term is the same scalar of the input, so the body can also combine two partial results.
  bool isOperator = false;
  /// Such an operator may also take in a constant, as `t = t + x + 1` does, and stay associative.
  std::optional<Range> constant;
};

/// It takes one input, one result of that type, constants and gathers, and nothing else.
bool hasOperatorSignature(const Function &reduction);

/// Follows the results through the body, its variables and its calls.
Contributions findContributions(const Function &reduction);

/// The places in Kernel::parts. The *totals* are the one result, or else a struct of them all.
namespace part {
/// A map from the reduction's other parameters, in their order, to one element's totals.
constexpr size_t terms = 0;
/// A reduction of totals.
constexpr size_t fold = 1;
/// With several results: a map from totals to an output for each.
constexpr size_t unpack = 2;
} // namespace part

/// With `assumesFinite`, the largest numbers stand in for infinities.
std::vector<Kernel> partsOf(Module &module, const Function &reduction,
                            std::span<const Update> updates, bool assumesFinite);

std::vector<const Variable *> resultsOf(const Function &reduction);

/// Those that a device runs: each of the module's kernels, or else its parts.
std::vector<const Kernel *> launchedKernels(const Module &module);

} // namespace brcc::ir
