// The operations on scalars. A value is 64 bits: an integer extended as its type says, or the bits
// of a float or a double.
#pragma once

#include "ir/IR.h"

namespace brcc::interpreter {

using Bits = uint64_t;

Bits loadScalar(const std::byte *from, ir::Scalar scalar);
void storeScalar(std::byte *to, ir::Scalar scalar, Bits value);

/// One component of an operator, Convert, Fma or Intrinsic. Throws Fault if it is undefined.
Bits compute(const ir::Expr &expr, bool wide, Bits a, Bits b, Bits c);

/// What an atomic leaves in its place.
Bits updated(ir::Atomic atomic, ir::Scalar scalar, Bits old, Bits operand);

} // namespace brcc::interpreter
