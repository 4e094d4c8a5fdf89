// Kinds of atomic operations.
#pragma once

#include "ir/Operations.h"

namespace brcc::ir {

constexpr bool isBitwise(Atomic atomic) {
  return atomic == Atomic::And || atomic == Atomic::Or || atomic == Atomic::Xor;
}

/// What it leaves depends on which element comes last, or first.
constexpr bool exchanges(Atomic atomic) {
  return atomic == Atomic::Exchange || atomic == Atomic::CompareExchange;
}

/// On integers, and if nothing uses the old value, it can be done to one half after the other.
constexpr bool worksInHalves(Atomic atomic) { return atomic == Atomic::Add || isBitwise(atomic); }

} // namespace brcc::ir
