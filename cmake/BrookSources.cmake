# brook_add_sources(<target> <file.br>... [OPTIONS <brcc flags>...])
#
# Compiles each file into the target, puts its generated header on the target's include path, and
# links the runtime. brcc gets the target's include folders and definitions.
function(brook_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 brook "" "" OPTIONS)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/brook/${target}")
  file(MAKE_DIRECTORY "${folder}")
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  foreach(source IN LISTS brook_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(prefix "${folder}/${stem}")
    add_custom_command(
      OUTPUT "${prefix}.cpp" "${prefix}.h"
      COMMAND Brook::brcc -MD -o "${prefix}" ${brook_OPTIONS}
              "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" "${source}"
      DEPENDS "${source}" Brook::brcc
      DEPFILE "${prefix}.d"
      COMMENT "Compiling Brook file ${stem}.br"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${prefix}.cpp" "${prefix}.h")
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # As a property, so that the target may use either form of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Brook::brook)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Brook::brook)
endfunction()
