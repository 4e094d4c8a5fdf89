// The way from a variable to a part of it. The IR has no pointers, so a reference that crosses a
// call is the variable, a path that both sides know, and the indices along that path.
#pragma once

#include "ir/IR.h"

#include <span>

namespace brcc {

/// Equal for two places that differ at most in their variable and their indices.
std::string pathOf(const ir::Expr &place);
/// As ints, outermost array first.
std::vector<ir::Expr> indicesOf(const ir::Expr &place);
/// The same path from another root, with other indices.
ir::Expr followed(const ir::Expr &place, ir::Expr root, std::span<const ir::Expr> indices);
/// For two parts of one variable.
bool mayOverlap(const ir::Expr &a, const ir::Expr &b);

} // namespace brcc
