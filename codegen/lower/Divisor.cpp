#include "codegen/lower/Divisor.h"

#include <bit>

namespace brcc::lowering {

using geometry::Word;
using ir::Scalar;

// With 2^(s - 1) < d <= 2^s, 2^(31 + s) / d rounded up fits a word. Its error is below 2^s parts
// in d, which cannot change the quotient of a dividend below 2^31.
Number Divisor::quotientOf(const Number &dividend) const {
  if (entry.schedule.wide)
    return dividend / value();
  auto bits = [of = quantity](const Step &step) -> Word { return std::bit_width(of(step) - 1); };
  Number factor = entry.argument(
      name + "_factor",
      [bits, of = quantity](const Step &step) {
        return geometry::divideUp(Word{1} << (31 + bits(step)), of(step));
      },
      Scalar::UInt);
  Number high =
      ((dividend.as(Scalar::UInt) * 2).as(Scalar::ULong) * factor.as(Scalar::ULong)) >> 32;
  return (high.as(Scalar::UInt) >> entry.argument(name + "_bits", bits, Scalar::UInt))
      .as(Scalar::Index);
}

} // namespace brcc::lowering
