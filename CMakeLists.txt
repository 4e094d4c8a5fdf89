cmake_minimum_required(VERSION 3.25)
project(Brook VERSION 0.1.0 LANGUAGES C CXX)

option(BROOK_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BROOK_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(BROOK_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Build.cmake)
include(cmake/Clang.cmake)
include(cmake/BrookSources.cmake)

add_subdirectory(grammar)
add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(frontend)
add_subdirectory(codegen)
add_subdirectory(driver)
add_subdirectory(runtime)

if(BROOK_INSTALL)
  add_subdirectory(packaging)
endif()

if(BROOK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
