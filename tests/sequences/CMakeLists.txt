# brook-sequences compares random sequences of calls with and without fusion. Run it without
# arguments for its usage.

add_executable(brook-sequences Catalogue.cpp Player.cpp Proxy.cpp main.cpp)
brook_add_sources(brook-sequences gathers.br maps.br OPTIONS -w)
target_link_libraries(brook-sequences PRIVATE schedule_tester brook)
brook_use_runtime_internals(brook-sequences)

add_test(NAME sequences/interpreted COMMAND brook-sequences interpreter 0 2000)
add_test(NAME sequences/on-device COMMAND brook-sequences device 0 20)
set_tests_properties(sequences/on-device PROPERTIES ENVIRONMENT "${BROOK_TEST_CACHE};BRT_RUNTIME=opencl")
