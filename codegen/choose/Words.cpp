#include "codegen/choose/Words.h"
#include "support/Text.h"

namespace brcc {
namespace {

std::string wordsForMap(const Schedule &s) {
  if (s.lanes > 1)
    return cat(s.lanes, " elements in vector lanes",
               s.jammed ? cat(", with ", s.rows, " rows in one loop") : "");
  if (s.chunked)
    return "a chunk of elements for each thread";
  if (s.jammed)
    return cat(s.rows, " rows in one loop");
  if (s.vector > 1)
    return cat(s.vector, " adjacent elements in each load and store");
  if (s.rows * s.columns > 1)
    return cat(s.rows * s.columns, s.columns == 1 ? " rows" : " elements", " for each work-item");
  return "one element for each work-item";
}

std::string whatIsCombined(const Schedule &s) {
  switch (s.task) {
  case Task::Scan: return cat("scans pieces of ", s.piece, s.polls > 0 ? " in one pass" : "");
  case Task::FoldRows: return cat("folds rows in pieces of ", s.piece);
  case Task::FoldBlocks: return cat("folds blocks of ", s.block.width * s.block.height * s.piece);
  case Task::Fold:
  case Task::Map: break;
  }
  return cat("folds columns in pieces of ", s.piece);
}

std::string wordsForTree(const Schedule &s) {
  std::string words = whatIsCombined(s);
  if (s.tuple > 1)
    words += cat(", ", s.tuple, " columns as one");
  if (s.group > 0)
    words += cat(", in groups of ", s.group);
  if (s.lanes > 1)
    words += cat(", in ", s.lanes, " vector lanes");
  if (unsigned run = s.vector * s.columns; run * s.rows > 1)
    words += cat(", ", s.rows, " by ", run, " at a time");
  return words;
}

} // namespace

std::string inWords(const Schedule &schedule) {
  if (std::string words;
      withSharing(schedule.sharing, [&](const auto &way) { words = describe(way); }))
    return words;
  return schedule.task == Task::Map ? wordsForMap(schedule) : wordsForTree(schedule);
}

} // namespace brcc
