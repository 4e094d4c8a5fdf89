#include "opencl/program.h"

#include "base/error.h"
#include "base/shutdown.h"
#include "opencl/binary_cache.h"
#include "opencl/tuning/memory.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// Null if the driver no longer takes the binary.
OwnedProgram loadBinary(const Queue &queue, const std::string &binary, const std::string &options) {
  const profile::Span span({profile::Activity::Build, "from the cache"}, 0);
  const size_t size = binary.size();
  const auto *data = reinterpret_cast<const unsigned char *>(binary.data());
  cl_int status = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithBinary(queue.context(), 1, &queue.device.id, &size, &data,
                                                 nullptr, &status));
  if (status != CL_SUCCESS || clBuildProgram(program.get(), 1, &queue.device.id, options.c_str(),
                                             nullptr, nullptr) != CL_SUCCESS)
    return nullptr;
  return program;
}

std::string binaryOf(cl_program program) {
  std::string binary(CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char *data = binary.data();
  CL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof data, static_cast<void *>(&data),
          nullptr);
  return binary;
}

OwnedProgram build(const Queue &queue, const std::string &source, const std::string &options) {
  const CacheEntry cached(queue.device, source, options);
  const std::optional<File> turn = cached.takeTurn();
  if (const auto binary = cached.load())
    if (OwnedProgram program = loadBinary(queue, *binary, options))
      return program;

  const profile::Span span({profile::Activity::Build, "from source"}, 0);
  const char *text = source.c_str();
  OwnedProgram program(CL_MAKE(clCreateProgramWithSource, queue.context(), 1, &text, nullptr));
  const cl_int status =
      clBuildProgram(program.get(), 1, &queue.device.id, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    fail("the driver of ", queue.device.name, " could not build it; BRT_OPT=0 or BRT_RUNTIME=cpu ",
         "may get round that. Its log says:\n",
         CL_INFO(std::string, clGetProgramBuildInfo, program.get(), queue.device.id,
                 CL_PROGRAM_BUILD_LOG));
  require(status, "clBuildProgram");
  if (cached.enabled())
    cached.save(binaryOf(program.get()));
  return program;
}

/// Some drivers find only at the first dispatch that a group or its memory does not fit.
void requireAccepted(cl_int status) {
  try {
    require(status, "clEnqueueNDRangeKernel");
  } catch (const Error &error) {
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
        status == CL_OUT_OF_RESOURCES)
      throw Refused(error.what());
    throw;
  }
}

} // namespace

Program::Program(Queue &queue, std::string text, std::string flags, std::string entryName)
    : source(std::move(text)), options(std::move(flags)), name(std::move(entryName)), queue_(queue),
      program_(build(queue, source, options)) {
  instances_.push_back(makeInstance());
  groupLimit_ = CL_INFO(size_t, clGetKernelWorkGroupInfo, instances_[0].kernel.get(),
                        queue.device.id, CL_KERNEL_WORK_GROUP_SIZE);
  localBytes_ = CL_INFO(cl_ulong, clGetKernelWorkGroupInfo, instances_[0].kernel.get(),
                        queue.device.id, CL_KERNEL_LOCAL_MEM_SIZE);
}

Program::Instance Program::makeInstance() const {
  return {OwnedKernel(CL_MAKE(clCreateKernel, program_.get(), name.c_str())), {}};
}

bool Program::Setting::holds(const KernelArgument &argument) const {
  if (argument.region)
    return serial == deviceBuffer(*argument.region).serial;
  return bytes.size() == argument.bytes.size() &&
         std::memcmp(bytes.data(), argument.bytes.data(), bytes.size()) == 0;
}

template <class Set>
cl_kernel Program::withArguments(std::span<const KernelArgument> arguments, Set set) {
  auto chosen = std::ranges::find_if(instances_, [&](const Instance &each) {
    return each.settings.empty() || std::ranges::equal(each.settings, arguments, &Setting::holds);
  });
  if (chosen == instances_.end())
    chosen = instances_.size() < tuning::readyArgumentSets
                 ? instances_.insert(chosen, makeInstance())
                 : instances_.begin();
  std::rotate(chosen, chosen + 1, instances_.end());

  auto &[kernel, settings] = instances_.back();
  settings.resize(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    settings[i].bytes.reserve(arguments[i].bytes.size());
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    if (settings[i].holds(arguments[i]))
      continue;
    const auto &[region, bytes] = arguments[i];
    settings[i].serial = 0;
    settings[i].bytes.clear();
    if (region) {
      cl_mem memory = memoryOf(*region);
      set(kernel.get(), i, sizeof(cl_mem), static_cast<void *>(&memory));
      settings[i].serial = deviceBuffer(*region).serial;
    } else {
      set(kernel.get(), i, bytes.size(), bytes.data());
      settings[i].bytes.assign(bytes.begin(), bytes.end());
    }
  }
  return kernel.get();
}

// Nothing that the caller could mend may go wrong with it.
bool Program::mayBePosted(std::span<const KernelArgument> arguments, const Range &range) const {
  return dispatched_ && range.items[0] * range.items[1] * range.items[2] < tuning::flushItems &&
         std::ranges::all_of(
             arguments,
             [](const KernelArgument &each) {
               return !each.region || deviceBuffer(*each.region).isPlaced;
             });
}

void Program::post(std::span<const KernelArgument> arguments, const Range &range) {
  queue_.post([&](Courier::Parcel &parcel) {
    parcel.range = range;
    for (unsigned axis = 0; axis < 3; ++axis)
      parcel.range.items[axis] = roundUp(range.items[axis], range.group[axis]);
    // An argument that is noted as set must reach the driver, so nothing may throw halfway.
    size_t bytes = 0;
    for (const KernelArgument &each : arguments)
      bytes += each.bytes.size() + sizeof(cl_mem);
    parcel.values.reserve(bytes);
    parcel.arguments.reserve(arguments.size());
    parcel.kernel =
        withArguments(arguments, [&](cl_kernel, cl_uint index, size_t size, const void *value) {
          parcel.setArgument(index, size, value);
        });
  });
}

void Program::enqueue(std::span<const KernelArgument> arguments, const Range &range,
                      const char *label, Stopwatch *stopwatch, bool *accepted) {
  // NVIDIA's limits on a grid. No stream reaches the one in x.
  const Size3 most{SIZE_MAX, 65535 * range.group[1], 65535 * range.group[2]};
  const Size3 &items = range.items;
  const std::lock_guard lock(mutex_);
  if (!program_)
    throw Refused("the driver has refused it before");
  if (!stopwatch && mayBePosted(arguments, range) && queue_.prefersPosting()) {
    if (accepted)
      *accepted = true;
    return post(arguments, range);
  }
  queue_.awaitPosted();
  cl_kernel kernel =
      withArguments(arguments, [](cl_kernel own, cl_uint index, size_t size, const void *value) {
        CL_CALL(clSetKernelArg, own, index, size, value);
      });
  const bool isFirst = !dispatched_;
  Size3 offset{};
  for (offset[2] = 0; offset[2] < items[2]; offset[2] += most[2])
    for (offset[1] = 0; offset[1] < items[1]; offset[1] += most[1]) {
      Size3 size;
      for (unsigned axis = 0; axis < 3; ++axis)
        size[axis] = roundUp(std::min(most[axis], items[axis] - offset[axis]), range.group[axis]);
      const auto send = [&](cl_event *event) {
        const cl_int status =
            clEnqueueNDRangeKernel(queue_.get(stopwatch), kernel, 3, offset.data(), size.data(),
                                   range.group.data(), 0, nullptr, event);
        dispatched_ ? require(status, "clEnqueueNDRangeKernel") : requireAccepted(status);
        dispatched_ = true;
        if (accepted)
          *accepted = true;
      };
      queue_.submit({profile::Activity::Kernel, label}, send, stopwatch);
    }
  for (const KernelArgument &each : arguments)
    if (each.region)
      deviceBuffer(*each.region).isPlaced.store(true, std::memory_order_release);
  if (stopwatch || items[0] * items[1] * items[2] >= tuning::flushItems)
    queue_.flush();
  // PoCL compiles on its own threads at the first dispatch, and makes static objects as it goes.
  if (isFirst && queue_.device.isCpu()) {
    const profile::Waiting waiting("a kernel's first run");
    queue_.finishUnlessInterrupted();
    drainBeforeExistingStatics();
  }
}

void Program::retire() {
  const std::lock_guard lock(mutex_);
  queue_.awaitPosted();
  instances_.clear();
  program_.reset();
}

Program &Programs::builtin(const char *source, const char *name, const std::string &macros) {
  std::unique_lock table(mutex_);
  Slot &slot = slots_[name + macros];
  table.unlock();
  const std::lock_guard lock(slot.mutex);
  if (!slot.program)
    slot.program = std::make_unique<Program>(queue_, source, "-w" + macros, name);
  return *slot.program;
}

} // namespace brook::detail
