// Runs IR at compile time, for constants that call functions.
#pragma once

#include "ir/IR.h"

namespace brcc {

/// What evaluate() throws beyond limits::evaluationDepth.
struct CallsTooDeep {};

/// The value as literals alone, after the statements have run. Nothing if it depends on anything
/// else, or if the steps run out.
std::optional<ir::Expr> evaluate(const ir::Block &before, const ir::Expr &value, uint64_t &steps);

} // namespace brcc
