#include "opencl/api.h"

#include "base/error.h"

namespace brook::detail {
namespace {

std::string explain(cl_int status) {
  switch (status) {
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    return "the device is out of memory (CL_MEM_OBJECT_ALLOCATION_FAILURE)";
  case CL_OUT_OF_HOST_MEMORY: return "the driver is out of host memory (CL_OUT_OF_HOST_MEMORY)";
  case CL_OUT_OF_RESOURCES:
    return "the device ran out of resources, or was reset (CL_OUT_OF_RESOURCES)";
  case CL_DEVICE_NOT_AVAILABLE: return "the device is lost or in use (CL_DEVICE_NOT_AVAILABLE)";
  case CL_INVALID_COMMAND_QUEUE: return "the device is lost (CL_INVALID_COMMAND_QUEUE)";
  case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    return "earlier work on the device failed (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)";
  case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler (CL_COMPILER_NOT_AVAILABLE)";
  case CL_INVALID_BUFFER_SIZE:
    return "the buffer is too large for the device (CL_INVALID_BUFFER_SIZE)";
  case CL_INVALID_WORK_GROUP_SIZE:
    return "the device refuses the group size (CL_INVALID_WORK_GROUP_SIZE)";
  default: return text("OpenCL status ", status);
  }
}

} // namespace

void failOpencl(cl_int status, const char *function) {
  fail(function, " failed: ", explain(status));
}

bool isComplete(cl_event event) {
  const auto status = CL_INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status < 0)
    failOpencl(status, "a command");
  return status == CL_COMPLETE;
}

} // namespace brook::detail
