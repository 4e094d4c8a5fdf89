# brook_add_sources(<target> <file.br>... [OPTIONS <brcc flags>...])
#
# Compiles each file into the target, puts its generated header on the target's include path, and
# links the runtime. brcc gets the target's compiler, flags, include folders and definitions.
function(brook_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 brook "" "" OPTIONS)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/brook/${target}.dir")
  string(SHA1 call "${CMAKE_CURRENT_BINARY_DIR};${ARGV}")
  string(SUBSTRING ${call} 0 8 call)

  set(flags "${CMAKE_CXX_FLAGS}")
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER ${config} upper)
    string(REPLACE ">" "$<ANGLE-R>" own "${CMAKE_CXX_FLAGS_${upper}}")
    string(APPEND flags " $<$<CONFIG:${config}>:${own}>")
  endforeach()
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BrookCommand.cmake.in" command)
  string(CONFIGURE "${command}" command @ONLY)
  file(GENERATE OUTPUT "${folder}/${call}-$<CONFIG>-$<COMPILE_LANGUAGE>.cmake" CONTENT "${command}"
    CONDITION "$<COMPILE_LANGUAGE:CXX>" TARGET ${target})
  set(script "${folder}/${call}-$<CONFIG>-CXX.cmake")

  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  set(outputs "")
  foreach(source IN LISTS brook_UNPARSED_ARGUMENTS)
    # a/k.br gives a/k.h, which is also found as k.h.
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
    string(REPLACE "../" "up/" prefix "${name}")
    set(prefix "${folder}/${prefix}")
    cmake_path(REMOVE_EXTENSION prefix LAST_ONLY)
    cmake_path(GET prefix PARENT_PATH subfolder)
    file(MAKE_DIRECTORY "${subfolder}")
    add_custom_command(
      OUTPUT "${prefix}.cpp" "${prefix}.h"
      COMMAND "${CMAKE_COMMAND}" "-DBRCC=$<TARGET_FILE:Brook::brcc>" "-DSOURCE=${source}"
              "-DPREFIX=${prefix}" -P "${script}"
      DEPENDS "${source}" "${script}" Brook::brcc
      DEPFILE "${prefix}.d"
      COMMENT "Compiling Brook file ${name}"
      VERBATIM)
    list(APPEND outputs "${prefix}.cpp" "${prefix}.h")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${subfolder}>")
  endforeach()
  target_sources(${target} PRIVATE ${outputs})

  # A custom command runs only for targets of its own directory.
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    add_custom_target(${target}-brook-${call} DEPENDS ${outputs})
    add_dependencies(${target} ${target}-brook-${call})
    set_source_files_properties(${outputs} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
  endif()

  # As a property, so that the target may use either form of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Brook::brook)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Brook::brook)
endfunction()
