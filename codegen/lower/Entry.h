// An entry point while it is written: its buffers, its block of arguments, and what all tasks
// share.
#pragma once

#include "codegen/lower/Builder.h"
#include "codegen/lower/Lower.h"

#include <map>

namespace brcc::lowering {

/// Of a CPU.
constexpr uint64_t cacheLineBytes = 64;

class Entry : public Builder {
public:
  using Quantity = std::function<geometry::Word(const Step &)>;

  /// Declares the kernel's gathers and scatters.
  Entry(ir::Module &arena, const ir::Kernel &kernel, Bodies bodies, const Schedule &schedule,
        const Target &target);
  Lowered complete();

  /// A number that the runtime passes for each step. Asking for it is all that it takes to add one.
  Number argument(const std::string &name, Quantity value, ir::Scalar scalar = ir::Scalar::Index) {
    return field(noOperand, name, scalar, std::move(value));
  }
  /// The same, for a number that belongs to one operand.
  Number argument(unsigned operand, const std::string &name, Quantity value,
                  ir::Scalar scalar = ir::Scalar::Index) {
    return field(operand, name, scalar, std::move(value));
  }
  Number flag(const std::string &name, Quantity value) {
    return argument(name, std::move(value), ir::Scalar::Int).as(ir::Scalar::Bool);
  }
  // Of an operand's view.
  Number offsetOf(unsigned operand);
  Number extentOf(unsigned operand, unsigned axis);
  Number strideOf(unsigned operand, unsigned axis);

  /// The work-item's number in the whole range.
  Number itemNumber(unsigned axis);
  void requireGroup(std::array<unsigned, 3> size) { function.requiredGroup = size; }

  /// What the kernel takes for a constant, gather or scatter.
  ir::Expr uniformArgument(unsigned parameter);
  /// An element of an operand's buffer.
  ir::Expr element(unsigned operand, const Number &offset) const;
  /// Adds the step's next operand, as a writable buffer of words. Returns its number.
  unsigned addWords(std::string name);
  /// Makes what follows in this block report as that element, if the kernel can report.
  void openLog(const std::function<Number()> &element);
  /// Ends the work of a work-item, on a driver that may have cut its loops short.
  void watchForCutLoops();

  using Builder::loadRun, Builder::storeRun;
  ir::Expr loadRun(unsigned operand, const Number &first, unsigned count);
  void storeRun(unsigned operand, const Number &first, const ir::Expr &array);
  /// A vector for each scalar of an element. One offset means adjacent elements.
  std::vector<ir::Expr> lanesAt(unsigned operand, const ir::Expr &offsets,
                                unsigned width = ir::laneCount) const;
  void storeLanes(unsigned operand, const Number &first, const std::vector<ir::Expr> &scalars,
                  const Number &bypassesCache);
  /// Asks for `count` elements that lie so many bytes past this one.
  void prefetch(unsigned operand, const Number &first, unsigned count, const Number &bytes);
  /// Whether the outputs are too large for the cache.
  Number bypassesCache();
  /// Whether storeLanes may bypass the cache, from this element on.
  Number mayBypassCache(unsigned operand, const Number &first);

  const ir::Kernel &kernel;
  const std::vector<const ir::Variable *> &parameters;
  const Bodies bodies;
  const Schedule &schedule;
  const Target &target;

private:
  static constexpr unsigned noOperand = ~0U;

  ir::Variable &addBuffer(std::string name, ir::Type type, bool writable, EntryArgument passed);
  void declareWindow(unsigned parameter);
  void padBlockTo(uint64_t alignment);
  /// With no `value`, it holds a constant.
  ir::Expr field(unsigned operand, const std::string &name, ir::Type type, Quantity value);

  Lowered lowered{};
  ir::Record &block;
  ir::Variable &blockVariable;
  std::map<std::pair<unsigned, std::string>, unsigned> fieldNumbers;
  std::vector<const ir::Variable *> buffers, windows;
  const ir::Variable *log = nullptr;
};

} // namespace brcc::lowering
