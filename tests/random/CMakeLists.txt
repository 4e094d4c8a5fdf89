# brook-random compares the back ends on random kernels. Run it without arguments for its options.

add_library(random_tester STATIC
  cxx/declarations.cpp cxx/expressions.cpp cxx/functions.cpp cxx/lookup.cpp cxx/records.cpp
  cxx/scalars.cpp cxx/statements.cpp
  generator/expressions.cpp generator/launch.cpp generator/map.cpp generator/node.cpp
  generator/pattern.cpp generator/patterns.cpp generator/reduction.cpp
  generator/statements.cpp generator/types.cpp
  runner/judge.cpp runner/process.cpp runner/shrink.cpp)
target_include_directories(random_tester PUBLIC .)
# Its time goes to the compilers that it runs, so optimising it would only slow the build.
target_compile_options(random_tester PRIVATE -O0)

add_executable(brook-random main.cpp)
target_link_libraries(brook-random PRIVATE random_tester)
brook_embed(brook-random host.h shared.h)
target_compile_options(brook-random PRIVATE -O0)
add_dependencies(brook-random brcc brook)

add_executable(random_tester_test tester_test.cpp)
target_link_libraries(random_tester_test PRIVATE random_tester)
add_test(NAME random/tester COMMAND random_tester_test)

add_test(NAME random/kernels
  COMMAND brook-random test "${CMAKE_CURRENT_BINARY_DIR}/work" --count=24 --batch=12 --jobs=2 --shrink=30)
set_tests_properties(random/kernels PROPERTIES PROCESSORS 2)

add_test(NAME random/functions
  COMMAND brook-random test "${CMAKE_CURRENT_BINARY_DIR}/functions" --cxx --count=6 --batch=3 --jobs=2 --shrink=0)
set_tests_properties(random/functions PROPERTIES PROCESSORS 2)
