# Each NAME.br must print NAME.out: on the reference back end, and on OpenCL with lanes off and on.
file(GLOB programs CONFIGURE_DEPENDS *.br "${BROOK_MORE_TESTS}/programs/*.br")
set(expect "${CMAKE_CURRENT_SOURCE_DIR}/expect-output")
set(cpu BRT_RUNTIME=cpu)
set(scalar BRT_RUNTIME=opencl BRT_LANES=0)
set(lanes BRT_RUNTIME=opencl BRT_LANES=1)

foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  cmake_path(REPLACE_EXTENSION source .out OUTPUT_VARIABLE expected)
  add_executable(program_${name})
  brook_add_sources(program_${name} "${source}" OPTIONS -w)
  set_target_properties(program_${name} PROPERTIES
    CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  foreach(mode IN ITEMS cpu scalar lanes)
    add_test(NAME programs.${name}.${mode} COMMAND "${expect}" "${expected}" "$<TARGET_FILE:program_${name}>")
    set_tests_properties(programs.${name}.${mode} PROPERTIES ENVIRONMENT "${${mode}};${BROOK_TEST_CACHE}")
  endforeach()
endforeach()
