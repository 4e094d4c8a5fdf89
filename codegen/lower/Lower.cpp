#include "codegen/lower/Lower.h"
#include "codegen/lower/Tasks.h"

#include <bit>
#include <cstring>

namespace brcc {
namespace {

using namespace lowering;

void lowerTask(Entry &entry) {
  const Schedule &schedule = entry.schedule;
  if (withSharing(schedule.sharing, [&](const auto &way) { mapWith(entry, way); }))
    return;
  if (entry.kernel.fusion && schedule.task == Task::Map)
    throw LoweringFailure("calls in stages have no plain form");
  switch (schedule.task) {
  case Task::Map: return schedule.chunked ? mapInChunks(entry) : mapInTiles(entry);
  case Task::Fold:
    if (schedule.group > 0)
      return foldInGroups(entry);
    return schedule.lanes > 1 ? foldColumnsInLanes(entry) : foldAlone(entry);
  case Task::FoldRows:
    if (schedule.group > 0)
      return foldInGroups(entry);
    return schedule.rows > 1 ? foldRowInEachLane(entry) : foldRowsInLanes(entry);
  case Task::FoldBlocks:
    return schedule.chunked ? foldBlocksInChunks(entry) : foldBlocksInTiles(entry);
  case Task::Scan: return schedule.group > 0 ? scanInGroups(entry) : scanAlone(entry);
  }
}

} // namespace

Lowered lower(ir::Module &arena, const ir::Kernel &kernel, const Schedule &schedule,
              const Target &target, const StepObserver &observe) {
  Entry entry(arena, kernel, runPipeline(arena, kernel, schedule, observe), schedule, target);
  lowerTask(entry);
  Lowered lowered = entry.complete();
  if (observe)
    observe("lower", *lowered.entry);
  return lowered;
}

std::vector<std::byte> Lowered::packSizes(const Step &step) const {
  static_assert(std::endian::native == std::endian::little, "a narrow field takes a word's start");
  std::vector<std::byte> block(blockSize);
  for (const SizeField &field : sizes) {
    geometry::Word number = field.value(step);
    std::memcpy(&block[field.offset], &number, field.size);
  }
  return block;
}

} // namespace brcc
