// The forms of kernels on one device: lowered when first asked about, and built when first needed.
#pragma once

#include "codegen/Form.h"
#include "opencl/program.h"

namespace brook::detail {

/// What the driver is told, to build code that holds this kernel.
std::string buildOptions(const DeviceInfo &device, const Kernel &kernel, bool optimiser);

/// One kernel under one schedule. Until it is built, its Specialiser's mutex guards it.
class DeviceForm {
public:
  DeviceForm(Queue &queue, const Kernel &kernel, const brcc::Schedule &schedule, bool optimiser)
      : kernel(kernel), schedule(schedule), queue_(queue), optimiser_(optimiser) {}

  bool isBuilt() const { return program_ != nullptr; }
  /// What building it would still take: nothing if that is done, or its binary is in the cache.
  double buildSeconds();
  /// Throws if it cannot be built, or does not fit the device.
  void build();
  /// Its OpenCL C; empty if it cannot be lowered.
  std::string source();

  // Once it is built.
  const brcc::Lowered &lowered() const { return form_->lowered; }
  Program &program() const { return *program_; }
  /// What the names of its files in BRT_DUMP start with.
  const std::string &dumpName() const { return dumpName_; }

  const Kernel &kernel;
  const brcc::Schedule schedule;
  /// Why it cannot run, so that launches no longer ask for it; empty if it can.
  std::string failure;
  /// If it was built, but its group is too large: the driver's limit for it.
  std::optional<size_t> groupLimit;

private:
  void lower();
  std::string options() const;

  Queue &queue_;
  /// The driver's.
  const bool optimiser_;
  std::unique_ptr<brcc::Form> form_;
  /// The IR after each step, kept for BRT_DUMP.
  std::string steps_;
  std::string dumpName_;
  std::optional<double> buildSeconds_;
  std::unique_ptr<Program> program_;
};

/// A kernel has few schedules, whatever the shapes of its launches, so this stays small.
class DeviceForms {
public:
  DeviceForms(Queue &queue, const Kernel &kernel) : queue_(queue), kernel_(kernel) {}

  DeviceForm &find(const brcc::Schedule &schedule, bool optimiser);

private:
  Queue &queue_;
  const Kernel &kernel_;
  std::map<std::pair<bool, brcc::Schedule>, DeviceForm> forms_;
};

} // namespace brook::detail
