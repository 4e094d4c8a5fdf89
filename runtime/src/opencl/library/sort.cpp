// A radix sort, a byte at a time from the least significant.
#include "base/error.h"
#include "opencl/library/library.h"
#include "opencl/tuning/library.h"

namespace brook::detail {
namespace {

constexpr const char *sortSource =
#include "sort.cl.inc"
    ;

constexpr Word digitValues = 256;

/// A kernel that moves no values still takes a buffer for them.
const Region &valuesOf(const Pairs &pairs) {
  return pairs.values.buffer ? pairs.values : pairs.keys;
}

} // namespace

Pairs DeviceLibrary::radixSort(const Pairs &pairs, abi::Scalar keyType) {
  const unsigned keySize = pairs.keys.elementSize;
  const bool hasValues = pairs.values.buffer != nullptr;
  const std::string macros =
      text(keyMacros(keyType), " -DPAIRS=", hasValues, " -DITEMS=", tuning::sortItems(keySize),
           " -DSLOT=", keySize > 4 ? "ulong" : "uint");
  const Shape shape = rowOf(countOf(pairs.keys.view));
  Pairs from = pairs;
  for (Word shift = 0; shift < 8 * keySize; shift += 8) {
    Pairs to{allocateRegion(backend_, shape, keySize),
             hasValues ? allocateRegion(backend_, shape, sizeof(unsigned)) : Region{}};
    if (device_.target.prefersLanes || !sortTiles(macros, from, to, shift))
      sortRuns(macros, from, to, shift);
    from = std::move(to);
  }
  return from;
}

bool DeviceLibrary::sortTiles(const std::string &macros, const Pairs &from, const Pairs &to,
                              Word shift) {
  constexpr size_t group = 256;
  if (device_.target.groupLimits[0] < group)
    return false;
  Program &counter = programs_.builtin(sortSource, "count_tiles", macros);
  Program &mover = programs_.builtin(sortSource, "move_tiles", macros);
  if (std::min(counter.groupLimit(), mover.groupLimit()) < group)
    return false;

  const Word count = countOf(from.keys.view);
  const Word tiles = divideUp(count, group * tuning::sortItems(from.keys.elementSize));
  const Word span = tuning::sortSpan(device_, tiles), pieces = divideUp(tiles, span);
  const Region starts = allocateRegion(backend_, rowOf(digitValues * pieces), sizeof(unsigned));
  const Region earlier = allocateRegion(backend_, rowOf(digitValues * tiles), sizeof(cl_ushort));
  send(counter, "sort", {{pieces * group, 1, 1}, {group, 1, 1}}, from.keys, count, shift, span,
       starts, earlier);
  scanCounts(starts, "sort");
  send(mover, "sort", {{tiles * group, 1, 1}, {group, 1, 1}}, from.keys, valuesOf(from), count,
       shift, span, pieces, starts, earlier, to.keys, valuesOf(to));
  return true;
}

void DeviceLibrary::sortRuns(const std::string &macros, const Pairs &from, const Pairs &to,
                             Word shift) {
  const Word count = countOf(from.keys.view), run = tuning::sortRun(device_, count);
  const Range range{{divideUp(count, run), 1, 1}, {1, 1, 1}};
  const Region starts =
      allocateRegion(backend_, rowOf(digitValues * range.items[0]), sizeof(unsigned));
  send(programs_.builtin(sortSource, "count_runs", macros), "sort", range, from.keys, count, shift,
       run, starts);
  scanCounts(starts, "sort");
  send(programs_.builtin(sortSource, "move_runs", macros), "sort", range, from.keys, valuesOf(from),
       count, shift, run, starts, to.keys, valuesOf(to));
}

} // namespace brook::detail
