set(BROOK_TEST_CACHE "BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")

set(brcc_on_path "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")

# A script of the current folder that sources common.sh.
function(brook_add_shell_test name script)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${BROOK_TEST_CACHE}" ENVIRONMENT_MODIFICATION "${brcc_on_path}")
endfunction()

brook_add_shell_test(layers layers)

add_subdirectory(capi)
add_subdirectory(compat)
add_subdirectory(diagnostics)
add_subdirectory(driver)
if(BROOK_INSTALL)
  add_subdirectory(install)
endif()
add_subdirectory(library)
add_subdirectory(lsp)
add_subdirectory(math)
add_subdirectory(npy)
add_subdirectory(programs)
add_subdirectory(python)
add_subdirectory(runtime)
add_subdirectory(interpreter)
add_subdirectory(random)
add_subdirectory(schedules)
add_subdirectory(sequences)
add_subdirectory(compiler)
add_subdirectory(docs)
add_subdirectory(fuzz)
