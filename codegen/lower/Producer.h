// The input of a fused fold or scan, which maps compute from dense streams wherever it is read.
#pragma once

#include "codegen/lower/FusedCalls.h"

namespace brcc::lowering {

class Producer {
public:
  explicit Producer(Entry &entry) : entry(entry), calls(entry), loads(calls.loadedIn(0, false)) {}

  /// The operands that it reads.
  std::vector<unsigned> streams() const;

  ir::Expr element(const Number &number);
  /// Adjacent elements side by side. `first` must be a multiple of their number.
  Value run(const Number &first, unsigned count);
  Value lanes(const Number &first);

private:
  unsigned operandOf(unsigned value) const { return calls.fusion.values[value].loaded; }
  Cell cellAt(const Number &number);
  Value compute(Cell &cell);

  Entry &entry;
  FusedCalls calls;
  /// The values that come from streams.
  const std::vector<unsigned> loads;
};

} // namespace brcc::lowering
