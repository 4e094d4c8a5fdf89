#include "opencl/limits.h"

#include "base/kernel.h"

#include <algorithm>
#include <bit>

namespace brook::detail {

namespace {

constexpr const char *paddingNote = "; there a vector of 3 takes as much room as one of 4";

void requireLocalMemory(const DeviceInfo &device, Word bytes) {
  if (bytes > device.localMemory)
    fail("its shared arrays take ", formatBytes(bytes), ", but ", device.name, " has ",
         formatBytes(device.localMemory), " for a group", paddingNote);
}

Word sharedBytesOf(const Kernel &kernel) {
  Word bytes = 0;
  for (const ir::Variable *each : kernel.code.function->parameters)
    if (each->role == Role::Shared)
      bytes = roundUp(bytes, each->type.alignmentOnDevice()) + each->type.sizeOnDevice();
  return bytes;
}

bool hasPaddedConstant(const Kernel &kernel) {
  return std::ranges::any_of(kernel.code.function->parameters, [](const ir::Variable *each) {
    const ir::Record *record = each->type.record;
    return each->role == Role::Constant && record && record->payload != record->size;
  });
}

} // namespace

void requireSupport(const DeviceInfo &device, const Kernel &kernel, bool wide) {
  const ir::Effects &effects = kernel.effects;
  const brcc::DriverFaults &faults = device.target.faults;
  if (effects.usesDouble && !device.hasDouble)
    fail("it uses double, which ", device.name, " does not support");
  // Halves of different operations could overtake each other.
  if (device.target.wideAtomics == brcc::WideAtomics::None &&
      (effects.needsBothHalves || std::popcount(effects.wideAtomics) > 1))
    fail(
        "its atomics on 64 bits need cl_khr_int64_base_atomics, which ", device.name,
        " does not support; without it a kernel can only use one of atomicAdd, atomicAnd, atomicOr "
        "and atomicXor on long and ulong, and not the value that it returns");
  if (effects.narrowStructs && faults.damagesNarrowStructs)
    fail("the driver of ", device.name,
         " damages structs and vectors of char or short when it copies them; "
         "update the driver, choose another device, or use wider types");
  if (effects.paddedStructs && (effects.aggregates || hasPaddedConstant(kernel)) &&
      faults.losesPaddedStructs)
    fail("the driver of ", device.name,
         " damages structs with gaps that are nested, are constants, or share a kernel with an "
         "array; "
         "update the driver, choose another device, or use members of one size without vectors");
  if (wide && faults.misordersLongs)
    fail("the driver of ", device.name, " cannot compare positions past 2^31");
  requireLocalMemory(device, sharedBytesOf(kernel));
  Word tableBytes = 0;
  for (const ir::Variable *table : effects.tables)
    tableBytes += table->type.sizeOnDevice();
  if (tableBytes > device.constantMemory)
    fail("its constant tables take ", formatBytes(tableBytes), ", but ", device.name, " has ",
         formatBytes(device.constantMemory), paddingNote);
}

void requireFit(const DeviceInfo &device, const ir::Function &entry, Word localBytes,
                size_t groupLimit) {
  requireLocalMemory(device, localBytes);
  const auto &group = entry.requiredGroup;
  if (const size_t size = size_t{group[0]} * group[1] * group[2]; size > groupLimit)
    fail("its groups have ", size, " elements, but ", device.name, " can run only ", groupLimit,
         " of this kernel together");
  for (unsigned axis = 0; axis < 3; ++axis)
    if (group[axis] > device.target.groupLimits[axis])
      fail("its groups have ", group[axis], " elements in ", "xyz"[axis], ", but ", device.name,
           " allows ", device.target.groupLimits[axis]);
}

void requireUncutLoops(const DeviceInfo &device, const Region &watch) {
  if (load<cl_uint>(downloaded(watch).data()) != 0)
    fail("the driver of ", device.name,
         " ended its loops early, as it does after 65,535 turns of "
         "one element; spread the work over more elements or launches, or choose another device");
}

std::string exceededLimits(const DeviceInfo &device, const Launch &launch) {
  std::string limits;
  const auto hasBuffer = [](const Binding &binding) { return binding.region.buffer != nullptr; };
  // The block of constants and the log are arguments too.
  const size_t most = device.argumentBytes / sizeof(cl_ulong) - 2;
  if (const size_t streams = std::ranges::count_if(launch.bindings, hasBuffer); streams > most)
    limits += text("\nIt takes ", streams, " streams, but ", device.name,
                   " promises room for only ", most, "; put several in one stream of structs");
  if (const size_t tables = launch.kernel.effects.tables.size(); tables > device.constantArguments)
    limits += text("\nIt uses ", tables, " constant tables, but ", device.name, " promises only ",
                   device.constantArguments, "; put several in one array or struct");
  return limits;
}

} // namespace brook::detail
