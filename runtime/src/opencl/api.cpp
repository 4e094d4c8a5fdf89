#include "opencl/api.h"

#include <algorithm>

#include "base/error.h"

namespace brook::detail {
namespace {

struct Status {
  cl_int code;
  const char *name;
  const char *meaning;
};

#define STATUS(code, meaning) {code, #code, meaning}
/// Those that the calls of this runtime can return.
constexpr Status statuses[] = {
    STATUS(CL_DEVICE_NOT_FOUND, "there is no such device"),
    STATUS(CL_DEVICE_NOT_AVAILABLE, "the device is lost or in use"),
    STATUS(CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"),
    STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory"),
    STATUS(CL_OUT_OF_RESOURCES, "the device ran out of resources, or was reset"),
    STATUS(CL_OUT_OF_HOST_MEMORY, "the driver is out of host memory"),
    STATUS(CL_PROFILING_INFO_NOT_AVAILABLE, "the driver has no timing of a command"),
    STATUS(CL_MEM_COPY_OVERLAP, "the two sides of a copy overlap"),
    STATUS(CL_BUILD_PROGRAM_FAILURE, "the driver could not build a kernel"),
    STATUS(CL_MAP_FAILURE, "the driver could not map a buffer into the host's memory"),
    STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the device refuses a buffer's alignment"),
    STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "earlier work on the device failed"),
    STATUS(CL_INVALID_VALUE, "the driver refuses a value"),
    STATUS(CL_INVALID_DEVICE_TYPE, "the driver does not know the type of device"),
    STATUS(CL_INVALID_PLATFORM, "the platform is lost"),
    STATUS(CL_INVALID_DEVICE, "the device is lost"),
    STATUS(CL_INVALID_CONTEXT, "the device's context is lost"),
    STATUS(CL_INVALID_QUEUE_PROPERTIES, "the device cannot time its commands"),
    STATUS(CL_INVALID_COMMAND_QUEUE, "the device is lost"),
    STATUS(CL_INVALID_HOST_PTR, "the driver refuses the host's memory"),
    STATUS(CL_INVALID_MEM_OBJECT, "a buffer is lost"),
    STATUS(CL_INVALID_BINARY, "the driver refuses a compiled kernel"),
    STATUS(CL_INVALID_BUILD_OPTIONS, "the driver refuses the options of a build"),
    STATUS(CL_INVALID_PROGRAM, "a compiled kernel is lost"),
    STATUS(CL_INVALID_PROGRAM_EXECUTABLE, "the driver made no code for the kernel"),
    STATUS(CL_INVALID_KERNEL_NAME, "the driver's build lacks the kernel"),
    STATUS(CL_INVALID_KERNEL_DEFINITION, "the driver's builds of the kernel disagree"),
    STATUS(CL_INVALID_KERNEL, "the kernel is lost"),
    STATUS(CL_INVALID_ARG_INDEX, "the driver counts fewer arguments"),
    STATUS(CL_INVALID_ARG_VALUE, "the driver refuses an argument"),
    STATUS(CL_INVALID_ARG_SIZE, "the driver gives an argument another size"),
    STATUS(CL_INVALID_KERNEL_ARGS, "the driver misses an argument"),
    STATUS(CL_INVALID_WORK_DIMENSION, "the device refuses three dimensions"),
    STATUS(CL_INVALID_WORK_GROUP_SIZE, "the device refuses the group size"),
    STATUS(CL_INVALID_WORK_ITEM_SIZE, "the device refuses one dimension of the group"),
    STATUS(CL_INVALID_GLOBAL_OFFSET, "the launch starts too far out for the device"),
    STATUS(CL_INVALID_EVENT_WAIT_LIST, "an earlier command is lost"),
    STATUS(CL_INVALID_EVENT, "an earlier command is lost"),
    STATUS(CL_INVALID_OPERATION, "the driver cannot do that now"),
    STATUS(CL_INVALID_BUFFER_SIZE, "the buffer is too large for the device"),
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE, "the launch is too large for the device"),
    STATUS(CL_INVALID_PROPERTY, "the driver refuses a property of the context")};
#undef STATUS

std::string explain(cl_int status) {
  const Status *known = std::ranges::find(statuses, status, &Status::code);
  if (known == std::end(statuses))
    return text("the driver failed with a status of its own (", status, ")");
  return text(known->meaning, " (", known->name, ")");
}

} // namespace

void failOpencl(cl_int status, const char *function) {
  const std::string message = text(function, " failed: ", explain(status));
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    throw OutOfMemory(message);
  throw Error(message);
}

bool isComplete(cl_event event) {
  const auto status = CL_INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status < 0)
    failOpencl(status, "a command");
  return status == CL_COMPLETE;
}

} // namespace brook::detail
