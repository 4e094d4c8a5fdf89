// Intrinsics that are defined by other operations, so that every back end gives the same bits.
#pragma once

#include "ir/Intrinsics.h"

namespace brcc::ir::composite {

Expr abs(Arguments a);
Expr all(Arguments a);
Expr any(Arguments a);
Expr bitselect(Arguments a);
Expr clamp(Arguments a);
Expr cross(Arguments a);
Expr degrees(Arguments a);
Expr distance(Arguments a);
Expr dot(Arguments a);
Expr exponent(Arguments a);
Expr frac(Arguments a);
Expr fraction(Arguments a);
Expr ilogb(Arguments a);
Expr isfinite(Arguments a);
Expr isinf(Arguments a);
Expr isnan(Arguments a);
Expr isnormal(Arguments a);
Expr length(Arguments a);
Expr lerp(Arguments a);
Expr llround(Arguments a);
Expr llrint(Arguments a);
Expr mantissa(Arguments a);
Expr max(Arguments a);
Expr min(Arguments a);
Expr normalize(Arguments a);
Expr quotient(Arguments a);
Expr radians(Arguments a);
Expr reflect(Arguments a);
Expr remainder(Arguments a);
Expr round(Arguments a);
Expr saturate(Arguments a);
Expr scale(Arguments a);
Expr select(Arguments a);
Expr sign(Arguments a);
Expr signbit(Arguments a);
Expr smoothstep(Arguments a);
Expr step(Arguments a);
Expr wholePart(Arguments a);

} // namespace brcc::ir::composite
