# Finds ANTLR's tool and its C++ runtime, whose versions must agree.

find_program(BROOK_ANTLR antlr4)
find_path(BROOK_ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime)
find_library(BROOK_ANTLR_LIBRARY antlr4-runtime)

# Sets `result` to MAJOR.MINOR, or to nothing if the runtime's files do not say.
function(brook_antlr_runtime_version result)
  if(EXISTS "${BROOK_ANTLR_INCLUDE}/Version.h")
    file(STRINGS "${BROOK_ANTLR_INCLUDE}/Version.h" text REGEX "define ANTLRCPP_VERSION_M")
    string(REGEX MATCH "MAJOR ([0-9]+).*MINOR ([0-9]+)" found "${text}")
  else()
    # The headers of 4.9 hold no version.
    file(REAL_PATH "${BROOK_ANTLR_LIBRARY}" file)
    string(REGEX MATCH "\\.so\\.([0-9]+)\\.([0-9]+)" found "${file}")
  endif()
  if(found)
    set(${result} "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}" PARENT_SCOPE)
  endif()
endfunction()

function(brook_check_antlr)
  set(runtime_packages libantlr4-runtime-dev antlr-cpp-runtime)
  brook_require(BROOK_ANTLR "ANTLR's tool, antlr4" antlr4 antlr)
  brook_require(BROOK_ANTLR_INCLUDE "antlr4-runtime.h" ${runtime_packages})
  brook_require(BROOK_ANTLR_LIBRARY "ANTLR's C++ runtime library" ${runtime_packages})
  if(NOT BROOK_ANTLR)
    return()
  endif()

  execute_process(COMMAND "${BROOK_ANTLR}" OUTPUT_VARIABLE text ERROR_VARIABLE text)
  if(NOT text MATCHES "Version ([0-9]+\\.[0-9]+)")
    string(REGEX MATCH "[^\n]+" text "${text}")
    brook_problem("${BROOK_ANTLR} does not run. It needs Java, and says '${text}'."
      default-jre-headless openjdk)
    return()
  endif()
  set(tool ${CMAKE_MATCH_1})
  set(runtime "")
  brook_antlr_runtime_version(runtime)
  # Debian 12 pairs this tool with this runtime, and they work together.
  if(tool VERSION_EQUAL 4.7 AND runtime VERSION_EQUAL 4.9)
    set(tool 4.9)
  endif()
  set(BROOK_ANTLR_VERSION ${tool} PARENT_SCOPE)
  brook_require_version("ANTLR (${BROOK_ANTLR})" ${tool} 4.9 4.13 antlr4 antlr=4.13)
  # Earlier runtimes of 4.9 lack a header that this tool's code needs.
  if(text MATCHES "Version 4\\.9\\.3" AND NOT EXISTS "${BROOK_ANTLR_INCLUDE}/support/Casts.h")
    set(tool 4.9.3)
  endif()
  if(runtime AND NOT runtime VERSION_EQUAL tool)
    brook_problem("ANTLR's tool (${BROOK_ANTLR}) is version ${tool}, but its C++ runtime \
(${BROOK_ANTLR_INCLUDE}) is ${runtime}. They must agree."
      "antlr4 libantlr4-runtime-dev" "antlr=4.13 antlr-cpp-runtime=4.13")
  endif()
endfunction()

brook_check_antlr()
