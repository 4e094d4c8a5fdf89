#include "opencl/dispatcher.h"

#include "opencl/device_log.h"
#include "opencl/dump.h"
#include "opencl/limits.h"
#include "opencl/recording.h"

#include <algorithm>

namespace brook::detail {
namespace {

size_t recordMemory(Recording &recording, const std::shared_ptr<Buffer> &buffer) {
  auto &memories = recording.memories;
  const size_t index =
      std::ranges::find(memories, buffer, &Recording::Memory::buffer) - memories.begin();
  if (index == memories.size())
    memories.push_back({buffer, downloaded({buffer, denseView(rowOf(buffer->bytes)), 1})});
  return index;
}

void record(Recording &recording, const Program &program, std::span<const KernelArgument> arguments,
            const Range &range) {
  Recording::Dispatch dispatch{program.source, program.options, program.name, {}, range};
  for (const auto &[region, bytes] : arguments)
    if (region)
      dispatch.arguments.emplace_back(recordMemory(recording, region->buffer));
    else
      dispatch.arguments.emplace_back(Bytes(bytes.begin(), bytes.end()));
  recording.dispatches.push_back(std::move(dispatch));
}

bool writesOnlyTemporaries(const Kernel &kernel, const brcc::Step &step) {
  const std::optional<unsigned> result = findParameter(kernel, Role::Reduce);
  return result && step.operands[*result].buffer >= kernel.parameters.size();
}

class Dispatcher {
public:
  Dispatcher(Backend &backend, const Launch &launch, const Mode &mode, const brcc::Plan &plan)
      : backend_(backend), launch_(launch), mode_(mode) {
    for (const Word elements : plan.temporaries)
      temporaries_.push_back(allocateRegion(
          backend, rowOf(elements),
          launch.kernel.parameters[*findParameter(launch.kernel, Role::Reduce)].type.size));
    if (plan.firstValue)
      backend.upload(temporaries_[*plan.firstValue], launch.scan->first.data());
  }

  /// `sizes` is the step's block without its constants.
  void send(const brcc::Step &step, const DeviceForm &form, const Bytes &sizes,
            Stopwatch *stopwatch) {
    const brcc::Lowered &lowered = form.lowered();
    Bytes own;
    if (lowered.entry->effects.reports)
      own = lowered.packSizes(withLog(withSafeStores(step)));
    else if (step.bypassesCache && writesOffLine())
      own = lowered.packSizes(withSafeStores(step));
    else if (!lowered.constants.empty())
      own = sizes;
    for (const auto [offset, size, parameter] : lowered.constants)
      std::memcpy(&own[offset], launch_.bindings[parameter].constant, size);
    const Bytes &block = own.empty() ? sizes : own;
    Region spilled;
    if (lowered.blockInBuffer)
      spilled = uploadedRegion(backend_, rowOf(block.size()), 1, block.data());

    std::vector<KernelArgument> arguments;
    arguments.reserve(lowered.arguments.size());
    for (const auto [kind, operand] : lowered.arguments)
      switch (kind) {
      case Passed::Block: arguments.push_back({spilled.buffer ? &spilled : nullptr, block}); break;
      case Passed::Operand: arguments.push_back({&regionOf(step.operands[operand]), {}}); break;
      case Passed::Log: arguments.push_back({&log_->region(), {}}); break;
      case Passed::Watch: arguments.push_back({&watch(), {}}); break;
      }

    Program &program = form.program();
    const Range range = brcc::shrunkTo(step.range, program.groupLimit());
    if (mode_.recording)
      record(*mode_.recording, program, arguments, range);
    if (!form.dumpName().empty())
      dumpDispatch(launch_, form.dumpName(), range);
    program.enqueue(arguments, range, launch_.kernel.name, stopwatch, &launch_.isUnderWay);
  }

  void requireWholeLoops(const DeviceInfo &device) const {
    if (watch_.buffer && (mode_.check || brcc::mayTakeManyTurns(launch_.kernel.prospects())))
      requireUncutLoops(device, watch_);
  }

  Log takeLog() const { return log_ ? log_->read() : Log{}; }

private:
  using Passed = brcc::EntryArgument::Kind;

  const Region &regionOf(const brcc::Operand &operand) const {
    const size_t parameters = launch_.bindings.size();
    return operand.buffer < parameters ? launch_.bindings[operand.buffer].region
                                       : temporaries_[operand.buffer - parameters];
  }

  /// Stores that bypass the cache count on a buffer that starts where the driver's own do.
  bool writesOffLine() const {
    for (unsigned i = 0; i < launch_.bindings.size(); ++i)
      if (const Region &region = launch_.bindings[i].region;
          region.buffer && isWritten(launch_.kernel.parameters[i].role) &&
          reinterpret_cast<uintptr_t>(deviceBuffer(region).borrowed) % sizeof(cl_double16) != 0)
        return true;
    return false;
  }

  brcc::Step withSafeStores(brcc::Step step) const {
    step.bypassesCache &= !writesOffLine();
    return step;
  }

  brcc::Step withLog(brcc::Step step) {
    if (!log_)
      log_.emplace(backend_, launch_, mode_.check);
    for (unsigned i = 0; i < launch_.bindings.size(); ++i)
      step.operands[i].owners = log_->ownersOf(i);
    return step;
  }

  const Region &watch() {
    if (!watch_.buffer)
      watch_ = zeroedRegion(backend_, rowOf(2), sizeof(cl_uint));
    return watch_;
  }

  Backend &backend_;
  const Launch &launch_;
  const Mode &mode_;
  std::vector<Region> temporaries_;
  std::optional<DeviceLog> log_;
  Region watch_{};
};

} // namespace

Log dispatchPlan(Backend &backend, const DeviceInfo &device, const Launch &launch, const Mode &mode,
                 const DevicePlan &built, Stopwatch *stopwatch) {
  Dispatcher dispatcher(backend, launch, mode, built.plan);
  for (size_t i = 0; i < built.forms.size(); ++i)
    try {
      dispatcher.send(built.plan.steps[i], *built.forms[i], built.blocks[i], stopwatch);
    } catch (Refused &refused) {
      refused.step = i;
      refused.leftTrace =
          !std::ranges::all_of(std::span(built.plan.steps).first(i), [&](auto &step) {
            return writesOnlyTemporaries(launch.kernel, step);
          });
      throw;
    }
  dispatcher.requireWholeLoops(device);
  Log log = dispatcher.takeLog();
  log.wasSpecialised = built.isSpecialised;
  return log;
}

} // namespace brook::detail
