# find_package(Brook) gives brook_add_sources and the targets Brook::brcc and Brook::brook.
cmake_policy(VERSION 3.25)

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/BrookTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/BrookSources.cmake")
