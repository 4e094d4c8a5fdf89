# Each NAME.br must print NAME.out: on the reference back end, on OpenCL as a user runs it and
# in each candidate's fast forms with lanes off and on, and under Oclgrind, which reports bad
# accesses and races. It must print the same on several ranks.
file(GLOB programs CONFIGURE_DEPENDS *.br)
set(cpu BRT_RUNTIME=cpu)
set(default BRT_RUNTIME=opencl)
set(scalar BRT_RUNTIME=opencl BRT_LANES=0 BRT_CANDIDATE=1)
set(lanes BRT_RUNTIME=opencl BRT_LANES=1 BRT_CANDIDATE=1)
set(oclgrind "${BROOK_OCLGRIND}" --data-races --local-mem-size 49152)
set(oclgrind_scalar ${scalar} ${oclgrind})
set(oclgrind_lanes ${lanes} ${oclgrind})

add_custom_target(test-programs)

foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  cmake_path(REPLACE_EXTENSION source .out OUTPUT_VARIABLE expected)
  add_executable(program_${name})
  add_dependencies(test-programs program_${name})
  set(options -w)
  if(name MATCHES "^vendor_")
    list(APPEND options -fvendor-math)
  endif()
  brook_add_sources(program_${name} "${source}" OPTIONS ${options})
  target_compile_options(program_${name} PRIVATE -O1 -Wno-implicit-fallthrough)
  set_target_properties(program_${name} PROPERTIES
    CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  # Oclgrind interprets, so millions of elements take it too long; billions take the others too long.
  set(modes cpu default scalar lanes)
  if(name MATCHES "^huge_")
    set(modes lanes)
  elseif(NOT name MATCHES "^(large_|reductions$)")
    list(APPEND modes oclgrind_scalar oclgrind_lanes)
  endif()
  foreach(mode IN LISTS modes)
    if(mode MATCHES "^oclgrind" AND NOT BROOK_OCLGRIND)
      brook_skip_test(programs.${name}.${mode} Oclgrind)
      continue()
    endif()
    add_test(NAME programs.${name}.${mode}
      COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expect-output" "${expected}"
              env "${BROOK_TEST_CACHE}" ${${mode}} "$<TARGET_FILE:program_${name}>")
  endforeach()
  if(NOT name MATCHES "^huge_")
    add_test(NAME programs.${name}.candidates
      COMMAND env "${BROOK_TEST_CACHE}" BRT_RUNTIME=opencl
              "${CMAKE_CURRENT_SOURCE_DIR}/each-candidate" "${expected}" "$<TARGET_FILE:program_${name}>")
    # These have built the first candidates.
    set_tests_properties(programs.${name}.candidates
      PROPERTIES DEPENDS "programs.${name}.scalar;programs.${name}.lanes")
    brook_add_ranks_test(programs.${name}.ranks "$<TARGET_FILE:program_${name}>")
  endif()
endforeach()
