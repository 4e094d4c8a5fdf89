#include "opencl/limits.h"

#include "base/parameters.h"

#include <algorithm>

namespace brook::detail {

void requireFit(const DeviceInfo &device, const abi::Kernel &kernel, Word localBytes) {
  if (kernel.usesDouble && !device.hasDouble)
    fail("it uses double, which ", device.name, " does not support");
  if (kernel.demands.narrowStructs && device.faults.damagesNarrowStructs)
    fail("the driver of ", device.name,
         " damages structs and vectors of char or short when it copies them; "
         "update the driver, choose another device, or use wider types");
  if (kernel.demands.paddedStructs && kernel.demands.aggregates && device.faults.losesPaddedStructs)
    fail("the driver of ", device.name,
         " damages structs with gaps that are nested, are constants, or share a kernel with an "
         "array; "
         "update the driver, choose another device, or use members of one size without vectors");
  constexpr const char *padding = "; there a vector of 3 takes as much room as one of 4";
  if (localBytes > device.localMemory)
    fail("its shared arrays take ", formatBytes(localBytes), ", but ", device.name, " has ",
         formatBytes(device.localMemory), " for a group", padding);
  if (kernel.demands.tableBytes > device.constantMemory)
    fail("its constant tables take ", formatBytes(kernel.demands.tableBytes), ", but ", device.name,
         " has ", formatBytes(device.constantMemory), padding);
}

std::string exceededLimits(const DeviceInfo &device, const Launch &launch) {
  std::string limits;
  const auto hasBuffer = [](const Binding &binding) { return binding.region.buffer != nullptr; };
  // The two blocks and the log are arguments too.
  const size_t most = device.argumentBytes / sizeof(cl_ulong) - 3;
  if (const size_t streams = std::ranges::count_if(launch.bindings, hasBuffer); streams > most)
    limits += text("\nIt takes ", streams, " streams, but ", device.name,
                   " promises room for only ", most, "; put several in one stream of structs");
  if (const unsigned tables = launch.kernel.demands.tables; tables > device.constantArguments)
    limits += text("\nIt uses ", tables, " constant tables, but ", device.name, " promises only ",
                   device.constantArguments, "; put several in one array or struct");
  return limits;
}

} // namespace brook::detail
