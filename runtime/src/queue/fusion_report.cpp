#include "queue/fusion_report.h"

#include "queue/fused_launch.h"

#include <algorithm>

namespace brook::detail {
namespace {

const char *mannerOf(fusion::Kind kind) {
  switch (kind) {
  case fusion::Kind::Maps: return "as one map";
  case fusion::Kind::IntoFold: return "with the maps inside the reduction or scan";
  case fusion::Kind::Rows: return "along rows";
  case fusion::Kind::Tiles: break;
  }
  return "in tiles";
}

/// Null if it is no obstacle.
const char *clauseFor(FlushCause cause) {
  switch (cause) {
  case FlushCause::HostAccess:
  case FlushCause::SmallUpload: return "a stream was transferred, copied or sorted";
  case FlushCause::Wait: return "the program waited";
  case FlushCause::Error: return "the program asked for an error, or made one";
  case FlushCause::Result: return "the host needed its result";
  case FlushCause::DirectCall: return "the next call could not wait";
  case FlushCause::OtherThread: return "another thread made a call";
  case FlushCause::Idle: return "the program turned to other work";
  case FlushCause::Full:
  case FlushCause::Old:
  case FlushCause::Exit: break;
  }
  return nullptr;
}

std::string byCount(const std::map<std::string, Word> &counts, const char *one, const char *many) {
  std::vector<std::pair<std::string, Word>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, Word>::second);
  std::string lines;
  for (const auto &[line, count] : sorted)
    lines += text("  ", counted(count, one, many), ": ", line, '\n');
  return lines;
}

} // namespace

void FusionReport::count(std::map<std::string, Word> &counts, const std::string &line) {
  const std::lock_guard lock(mutex_);
  ++counts[line];
}

void FusionReport::countFused(const std::vector<const Kernel *> &kernels, fusion::Kind kind) {
  count(fused_, text("fused ", mannerOf(kind), ": ", formatCalls(kernels)));
}

void FusionReport::countApart(const std::vector<const Kernel *> &kernels,
                              const std::string &reason) {
  count(stopped_, text("not fused, because ", reason, ": ", formatCalls(kernels)));
}

void FusionReport::countObstacle(const Kernel &before, const Kernel &after, const char *reason) {
  count(stopped_, text(formatCalls({&after}), " did not join ", formatCalls({&before}),
                       ", because ", reason));
}

void FusionReport::countFlush(const Kernel &last, FlushCause cause) {
  if (const char *clause = clauseFor(cause))
    count(stopped_, text("nothing joined ", formatCalls({&last}), ", because ", clause));
}

std::string FusionReport::print() const {
  const std::lock_guard lock(mutex_);
  return byCount(fused_, "launch", "launches") + byCount(stopped_, "time", "times");
}

} // namespace brook::detail
