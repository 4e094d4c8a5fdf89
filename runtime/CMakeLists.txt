find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" src/*.cpp)

# Lets a target use the runtime's private headers.
function(brook_use_runtime_internals target)
  target_include_directories(${target} PRIVATE "${Brook_SOURCE_DIR}" "${Brook_SOURCE_DIR}/runtime/src")
  target_include_directories(${target} SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}" "${BROOK_MPI_INCLUDE}")
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
endfunction()

# The math functions for the host. No flag of the builder's may change their bits.
add_executable(brook-write-math tools/write_math.cpp)
target_link_libraries(brook-write-math PRIVATE brcc_host_files)
set_target_properties(brook-write-math PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_custom_command(OUTPUT math.cpp COMMAND brook-write-math math.cpp DEPENDS brook-write-math)
add_library(brook_math OBJECT "${CMAKE_CURRENT_BINARY_DIR}/math.cpp")
set_target_properties(brook_math PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(brook_math PUBLIC include)
target_compile_options(brook_math
  PRIVATE -O2 -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math
          -Wno-unused-parameter -Wno-unused-variable)

# One archive holds the code generator too, so that a link line needs nothing more.
add_library(brook STATIC ${sources} $<TARGET_OBJECTS:brcc_codegen_objects>
  $<TARGET_OBJECTS:brcc_ir_objects> $<TARGET_OBJECTS:brcc_support_objects>
  $<TARGET_OBJECTS:brook_math>)
add_library(Brook::brook ALIAS brook)
set_target_properties(brook PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(brook PUBLIC cxx_std_17)
target_compile_options(brook PRIVATE -fno-semantic-interposition)
target_include_directories(brook
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:include>")
# An installed runtime needs only the OpenCL loader, not its development files.
target_link_libraries(brook PUBLIC Threads::Threads
  PRIVATE "$<BUILD_INTERFACE:OpenCL::OpenCL>" "$<INSTALL_INTERFACE:-l:libOpenCL.so.1>")
brook_use_runtime_internals(brook)
brook_embed(brook src/debug/reproduce.c.in src/opencl/library/counts.cl src/opencl/library/flags.cl
  src/opencl/library/move.cl src/opencl/library/sort.cl src/opencl/library/self_test.cl)
brook_embed(brook src/opencl/fill.cl)

# The same code as libbrook.so.1. No libbrook.so leads to it, so that -lbrook means the archive.
file(CONFIGURE OUTPUT shared.cpp CONTENT "")
add_library(brook_shared SHARED "${CMAKE_CURRENT_BINARY_DIR}/shared.cpp")
add_library(Brook::shared ALIAS brook_shared)
set_target_properties(brook_shared PROPERTIES OUTPUT_NAME brook SUFFIX .so.1 EXPORT_NAME shared
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(brook_shared
  INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(brook_shared PRIVATE "$<BUILD_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,brook>>")
# It has threads and exit handlers, so it must never be unloaded.
target_link_options(brook_shared PRIVATE LINKER:-Bsymbolic-functions,-z,nodelete,-z,defs)

add_executable(brook-devices tools/devices.cpp)
target_link_libraries(brook-devices PRIVATE brook)
brook_use_runtime_internals(brook-devices)
