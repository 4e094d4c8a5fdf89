// The forms of kernels on one device: lowered when first asked about, and built when first needed.
#pragma once

#include "codegen/Form.h"
#include "opencl/program.h"

namespace brook::detail {

/// One kernel under one schedule. Any thread may use it.
class DeviceForm {
public:
  DeviceForm(Queue &queue, const Kernel &kernel, const brcc::Schedule &schedule, bool optimiser)
      : kernel(kernel), schedule(schedule), queue_(queue), optimiser_(optimiser) {}

  bool isBuilt() const { return built_.load(std::memory_order_acquire); }
  /// What building it would still take: nothing if that is done, or its binary is in the cache.
  double buildSeconds();
  /// Throws if it cannot be built, or does not fit the device.
  void build();

  // Once it is built.
  const brcc::Lowered &lowered() const { return form_->lowered; }
  Program &program() const { return *program_; }
  /// What the names of its files in BRT_DUMP start with.
  const std::string &dumpName() const { return dumpName_; }

  const Kernel &kernel;
  const brcc::Schedule schedule;
  /// It could not be made, so launches no longer ask for it.
  std::atomic<bool> failed = false;
  /// The most work-items of a group. The driver tells only after a build, even one that does not
  /// fit.
  std::atomic<size_t> groupLimit = SIZE_MAX;

private:
  void lower();
  std::string options() const;

  Queue &queue_;
  /// The driver's.
  const bool optimiser_;
  std::mutex mutex_;
  std::unique_ptr<brcc::Form> form_;
  /// The IR after each step, kept for BRT_DUMP.
  std::string steps_;
  std::string dumpName_;
  std::optional<double> buildSeconds_;
  std::unique_ptr<Program> program_;
  std::atomic<bool> built_ = false;
};

/// A kernel has few schedules, whatever the shapes of its launches, so this stays small.
class DeviceForms {
public:
  explicit DeviceForms(Queue &queue) : queue_(queue) {}

  DeviceForm &find(const Kernel &kernel, const brcc::Schedule &schedule, bool optimiser);

private:
  Queue &queue_;
  std::mutex mutex_;
  std::map<std::tuple<const Kernel *, bool, brcc::Schedule>, DeviceForm> forms_;
};

} // namespace brook::detail
