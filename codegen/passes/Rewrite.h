// Small changes to trees that several passes make.
#pragma once

#include "ir/IR.h"

#include <unordered_map>

namespace brcc {

using Renaming = std::unordered_map<const ir::Variable *, const ir::Variable *>;
void rename(ir::Block &block, const Renaming &renaming);

/// The expression with values for some of its variables. The value of a gather is another gather.
using Substitution = std::unordered_map<const ir::Variable *, ir::Expr>;
ir::Expr substituted(ir::Expr expr, const Substitution &values);

/// Drops the local variables that nothing reads, with their assignments.
void removeUnused(ir::Block &block);

} // namespace brcc
