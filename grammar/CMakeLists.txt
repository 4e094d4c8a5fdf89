set(generated "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_command(
  OUTPUT "${generated}/BrookParser.cpp" "${generated}/BrookParser.h"
  COMMAND "${BROOK_ANTLR}" -Dlanguage=Cpp $<$<BOOL:${BROOK_WERROR}>:-Werror> -no-listener
          -package brcc_grammar -o "${generated}" Brook.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS Brook.g4 "${BROOK_ANTLR}"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(brcc_grammar STATIC "${generated}/BrookParser.cpp")
target_include_directories(brcc_grammar SYSTEM PUBLIC "${generated}")
target_link_libraries(brcc_grammar PUBLIC brcc_antlr)
# ANTLR's output is not ours to fix, and its u8 literals do not compile as C++20.
target_compile_options(brcc_grammar PRIVATE -w)
set_target_properties(brcc_grammar PROPERTIES CXX_STANDARD 17)
