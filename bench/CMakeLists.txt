# The benchmark suite. Only `bench/run`, or asking for the target brook-bench, builds it.

find_package(OpenCL REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_program(BROOK_ISPC ispc)
find_package(CUDAToolkit QUIET)
set(BROOK_ISPC_TARGET avx2-i32x16 CACHE STRING "ISPC's target: 16 lanes, as in brcc's CPU code")
set(BROOK_CUDA_ARCHITECTURE sm_90 CACHE STRING "The GPU that the CUDA peers are built for")

add_executable(brook-bench EXCLUDE_FROM_ALL
  harness/main.cpp harness/native.cpp harness/opencl.cpp harness/report.cpp harness/targets.cpp
  harness/python.cpp harness/timing.cpp harness/trial.cpp harness/boost_compute.cpp harness/ispc_tasks.cpp)
target_include_directories(brook-bench PRIVATE harness)
target_compile_definitions(brook-bench PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(brook-bench SYSTEM PRIVATE "${BROOK_BOOST_INCLUDE}")
target_link_libraries(brook-bench PRIVATE OpenCL::OpenCL)
brook_embed(brook-bench harness/tree_reduction.cl)

# The Python peers lie beside the program, so that the two can be taken to another machine.
file(GLOB scripts CONFIGURE_DEPENDS python/*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME)
  configure_file("${script}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/brook-bench-python/${name}" COPYONLY)
endforeach()

set(peers OpenCL Boost.Compute)
if(OpenMP_CXX_FOUND)
  list(APPEND peers OpenMP)
  target_link_libraries(brook-bench PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(brook-bench PRIVATE -Wno-unknown-pragmas)
endif()
if(BROOK_ISPC AND OpenMP_CXX_FOUND)
  list(APPEND peers ISPC)
  target_compile_definitions(brook-bench PRIVATE BENCH_HAS_ISPC)
endif()
if(TARGET CUDA::cublas AND TARGET CUDA::cusparse)
  list(APPEND peers CUDA)
  target_compile_definitions(brook-bench PRIVATE BENCH_HAS_CUDA)
  target_link_libraries(brook-bench PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusparse)
endif()
list(JOIN peers ", " peer_names)
message(STATUS "Benchmark peers: ${peer_names}")

# Compiles one file with another compiler, which writes its dependencies to the file after -MF.
function(bench_add_object source)
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(name "${source}" NAME)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND ${ARGN} -I "${CMAKE_CURRENT_SOURCE_DIR}/harness" -MF "${object}.d" -MT "${object}"
            "${source}" -o "${object}"
    DEPENDS "${source}" DEPFILE "${object}.d" VERBATIM)
  target_sources(brook-bench PRIVATE "${object}")
endfunction()

# None of these flags changes a result: division and square root stay IEEE 754.
set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}" -c -MD -O3 -std=c++20 "-arch=${BROOK_CUDA_ARCHITECTURE}")
set(ispc "${BROOK_ISPC}" -M -O3 --pic --wno-perf "--target=${BROOK_ISPC_TARGET}")
set(openmp_flags -O3 -march=native -ffp-contract=fast -fno-math-errno -fno-trapping-math
                 -Wno-unknown-pragmas)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND openmp_flags -mprefer-vector-width=256)
endif()

if(CUDA IN_LIST peers)
  bench_add_object(harness/cuda.cu ${nvcc})
endif()

# In a workload's folder, a file's ending says whose it is.
foreach(workload matmul transpose sum convolve stencil histogram spmv scan sort totals keyed chains
                 filters solver triad argmax black_scholes mandelbrot blur nbody md5 bitonic launches
                 transfers math)
  file(GLOB files CONFIGURE_DEPENDS "${workload}/*")
  foreach(file IN LISTS files)
    if(file MATCHES "/(vendor|fast)_math\\.br$")
      brook_add_sources(brook-bench "${file}" OPTIONS -f${CMAKE_MATCH_1}-math)
    elseif(file MATCHES "\\.br$")
      brook_add_sources(brook-bench "${file}")
    elseif(file MATCHES "\\.(cl|h)$")
      brook_embed(brook-bench "${file}")
    elseif(file MATCHES "\\.cu$" AND CUDA IN_LIST peers)
      bench_add_object("${file}" ${nvcc})
    elseif(file MATCHES "\\.ispc$" AND ISPC IN_LIST peers)
      bench_add_object("${file}" ${ispc})
    elseif(file MATCHES "_openmp\\.cpp$" AND OpenMP IN_LIST peers)
      target_sources(brook-bench PRIVATE "${file}")
      set_source_files_properties("${file}" PROPERTIES COMPILE_OPTIONS "${openmp_flags}")
    elseif(file MATCHES "/workload\\.cpp$")
      target_sources(brook-bench PRIVATE "${file}")
    endif()
  endforeach()
endforeach()

# The programs that ranks/run runs.
add_custom_target(brook-ranks-bench)
foreach(name IN ITEMS plain by_hand)
  string(REPLACE _ - target brook-ranks-${name})
  add_executable(${target} EXCLUDE_FROM_ALL)
  brook_add_sources(${target} ranks/${name}.br)
  target_include_directories(${target} PRIVATE ranks)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(brook-ranks-bench ${target})
endforeach()
target_link_libraries(brook-ranks-by-hand PRIVATE MPI::MPI_C)
