#include "opencl/fill.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace brook::detail {
namespace {

constexpr const char *fillSource =
#include "fill.cl.inc"
    ;

constexpr Word chunkBytes = 16;

/// The same elements, in rows that are as long as they can be.
View withLongestRows(View view) {
  for (unsigned axis = 0; axis < 3 && (view.extent[1] == 1 || view.stride[0] == view.extent[0]);
       ++axis)
    view = {view.offset,
            {view.extent[0] * view.extent[1], view.extent[2], view.extent[3], 1},
            {view.stride[1], view.stride[2], 0}};
  return view;
}

} // namespace

void fillOnDevice(Programs &programs, const DeviceInfo &device, const Region &destination,
                  const Bytes &element) {
  const Word size = element.size(), period = std::lcm(size, chunkBytes);
  const Region pattern = uploadedRegion(destination.backend(), rowOf(period), 1,
                                        repeated(element, period / size).data());
  Program &program =
      programs.builtin(fillSource, "fill_rows", text(" -DPERIOD=", period / chunkBytes));
  if (profile::isOn())
    profile::count({profile::Activity::Kernel, "fill()"}, destination.bytes());

  const View view = withLongestRows(destination.view);
  const Word rowBytes = view.extent[0] * size, rowStride = view.stride[0] * size,
             planeStride = view.stride[1] * size;
  // A row may start anywhere in its first chunk.
  const Word chunks = divideUp(rowBytes + chunkBytes - 1, chunkBytes);
  // Some drivers compile again for each shape of group, so there are only two.
  const auto &limits = device.target.groupLimits;
  const size_t members = std::bit_floor(std::min<size_t>(256, program.groupLimit()));
  const size_t across = std::min<size_t>({chunks > 64 ? members : 8, members, limits[0]});
  const Range range{{chunks, view.extent[1], view.extent[2]},
                    {across, std::min<size_t>(members / across, limits[1]), 1}};
  const auto number = [](const Word &value) {
    return KernelArgument{nullptr, std::as_bytes(std::span(&value, 1))};
  };
  for (Word w = 0; w < view.extent[3]; ++w) {
    const Word first = elementAt(view, {0, 0, 0, w}) * size;
    const std::array arguments{KernelArgument{&destination, {}},
                               KernelArgument{&pattern, {}},
                               number(first),
                               number(rowBytes),
                               number(view.extent[1]),
                               number(rowStride),
                               number(planeStride)};
    program.enqueue(arguments, range, "fill()");
  }
}

} // namespace brook::detail
