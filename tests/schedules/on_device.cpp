#include "codegen/emit/OpenCL.h"
#include "device/devices.h"
#include "ir/module/Module.h"
#include "opencl/queue.h"
#include "tests/schedules/Comparison.h"

#include <algorithm>
#include <fstream>

namespace {

using namespace brook::detail;
using brcc::testing::Options;
using HostBuffer = brcc::testing::Buffer;

constexpr const char *usage = R"(usage: schedules-on-device FIRST COUNT SCHEDULES FOLDER

Runs each of COUNT random kernels, from the seed FIRST, on the OpenCL device that BRT_DEVICE chooses:
in its plain form, and under SCHEDULES random schedules. schedules-interpreted fills the folder.
)";

/// Runs each dispatch by itself, from host memory and back.
class Driver {
public:
  explicit Driver(const DeviceInfo &device) : queue_(device) {}

  void dispatch(const ir::Module &module, const brcc::Lowered &lowered, const brcc::Step &step,
                std::span<HostBuffer *const> arguments) {
    const auto printed =
        brcc::opencl::print(module, {lowered.entry}, {step.schedule.wide, queue_.device.target});
    const OwnedKernel kernel(
        CL_MAKE(clCreateKernel, built(printed.source), printed.entryNames[0].c_str()));
    std::map<HostBuffer *, OwnedMemory> memories;
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      Bytes &bytes = arguments[i]->bytes;
      if (i == 0 && !lowered.blockInBuffer) {
        CL_CALL(clSetKernelArg, kernel.get(), i, bytes.size(), bytes.data());
        continue;
      }
      OwnedMemory &memory = memories[arguments[i]];
      if (!memory)
        memory.reset(CL_MAKE(clCreateBuffer, queue_.context(), CL_MEM_COPY_HOST_PTR, bytes.size(),
                             bytes.data()));
      cl_mem handle = memory.get();
      CL_CALL(clSetKernelArg, kernel.get(), i, sizeof(cl_mem), static_cast<void *>(&handle));
    }
    Size3 items = step.range.items;
    for (unsigned axis = 0; axis < 3; ++axis)
      items[axis] = roundUp(items[axis], step.range.group[axis]);
    CL_CALL(clEnqueueNDRangeKernel, queue_.get(), kernel.get(), 3, nullptr, items.data(),
            step.range.group.data(), 0, nullptr, nullptr);
    for (auto &[buffer, memory] : memories) {
      CL_CALL(clEnqueueReadBuffer, queue_.get(), memory.get(), CL_TRUE, 0, buffer->bytes.size(),
              buffer->bytes.data(), 0, nullptr, nullptr);
      std::ranges::fill(buffer->isSet, 1);
    }
  }

  void forgetPrograms() { programs_.clear(); }

private:
  cl_program built(const std::string &source) {
    OwnedProgram &program = programs_[source];
    if (!program) {
      const char *text = source.c_str();
      program.reset(CL_MAKE(clCreateProgramWithSource, queue_.context(), 1, &text, nullptr));
      CL_CALL(clBuildProgram, program.get(), 1, &queue_.device.id,
              "-w -cl-fp32-correctly-rounded-divide-sqrt", nullptr, nullptr);
    }
    return program.get();
  }

  Queue queue_;
  std::map<std::string, OwnedProgram> programs_;
};

} // namespace

int main(int argc, char **argv) {
  const Options options(argc, argv, usage);
  const DeviceInfo &device = defaultDevice().info.value();
  Driver driver(device);
  const auto chooseTarget = [&](fuzz::Dice &dice) {
    brcc::Target target = device.target;
    target.prefersLanes = device.isTested && dice.percent(target.isCpu ? 60 : 20);
    return target;
  };
  brcc::testing::Tally tally;
  for (int seed = options.first; seed < options.first + options.count; ++seed) {
    fuzz::Sketch sketch;
    fuzz::generateTest(seed, sketch);
    const std::ifstream file(text(options.folder, '/', seed, ".module"), std::ios::binary);
    const ir::Module module = ir::readModule(text(file.rdbuf()));
    tally.compare(seed, module.kernels.back(), sketch, options.schedules, chooseTarget,
                  [&](const auto &...step) { driver.dispatch(module, step...); });
    driver.forgetPrograms();
  }
  return tally.finish();
}
