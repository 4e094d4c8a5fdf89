add_executable(faulty-back-end faulty_back_end.cpp)
target_link_libraries(faulty-back-end PRIVATE brcc_frontend brcc_validate)

foreach(script IN ITEMS coverage explanations golden)
  brook_add_shell_test(diagnostics.${script} ${script})
endforeach()

file(GLOB described CONFIGURE_DEPENDS reported/*.br)
foreach(source IN LISTS described)
  cmake_path(GET source STEM name)
  brook_add_shell_test(diagnostics.described.${name} described "${source}")
endforeach()

# Rewrites the expected files and docs/diagnostics.md. Read the difference before you commit it.
add_custom_target(update-diagnostics DEPENDS brcc faulty-back-end VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E env --modify "${brcc_on_path}" "${CMAKE_CURRENT_SOURCE_DIR}/golden" --update
  COMMAND "${CMAKE_COMMAND}" -E env --modify "${brcc_on_path}" "${CMAKE_CURRENT_SOURCE_DIR}/explanations" --update)
