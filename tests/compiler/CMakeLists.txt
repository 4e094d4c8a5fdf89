# Units of the compiler. They link Clang, so they must never share a process with the runtime.
file(GLOB units CONFIGURE_DEPENDS *_test.cpp)
add_executable(compiler-tests main.cpp math_test.cpp ${units})
target_link_libraries(compiler-tests PRIVATE schedule_tester fuzz_trial doctest::doctest)
set_target_properties(compiler-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME compiler.units COMMAND compiler-tests)
