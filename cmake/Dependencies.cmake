# Finds all that brcc and the runtime are built with.

include("${CMAKE_CURRENT_LIST_DIR}/Requirements.cmake")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12 OR
   CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  brook_problem("${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}, which is too old: \
brcc needs GCC 12 or Clang 19, or later." g++ gxx)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/Clang.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Antlr.cmake")

find_path(BROOK_MSGPACK_INCLUDE msgpack.hpp)
brook_require(BROOK_MSGPACK_INCLUDE msgpack.hpp libmsgpack-cxx-dev msgpack-cxx)
find_path(BROOK_XXHASH_INCLUDE xxhash.h)
brook_require(BROOK_XXHASH_INCLUDE xxhash.h libxxhash-dev xxhash)
find_package(OpenCL QUIET)
brook_require(OpenCL_INCLUDE_DIR "OpenCL's headers" ocl-icd-opencl-dev opencl-headers)
brook_require(OpenCL_LIBRARY "the OpenCL loader, libOpenCL.so" ocl-icd-opencl-dev ocl-icd)
# Only the header: a program loads the library if it distributes.
find_path(BROOK_MPI_INCLUDE mpi_portable_platform.h PATH_SUFFIXES openmpi)
brook_require(BROOK_MPI_INCLUDE "Open MPI's headers" libopenmpi-dev openmpi)

brook_report_problems("build brcc"
  "scripts/build installs Debian's packages, and environment.yml lists conda-forge's.")
message(STATUS "Building brcc with LLVM ${BROOK_LLVM_VERSION} and ANTLR ${BROOK_ANTLR_VERSION}")

# A program with the property BROOK_STATIC gets the archives in NAME_archives in place of `shared`.
function(brook_import name include shared)
  add_library(${name} INTERFACE IMPORTED)
  add_library(${name}_archives INTERFACE IMPORTED)
  target_include_directories(${name} INTERFACE "${include}")
  target_link_libraries(${name}
    INTERFACE "$<IF:$<BOOL:$<TARGET_PROPERTY:BROOK_STATIC>>,${name}_archives,${shared}>" ${ARGN})
endfunction()

brook_import(brcc_llvm "${BROOK_LLVM_INCLUDE}" "${BROOK_LLVM_LIBRARY}")
brook_import(brcc_clang "${BROOK_LLVM_INCLUDE}" "${BROOK_CLANG_LIBRARY}" brcc_llvm)
brook_import(brcc_antlr "${BROOK_ANTLR_INCLUDE}" "${BROOK_ANTLR_LIBRARY}")
