find_program(BROOK_ANTLR antlr4 REQUIRED)
find_path(BROOK_ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(BROOK_ANTLR_LIBRARY antlr4-runtime REQUIRED)

set(generated "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_command(
  OUTPUT "${generated}/BrookParser.cpp" "${generated}/BrookParser.h"
  COMMAND "${BROOK_ANTLR}" -Dlanguage=Cpp -Werror -no-listener -package brcc_grammar
          -o "${generated}" Brook.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS Brook.g4
  VERBATIM)

add_library(brcc_grammar STATIC "${generated}/BrookParser.cpp")
target_include_directories(brcc_grammar SYSTEM PUBLIC "${generated}" "${BROOK_ANTLR_INCLUDE}")
target_link_libraries(brcc_grammar PUBLIC "${BROOK_ANTLR_LIBRARY}")
# ANTLR's output is not ours to fix, and its u8 literals do not compile as C++20.
target_compile_options(brcc_grammar PRIVATE -w)
set_target_properties(brcc_grammar PROPERTIES CXX_STANDARD 17)
