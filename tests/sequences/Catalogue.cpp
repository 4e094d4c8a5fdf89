#include "tests/sequences/Catalogue.h"

#include "gathers.h"
#include "maps.h"

namespace sequences {
namespace {

template <class... Each> Kernels listOf(const Each &...each) { return {&each.descriptor()...}; }

} // namespace

const Catalogue &catalogue() {
  static const Catalogue all{listOf(add, multiply, divide, scale, root, wave, fill, accumulate,
                                    clip, rotate, ramp, place, halve, drop_small, choose),
                             listOf(to_int, stir, from_int, to_byte, from_byte, to_vector,
                                    turn_vector, from_vector, to_line, from_line, to_colour,
                                    from_colour, to_long, from_long, to_item, from_body),
                             listOf(heat, ripple, guarded, periodic, old_style, blur, slide, layers,
                                    smear, centre, around, measured),
                             listOf(transpose, look_up, product, upwards),
                             listOf(mirror, count, sift),
                             listOf(sum, sum, most, total, capped, chain, heaviest)};
  return all;
}

} // namespace sequences
