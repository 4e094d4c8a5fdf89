// Division by a size that the runtime passes.
#pragma once

#include "codegen/lower/Entry.h"

namespace brcc::lowering {

/// A narrow Index that is not negative is divided by a multiplication and a shift.
class Divisor {
public:
  Divisor(Entry &entry, std::string name, Entry::Quantity value)
      : entry(entry), name(std::move(name)), quantity(std::move(value)) {}

  Number value() const { return entry.argument(name, quantity); }
  Number quotientOf(const Number &dividend) const;

private:
  Entry &entry;
  std::string name;
  Entry::Quantity quantity;
};

} // namespace brcc::lowering
