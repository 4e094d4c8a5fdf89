find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_path(BROOK_XXHASH_INCLUDE xxhash.h REQUIRED)

set(sources
  src/base/backend.cpp
  src/base/elements.cpp
  src/base/error.cpp
  src/base/files.cpp
  src/base/geometry.cpp
  src/base/settings.cpp
  src/base/shutdown.cpp
  src/c_functions.cpp
  src/debug/check.cpp
  src/debug/compare.cpp
  src/debug/print.cpp
  src/debug/profile.cpp
  src/debug/reproducer.cpp
  src/debug/verify.cpp
  src/devices.cpp
  src/launch/binding.cpp
  src/launch/call.cpp
  src/launch/domain.cpp
  src/launch/execute.cpp
  src/launch/indexed_operators.cpp
  src/launch/launch.cpp
  src/launch/tickets.cpp
  src/launch/vout.cpp
  src/launch/warnings.cpp
  src/library/operation.cpp
  src/library/reorder.cpp
  src/library/scan.cpp
  src/opencl/api.cpp
  src/opencl/backend.cpp
  src/opencl/binary_cache.cpp
  src/opencl/device_log.cpp
  src/opencl/discovery.cpp
  src/opencl/dispatcher.cpp
  src/opencl/library/library.cpp
  src/opencl/library/sort.cpp
  src/opencl/limits.cpp
  src/opencl/map.cpp
  src/opencl/pool.cpp
  src/opencl/program.cpp
  src/opencl/queue.cpp
  src/opencl/reduce.cpp
  src/opencl/scan.cpp
  src/opencl/staging.cpp
  src/opencl/transfers.cpp
  src/reference/backend.cpp
  src/reference/fibers.cpp
  src/reference/map.cpp
  src/reference/observer.cpp
  src/reference/reduce.cpp
  src/reference/reorder.cpp
  src/reference/scan.cpp
  src/stream/creation.cpp
  src/stream/errors.cpp
  src/stream/interface.cpp
  src/stream/operators.cpp
  src/stream/state.cpp
  src/stream/storage.cpp
  src/stream/stream.cpp)

# Lets a target use the runtime's private headers.
function(brook_use_runtime_internals target)
  target_include_directories(${target} PRIVATE "${Brook_SOURCE_DIR}/runtime/src")
  target_include_directories(${target} SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}")
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
endfunction()

add_library(brook STATIC ${sources})
add_library(Brook::brook ALIAS brook)
set_target_properties(brook PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(brook PUBLIC cxx_std_17)
target_compile_options(brook PRIVATE -fno-semantic-interposition)
target_include_directories(brook
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:include>")
target_include_directories(brook SYSTEM PRIVATE "${BROOK_XXHASH_INCLUDE}")
# An installed runtime needs only the OpenCL loader, not its development files.
target_link_libraries(brook PUBLIC Threads::Threads
  PRIVATE "$<BUILD_INTERFACE:OpenCL::OpenCL>" "$<INSTALL_INTERFACE:-l:libOpenCL.so.1>")
brook_use_runtime_internals(brook)
brook_embed(brook src/debug/reproduce.c.in src/opencl/library/counts.cl src/opencl/library/flags.cl
  src/opencl/library/move.cl src/opencl/library/sort.cl src/opencl/library/self_test.cl)

add_executable(brook-devices tools/devices.cpp)
target_link_libraries(brook-devices PRIVATE brook)
brook_use_runtime_internals(brook-devices)
