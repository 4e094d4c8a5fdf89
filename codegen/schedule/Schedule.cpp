#include "codegen/schedule/Schedule.h"
#include "support/Text.h"

namespace brcc {
namespace {

const char *nameOf(Task task) {
  switch (task) {
  case Task::Map: return "map";
  case Task::Fold: return "fold";
  case Task::FoldRows: return "rows";
  case Task::Scan: break;
  }
  return "scan";
}

} // namespace

std::string labelOf(const Schedule &schedule) {
  const char *manner = schedule.checked      ? "checked"
                       : !schedule.optimised ? "plain"
                       : schedule.lanes > 1  ? "lanes"
                       : schedule.chunked    ? "chunks"
                       : schedule.group > 0  ? "groups"
                       : schedule.dense      ? "same"
                                             : "any";
  return schedule.task == Task::Map ? manner : cat(nameOf(schedule.task), '_', manner);
}

std::string print(const Schedule &schedule) {
  // A new field must be named here, or this does not compile.
  const auto &[task, optimised, checked, wide, dense, light, chunked, jammed, lanes, vector,
               columns, rows, group, piece, lookAhead] = schedule;
  return cat("task ", nameOf(task), "\noptimised ", optimised, "\nchecked ", checked, "\nwide ",
             wide, "\ndense ", dense, "\nlight ", light, "\nchunked ", chunked, "\njammed ", jammed,
             "\nlanes ", lanes, "\nvector ", vector, "\ncolumns ", columns, "\nrows ", rows,
             "\ngroup ", group, "\npiece ", piece, "\nlook-ahead ", lookAhead, '\n');
}

} // namespace brcc
