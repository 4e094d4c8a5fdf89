#include "opencl/library/library.h"

#include "base/error.h"

#include <algorithm>

namespace brook::detail {
namespace {

constexpr const char *countsSource =
#include "counts.cl.inc"
    ;
constexpr const char *moveSource =
#include "move.cl.inc"
    ;
constexpr const char *selfTestSource =
#include "self_test.cl.inc"
    ;
constexpr const char *flagsSource =
#include "flags.cl.inc"
    ;

const char *wordOfSize(unsigned bytes) {
  static constexpr const char *names[] = {"uchar", "ushort", "uint", "ulong", "uint4"};
  return names[std::countr_zero(bytes)];
}

} // namespace

std::string keyMacros(abi::Scalar keyType) {
  return withScalarType(keyType, []<class T>(T) {
    return text(" -DKEY=", wordOfSize(sizeof(T)), " -DSIGNED=", std::is_signed_v<T>,
                " -DREAL=", std::is_floating_point_v<T>);
  });
}

Range DeviceLibrary::freeRange(const Program &program, Word items) const {
  const size_t wanted = device_.isCpu() ? 64 : 256;
  return {{items, 1, 1},
          {std::min({wanted, program.groupLimit(), device_.target.groupLimits[0]}), 1, 1}};
}

Program &DeviceLibrary::mover(const char *name, unsigned elementSize) {
  const unsigned word = std::min(elementSize & -elementSize, 16U);
  return programs_.builtin(moveSource, name,
                           text(" -DWORD=", wordOfSize(word), " -DWORDS=", elementSize / word));
}

Region DeviceLibrary::scanCounts(const Region &counts, const char *label) {
  static constexpr Word chunk = 32;
  const Word count = countOf(counts.view);
  const Region sums = allocateRegion(backend_, rowOf(divideUp(count, chunk)), counts.elementSize);
  const auto pass = [&](const char *name) {
    Program &program = programs_.builtin(countsSource, name);
    send(program, label, freeRange(program, countOf(sums.view)), counts, sums, count, chunk);
  };
  pass("sum_chunks");
  Region total = count > chunk ? scanCounts(sums, label) : sums;
  pass("scan_chunks");
  return total;
}

brcc::DriverFaults DeviceLibrary::findFaults() {
  constexpr Word turns = 100'000, structs = 4;
  const Region found = zeroedRegion(backend_, rowOf(4), sizeof(cl_uint));
  send(programs_.builtin(selfTestSource, "self_test"), "(self-test)", {{1, 1, 1}, {1, 1, 1}}, found,
       turns, structs);
  const auto counts = load<std::array<cl_uint, 4>>(downloaded(found).data());
  return {.limitsTurns = counts[0] != turns,
          .damagesNarrowStructs = counts[1] != 0,
          .losesPaddedStructs = counts[3] != 0,
          .misordersLongs = counts[2] != 0};
}

Pairs DeviceLibrary::compact(const Pairs &pairs, abi::Scalar keyType) {
  const Word count = countOf(pairs.keys.view), runs = divideUp(count, 32);
  const Region masks = allocateRegion(backend_, rowOf(runs), sizeof(unsigned));
  const Region starts = allocateRegion(backend_, rowOf(runs), sizeof(unsigned));
  Program &pack = programs_.builtin(flagsSource, "pack_flags", keyMacros(keyType));
  send(pack, "compact", freeRange(pack, runs), pairs.keys, count, masks, starts);
  const auto total = load<unsigned>(downloaded(scanCounts(starts, "compact")).data());
  const Region kept = allocateRegion(backend_, rowOf(total), pairs.values.elementSize);
  Program &keep = mover("keep_flagged", kept.elementSize);
  send(keep, "compact", freeRange(keep, count), pairs.values, count, masks, starts, kept);
  return {{}, kept};
}

Region DeviceLibrary::sequence(Word count) {
  Region numbers = allocateRegion(backend_, rowOf(count), sizeof(unsigned));
  Program &number = mover("number", sizeof(unsigned));
  send(number, "sort", freeRange(number, count), numbers, count);
  return numbers;
}

Pairs DeviceLibrary::sort(const Pairs &pairs, abi::Scalar keyType) {
  if (!pairs.values.buffer || pairs.values.elementSize == sizeof(unsigned))
    return radixSort(pairs, keyType);

  // Other values move only once, after their indices have.
  const Word count = countOf(pairs.keys.view);
  const unsigned size = pairs.values.elementSize;
  const Pairs sorted = radixSort({pairs.keys, sequence(count)}, keyType);
  const Region values = allocateRegion(backend_, rowOf(count), size);
  Program &pick = mover("pick", size);
  send(pick, "sort", freeRange(pick, count), pairs.values, count, sorted.values, values);
  return {sorted.keys, values};
}

} // namespace brook::detail
