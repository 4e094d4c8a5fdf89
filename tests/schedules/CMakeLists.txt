# Random kernels under random schedules, against their plain forms. Run either program without
# arguments for its usage. They are two because Clang and an OpenCL driver cannot share a process.

add_library(schedule_tester STATIC Comparison.cpp RandomLaunch.cpp RandomSchedule.cpp Run.cpp)
target_link_libraries(schedule_tester PUBLIC interpreter random_tester brcc_codegen)

add_executable(schedules-interpreted interpreted.cpp)
target_link_libraries(schedules-interpreted
  PRIVATE schedule_tester brcc_frontend brcc_validate)

add_executable(schedules-on-device on_device.cpp)
target_link_libraries(schedules-on-device PRIVATE schedule_tester brook)
brook_use_runtime_internals(schedules-on-device)

set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
add_test(NAME schedules/interpreted COMMAND schedules-interpreted 1 1000 4)
add_test(NAME schedules/modules COMMAND schedules-interpreted 1 12 1 "${modules}")
add_test(NAME schedules/on-device COMMAND schedules-on-device 1 12 1 "${modules}")
set_tests_properties(schedules/modules PROPERTIES FIXTURES_SETUP schedule_modules)
set_tests_properties(schedules/on-device PROPERTIES
  FIXTURES_REQUIRED schedule_modules ENVIRONMENT "${BROOK_TEST_CACHE};BRT_RUNTIME=opencl")
