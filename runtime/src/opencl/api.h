// OpenCL's C API, with every status checked and every handle owned.
#pragma once

#include "base/error.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <type_traits>

namespace brook::detail {

/// CL_MEM_OBJECT_ALLOCATION_FAILURE, which freeing other buffers may mend.
class OutOfMemory : public Error {
public:
  using Error::Error;
};

[[noreturn]] void failOpencl(cl_int status, const char *function);

inline void require(cl_int status, const char *function) {
  if (status != CL_SUCCESS)
    failOpencl(status, function);
}

/// Calls a function that returns a status.
#define CL_CALL(function, ...) ::brook::detail::require(function(__VA_ARGS__), #function)

/// Calls a function that returns a result and takes the status last.
#define CL_MAKE(function, ...)                                                                     \
  [&] {                                                                                            \
    cl_int madeStatus = CL_SUCCESS;                                                                \
    auto *made = function(__VA_ARGS__, &madeStatus);                                               \
    ::brook::detail::require(madeStatus, #function);                                               \
    return made;                                                                                   \
  }()

/// A release can fail only for a bad handle or a dead driver, and there is nothing to do then.
template <auto release> struct Releaser {
  template <class Handle> void operator()(Handle handle) const { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;

/// Calls a clGet...Info function for a value of fixed size, or for a std::string.
template <class T, class Function, class... Keys>
T queryInfo(const char *name, Function function, Keys... keys) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    size_t size = 0;
    require(function(keys..., 0, nullptr, &size), name);
    value.resize(size);
    require(function(keys..., size, value.data(), nullptr), name);
    value.resize(std::char_traits<char>::length(value.c_str()));
  } else {
    require(function(keys..., sizeof value, &value, nullptr), name);
  }
  return value;
}

#define CL_INFO(T, function, ...) ::brook::detail::queryInfo<T>(#function, function, __VA_ARGS__)

/// Throws if the command failed.
bool isComplete(cl_event event);

} // namespace brook::detail
