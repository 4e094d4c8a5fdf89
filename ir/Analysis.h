// Questions about a function that both the front end and the emitters ask.
#pragma once

#include "ir/IR.h"

namespace brcc::ir {

/// Whether every path assigns all of an output before it reads any of it.
bool overwrites(const Function &function, const Variable &output);

/// The nodes of a block with its calls inlined and its marked loops unrolled, saturating.
uint64_t expandedSize(const Block &block);

/// For x, y, z and w: how many positions a launch may have before the kernel would see instance()
/// wrap.
std::array<uint64_t, 4> positionLimits(const Function &kernel);
/// Whether some element may write this scatter at a place that follows from its position alone.
bool isPlacedByPosition(const Function &kernel, const Variable &scatter);

struct OperatorFacts {
  /// Every member is combined with its counterpart by + * min max & | or ^.
  bool commutative = false;
  /// An assignment that is plainly not associative.
  std::optional<Range> notAssociative;
  /// That assignment transforms the input before it combines it.
  bool transformsInput = false;
};

OperatorFacts classifyOperator(const Function &reduction);

/// The IR as text, without places in the source.
std::string print(const Function &function);
std::string print(const Expr &expr);

/// Describes the first rule of the IR that the function breaks; empty if there is none.
std::string verify(const Function &function);
/// The same for the parameters and groups of a kernel.
std::string verify(const Kernel &kernel);

} // namespace brcc::ir
