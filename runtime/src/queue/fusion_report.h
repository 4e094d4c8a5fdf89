// What BRT_PROFILE says of fusion on one device.
#pragma once

#include "codegen/fuse/Recipe.h"
#include "queue/window.h"

namespace brook::detail {

class FusionReport {
public:
  void countFused(const std::vector<const Kernel *> &kernels, fusion::Kind kind);
  /// Calls that could have been fused ran one by one.
  void countApart(const std::vector<const Kernel *> &kernels, const std::string &reason);
  /// A call did not join the one before it.
  void countObstacle(const Kernel &before, const Kernel &after, const char *reason);
  /// No call could join this one any more.
  void countFlush(const Kernel &last, FlushCause cause);

  std::string print() const;

private:
  void count(std::map<std::string, Word> &counts, const std::string &line);

  mutable std::mutex mutex_;
  std::map<std::string, Word> fused_, stopped_;
};

} // namespace brook::detail
