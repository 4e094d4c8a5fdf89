// From a kernel and a schedule to an entry point: the loops, loads and stores of one dispatch.
#pragma once

#include "codegen/passes/Pipeline.h"
#include "codegen/schedule/Plan.h"

namespace brcc {

/// What to pass for one parameter of an entry point.
struct EntryArgument {
  enum class Kind : uint8_t {
    Block,   ///< the packed arguments, by value or in a buffer
    Operand, ///< the buffer of one of the step's operands
    Log,     ///< as codegen/emit/Log.h lays it out
    /// Two zeroed words. The entry point sets the first if the driver cut a loop short.
    Watch,
  };
  Kind kind;
  unsigned operand = 0;
};

/// A field of the block of arguments that follows from a step.
struct SizeField {
  uint64_t offset, size;
  std::function<geometry::Word(const Step &)> value;
};

/// A field that holds one of the kernel's constants.
struct ConstantField {
  uint64_t offset, size;
  unsigned parameter;
};

struct Lowered {
  const ir::Function *entry;
  std::vector<EntryArgument> arguments;
  std::vector<SizeField> sizes;
  std::vector<ConstantField> constants;
  uint64_t blockSize;
  /// The block is too large to pass by value.
  bool blockInBuffer;

  /// The block of arguments, with zeros for the constants.
  std::vector<std::byte> packSizes(const Step &step) const;
};

/// Adds the entry point, which has passed the verifier, to `arena`. The schedule must be legal for
/// the kernel. Throws LoweringFailure.
Lowered lower(ir::Module &arena, const ir::Kernel &kernel, const Schedule &schedule,
              const Target &target, const StepObserver &observe = {});

} // namespace brcc
