#include "codegen/schedule/Schedule.h"
#include "support/Text.h"

namespace brcc {
namespace {

const char *nameOf(Task task) {
  switch (task) {
  case Task::Map: return "map";
  case Task::Fold: return "fold";
  case Task::FoldRows: return "rows";
  case Task::FoldBlocks: return "blocks";
  case Task::Scan: break;
  }
  return "scan";
}

} // namespace

std::string labelOf(const Schedule &schedule) {
  if (const char *label = nullptr;
      withSharing(schedule.sharing, [&](const auto &way) { label = labelOf(way); }))
    return label;
  const char *manner = schedule.checked      ? "checked"
                       : !schedule.optimised ? "plain"
                       : schedule.lanes > 1  ? "lanes"
                       : schedule.chunked    ? "chunks"
                       : schedule.polls > 0  ? "one_pass"
                       : schedule.group > 0  ? "groups"
                       : schedule.dense      ? "same"
                                             : "any";
  return schedule.task == Task::Map ? manner : cat(nameOf(schedule.task), '_', manner);
}

std::string print(const Schedule &schedule) {
  // A new field must be named here, or this does not compile.
  const auto &[task, optimised, checked, wide, dense, light, chunked, jammed, lanes, vector,
               columns, rows, group, piece, lookAhead, block, tuple, polls, backwards, gaps,
               computesInput, sharing] = schedule;
  std::string shared;
  if (task == Task::FoldBlocks)
    shared = cat("block ", block.width, " by ", block.height, "\nragged ", block.ragged, '\n');
  if (tuple > 1)
    shared += cat("tuple ", tuple, '\n');
  if (task == Task::Scan)
    shared = cat("polls ", polls, "\nbackwards ", backwards, '\n');
  if (gaps)
    shared += cat("gaps ", *gaps, '\n');
  if (computesInput)
    shared += "computes its input\n";
  withSharing(sharing, [&](const auto &way) { shared += cat("sharing ", describe(way), '\n'); });
  return cat("task ", nameOf(task), "\noptimised ", optimised, "\nchecked ", checked, "\nwide ",
             wide, "\ndense ", dense, "\nlight ", light, "\nchunked ", chunked, "\njammed ", jammed,
             "\nlanes ", lanes, "\nvector ", vector, "\ncolumns ", columns, "\nrows ", rows,
             "\ngroup ", group, "\npiece ", piece, "\nlook-ahead ", lookAhead, '\n', shared);
}

} // namespace brcc
