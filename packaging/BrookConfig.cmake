# find_package(Brook) gives brook_add_sources and the targets Brook::brcc, Brook::brook and
# Brook::shared.
cmake_policy(VERSION 3.25)

foreach(component IN LISTS Brook_FIND_COMPONENTS)
  set(Brook_${component}_FOUND FALSE)
  if(component MATCHES "^(brcc|brook|shared)$")
    set(Brook_${component}_FOUND TRUE)
  elseif(Brook_FIND_REQUIRED_${component})
    set(Brook_FOUND FALSE)
    set(Brook_NOT_FOUND_MESSAGE "Brook has no component '${component}', only brcc, brook and shared")
    return()
  endif()
endforeach()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/BrookTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/BrookSources.cmake")
