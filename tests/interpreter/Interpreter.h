// Runs an entry point as OpenCL would, and stops at anything that OpenCL leaves undefined: an
// access out of range, a read of something unset, a race, an overflow, or a barrier that only some
// reach.
#pragma once

#include "ir/IR.h"
#include "support/Geometry.h"

#include <span>
#include <stdexcept>

namespace brcc::interpreter {

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Buffer {
  explicit Buffer(size_t size = 0, bool set = false) : bytes(size), isSet(size, set) {}

  std::vector<std::byte> bytes;
  std::vector<uint8_t> isSet;
};

/// `arguments` has a buffer for each parameter; that of the Arguments holds their bytes. `wide` is
/// as in Schedule. Reports and prints go nowhere. Throws Fault.
void dispatch(const ir::Function &entry, bool wide, const geometry::Range &range,
              std::span<Buffer *const> arguments);

} // namespace brcc::interpreter
