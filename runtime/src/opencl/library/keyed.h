// Runs reduceByKey and inclusiveScanByKey on a device.
#pragma once

#include "codegen/lower/KeyedScan.h"
#include "opencl/program.h"

namespace brook::detail {

class KeyedFolder {
public:
  KeyedFolder(Backend &backend, Queue &queue) : backend_(backend), queue_(queue) {}

  /// Waits for the device if it must count the runs, or if the operation can report.
  FoldedRuns run(const KeyedFold &fold, const Mode &mode);

private:
  class Job;

  /// One stage for one operation.
  struct Built {
    ir::Module arena;
    brcc::Lowered lowered;
    std::unique_ptr<Program> program;
  };

  const Built &build(const Kernel &operation, const brcc::keyed::Variant &variant, bool optimiser);

  Backend &backend_;
  Queue &queue_;
  std::mutex mutex_;
  std::map<std::tuple<const Kernel *, brcc::keyed::Variant, bool>, Built> built_;
};

} // namespace brook::detail
