# One program that uses its kernels in every way that the two old toolchains offered.
add_custom_command(
  OUTPUT particles.hpp
  COMMAND Brook::brcc -p ps30 -o particles "${CMAKE_CURRENT_SOURCE_DIR}/particles.brh"
  DEPENDS particles.brh Brook::brcc)
add_executable(compat main.cpp own_intrinsics.cpp stanford.cpp particles.hpp)
brook_add_sources(compat particles.br OPTIONS -Werror -k -A -p fp40 -f cgc -a 6800 -w 512)
brook_add_sources(compat tables.br OPTIONS -Werror -r -pp -w3 -e -DBIAS=100)
set_target_properties(compat PROPERTIES
  CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(compat PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

foreach(runtime IN ITEMS cpu ogl)
  add_test(NAME compat.${runtime}
    COMMAND "${PROJECT_SOURCE_DIR}/tests/programs/expect-output"
            "${CMAKE_CURRENT_SOURCE_DIR}/expected.out" "$<TARGET_FILE:compat>")
  set_tests_properties(compat.${runtime} PROPERTIES ENVIRONMENT "BRT_RUNTIME=${runtime};${BROOK_TEST_CACHE}")
endforeach()

add_test(NAME compat.flags COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/old-flags" "$<TARGET_FILE:Brook::brcc>")
