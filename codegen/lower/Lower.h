// From a kernel and a schedule to an entry point: the loops, loads and stores of one dispatch.
#pragma once

#include "codegen/passes/Pipeline.h"
#include "codegen/schedule/Plan.h"

#include <span>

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

/// One field of the block of arguments.
struct BlockField {
  uint64_t offset, size;
  /// Its value in a step. Without one, it holds the constant of the kernel's parameter `constant`.
  std::function<geometry::Word(const Step &)> value;
  unsigned constant = 0;
};

struct Lowered {
  const ir::Function *entry;
  std::vector<EntryArgument> arguments;
  std::vector<BlockField> fields;
  uint64_t blockSize;
  /// The block is too large to pass by value.
  bool blockInBuffer;

  /// `constants` has an item for each of the kernel's parameters.
  std::vector<std::byte> pack(const Step &step, std::span<const void *const> constants) const;
};

/// Adds the entry point, which has passed the verifier, to `arena`. The schedule must be legal for
/// the kernel. Throws LoweringFailure.
Lowered lower(ir::Module &arena, const ir::Kernel &kernel, const Schedule &schedule,
              const Target &target, const StepObserver &observe = {});

} // namespace brcc
