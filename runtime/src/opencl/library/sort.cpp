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
  const std::string macros = text(keyMacros(keyType), " -DPAIRS=", hasValues);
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
  const unsigned slotSize = std::max(from.keys.elementSize, 4U);
  const Word items = tuning::sortItems(device_, slotSize);
  if (device_.target.groupLimits[0] < group || items == 0)
    return false;
  const std::string sizes = text(macros, " -DITEMS=", items, " -DBAND=", tuning::sortBand,
                                 " -DSLOT=", slotSize == 4 ? "uint" : "ulong");
  Program &counter = programs_.builtin(sortSource, "count_tiles", sizes);
  Program &summer = programs_.builtin(sortSource, "sum_bands", sizes);
  Program &scanner = programs_.builtin(sortSource, "scan_bands", sizes);
  Program &mover = programs_.builtin(sortSource, "move_tiles", sizes);
  for (const Program *program : {&counter, &summer, &scanner, &mover})
    if (program->groupLimit() < group || program->localBytes() > device_.target.localBytes)
      return false;

  const Word count = countOf(from.keys.view), tiles = divideUp(count, group * items);
  const Word span = tuning::sortSpan(device_, tiles), pieces = divideUp(tiles, span);
  const Word bands = divideUp(pieces, tuning::sortBand);
  auto table = [&](Word rows, unsigned size) {
    return allocateRegion(backend_, rowOf(digitValues * rows), size);
  };
  auto groups = [](Word number) { return Range{{number * group, 1, 1}, {group, 1, 1}}; };
  const Region starts = table(pieces, sizeof(cl_uint)), sums = table(bands, sizeof(cl_uint));
  const Region earlier = table(tiles, sizeof(cl_ushort));
  send(counter, "sort", groups(pieces), from.keys, count, shift, span, starts, earlier);
  send(summer, "sort", groups(bands), starts, pieces, sums);
  send(scanner, "sort", groups(bands), starts, pieces, sums);
  send(mover, "sort", groups(tiles), from.keys, valuesOf(from), count, shift, span, starts, earlier,
       to.keys, valuesOf(to));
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
