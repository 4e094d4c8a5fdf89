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
/// `c ? a : b` of two places is a place too, a *choice*. So is a part of it.
bool isChoice(const ir::Expr &place);
/// A subscript needs a variable at its root, so no choice holds an array.
bool holdsArray(const ir::Type &type);
const ir::Expr &conditionOf(const ir::Expr &choice);
/// What it stands for if its condition has this value.
ir::Expr armOf(const ir::Expr &choice, bool condition);
/// All that a place may stand for. None is a choice.
std::vector<ir::Expr> alternativesOf(const ir::Expr &place);

/// Whether two places in variables may have a part in common.
bool mayOverlap(const ir::Expr &a, const ir::Expr &b);

} // namespace brcc
