// Turns a kernel into straight-line code, in which it is known where each gather is read.
#pragma once

#include "codegen/analysis/Patches.h"

#include <map>

namespace brcc {

/// Both arms of every branch run, and a variable then takes the value from one. Loops are unrolled;
/// what is left of a long one is a Scope that counts from 0 to a literal. So the code ends, and
/// does no harm, at any position and with any input.
struct Straight {
  /// The kernel's, without its positions.
  std::vector<const ir::Variable *> parameters;
  /// Each sample is declared with a zero for its value.
  ir::Block body;
  Formulas formulas;
  /// Those whose indices are formulas.
  std::vector<GatherRead> reads;
  Patches patches;
  /// What one element does besides its samples.
  double operations = 0, otherReads = 0;
};

/// Why a kernel cannot be straightened.
struct Crooked {
  ir::Range where;
  const char *reason;
};

/// About how many instructions it takes.
uint64_t operationsOf(const ir::Expr &expr);

/// `bounds` gives constants their values, by parameter. A loop is unrolled up to about `unrolled`
/// operations. The kernel must have no scatter. Throws Crooked.
Straight straighten(ir::Module &module, const ir::Function &kernel,
                    const std::map<unsigned, int64_t> &bounds, unsigned unrolled);

/// The same, but it finds no patches, so that every read stays.
Straight straightenWithReads(ir::Module &module, const ir::Function &kernel,
                             const std::map<unsigned, int64_t> &bounds, unsigned unrolled);

} // namespace brcc
