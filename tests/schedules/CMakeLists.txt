# Random kernels under random schedules, against their plain forms. Run either program without
# arguments for its usage. They are two because Clang and an OpenCL driver cannot share a process.

file(GLOB sources CONFIGURE_DEPENDS [A-Z]*.cpp)
add_library(schedule_tester STATIC ${sources})
target_link_libraries(schedule_tester PUBLIC interpreter random_tester brcc_codegen)

add_executable(schedules-interpreted interpreted.cpp)
target_link_libraries(schedules-interpreted
  PRIVATE schedule_tester brcc_frontend brcc_validate)

add_executable(schedules-on-device on_device.cpp)
target_link_libraries(schedules-on-device PRIVATE schedule_tester brook)
brook_use_runtime_internals(schedules-on-device)

set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
add_test(NAME schedules/interpreted COMMAND schedules-interpreted 1 1500 4)

function(add_device_test suffix first count)
  add_test(NAME schedules/modules${suffix} COMMAND schedules-interpreted ${first} ${count} 1 "${modules}")
  add_test(NAME schedules/on-device${suffix} COMMAND schedules-on-device ${first} ${count} 1 "${modules}")
  set_tests_properties(schedules/modules${suffix} PROPERTIES FIXTURES_SETUP modules${suffix})
  set_tests_properties(schedules/on-device${suffix} PROPERTIES
    FIXTURES_REQUIRED modules${suffix} ENVIRONMENT "${BROOK_TEST_CACHE};BRT_RUNTIME=opencl")
endfunction()

add_device_test("" 1 12)
foreach(pattern RANGE 1 5)
  add_device_test(-pattern-${pattern} ${pattern}000000 2)
endforeach()
