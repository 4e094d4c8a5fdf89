// Chooses the entry point and the range of a kernel that is not a reduction.
#include "base/error.h"
#include "base/parameters.h"
#include "opencl/dispatcher.h"
#include "opencl/tuning/groups.h"
#include "opencl/tuning/lanes.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// How the inputs and outputs lie.
struct Layout {
  /// Each has the launch's shape and no gaps, and the launch covers it all.
  bool contiguous = true;
  bool atStart = true;
};

Layout layoutOf(const Launch &launch) {
  Layout layout{.contiguous = std::ranges::equal(launch.domain.extent, launch.domain.shape)};
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const Role role = launch.kernel.parameters[i].role;
    const View &view = launch.bindings[i].region.view;
    if (isInput(role) || isOutput(role)) {
      layout.contiguous &=
          std::ranges::equal(view.extent, launch.domain.shape) && isContiguous(view);
      layout.atStart &= view.offset == 0;
    }
  }
  return layout;
}

/// Null if the kernel has no entry point that takes a chunk for each work-item.
const abi::Entry *chunkedEntry(const Dispatcher &dispatcher) {
  const abi::Entry *runs = dispatcher.findEntry(EntryKind::Runs);
  if (runs && !settings().lanes)
    return runs;
  const abi::Entry *bands = dispatcher.findEntry(EntryKind::LaneBands);
  if (bands && tuning::fillsBands(*bands, dispatcher.launch.domain.extent[1]))
    return bands;
  return dispatcher.findEntry(EntryKind::Lanes);
}

bool takesChunks(EntryKind kind) {
  return kind == EntryKind::Lanes || kind == EntryKind::Runs || kind == EntryKind::LaneBands;
}

const abi::Entry &chooseEntry(const Dispatcher &dispatcher, const Layout &layout) {
  const Launch &launch = dispatcher.launch;
  if (!dispatcher.mayUseTunedEntries() || groupSizeOf(launch.kernel) != 0)
    return dispatcher.generalEntry();
  const abi::Entry *same =
      layout.contiguous && layout.atStart ? dispatcher.findEntry(EntryKind::Same) : nullptr;
  if (same && tuning::isTooSmallForLanes(launch.kernel, *same, std::to_array(launch.domain.extent)))
    return *same;
  const abi::Entry *chunked =
      tuning::prefersLanes(dispatcher.device) ? chunkedEntry(dispatcher) : nullptr;
  if (chunked && dispatcher.hasEarned(*chunked))
    return *chunked;
  return same ? *same : dispatcher.generalEntry();
}

abi::InputView inputView(const View &view, const abi::Domain &domain) {
  abi::InputView input{view, {}, {}};
  for (unsigned axis = 0; axis < 4; ++axis) {
    const Word shape = domain.shape[axis];
    input.whole[axis] = view.extent[axis] / shape;
    if (const unsigned __int128 rest = view.extent[axis] % shape)
      input.fraction[axis] = static_cast<Word>(((rest << 64) + shape - 1) / shape);
  }
  return input;
}

Bytes viewsBlock(const Launch &launch, const abi::Domain &domain, bool flattened) {
  Bytes block(launch.kernel.views.size);
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const abi::Parameter &parameter = launch.kernel.parameters[i];
    View view = launch.bindings[i].region.view;
    if (flattened) {
      const Word offset = view.offset;
      view = denseView(rowOf(countOf(view)));
      view.offset = offset;
    }
    if (isInput(parameter.role)) {
      const abi::InputView input = inputView(view, domain);
      std::memcpy(&block[parameter.offset], &input, sizeof input);
    } else if (isOutput(parameter.role)) {
      std::memcpy(&block[parameter.offset], &view, sizeof view);
    }
  }
  return block;
}

Range declaredGroups(const Dispatcher &dispatcher, const Program &program, const Size3 &items) {
  const abi::Kernel &kernel = dispatcher.launch.kernel;
  const Size3 group{kernel.groupSize[0], kernel.groupSize[1], kernel.groupSize[2]};
  if (groupSizeOf(kernel) > program.groupLimit())
    fail("its groups have ", groupSizeOf(kernel), " elements, but ", dispatcher.device.name,
         " can run only ", program.groupLimit(), " of this kernel together");
  for (unsigned axis = 0; axis < 3; ++axis)
    if (group[axis] > dispatcher.device.groupLimits[axis])
      fail("its groups have ", group[axis], " elements in ", "xyz"[axis], ", but ",
           dispatcher.device.name, " allows ", dispatcher.device.groupLimits[axis]);
  return {hasLinearGroups(kernel) ? Size3{items[0] * items[1] * items[2], 1, 1} : items, group};
}

} // namespace

void dispatchMap(Dispatcher &dispatcher) {
  const Launch &launch = dispatcher.launch;
  const abi::Kernel &kernel = launch.kernel;
  const Layout layout = layoutOf(launch);
  const abi::Entry &entry = chooseEntry(dispatcher, layout);
  const Word count = countOf(std::to_array(launch.domain.shape));
  Program &program = dispatcher.program(entry, count);

  abi::Domain domain = launch.domain;
  const bool grouped = groupSizeOf(kernel) != 0;
  const bool flattened = layout.contiguous && !kernel.usesPosition && !grouped;
  if (flattened) {
    store(domain.extent, rowOf(count));
    store(domain.shape, rowOf(count));
  }

  const Word *extent = domain.extent;
  const auto itemsOf = [&](Word columns, Word rows) {
    return Size3{divideUp(extent[0], columns), divideUp(extent[1], rows), extent[2] * extent[3]};
  };
  Range range{};
  if (grouped) {
    range = declaredGroups(dispatcher, program, itemsOf(1, 1));
  } else if (takesChunks(entry.kind)) {
    const auto [columns, rows] =
        tuning::laneChunk(dispatcher.device, kernel, entry, std::to_array(domain.extent));
    domain.chunk[0] = columns;
    domain.chunk[1] = rows;
    range = {itemsOf(columns, rows), {1, 1, 1}};
  } else {
    range.items =
        entry.kind == EntryKind::Same ? itemsOf(entry.columns, entry.rows) : itemsOf(1, 1);
    range.group = tuning::groupFor(dispatcher.device, kernel, range.items, program.groupLimit());
  }

  const Bytes views =
      entry.kind == EntryKind::Same ? Bytes() : viewsBlock(launch, domain, flattened);
  dispatcher.dispatch(entry, program, domain, views, launch.bindings, range);
}

} // namespace brook::detail
