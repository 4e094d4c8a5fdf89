add_executable(capi-test api.c)
set_target_properties(capi-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(capi-test PRIVATE -pedantic)
target_link_libraries(capi-test PRIVATE Brook::shared ${CMAKE_DL_LIBS})

brook_add_shell_test(capi.modules modules "$<TARGET_FILE:capi-test>")
brook_add_shell_test(capi.library library "${BROOK_PYTHON}")
