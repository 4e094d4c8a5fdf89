# The programs and the examples run on ranks from their own folders. These tests look at what only
# ranks do.
foreach(name IN ITEMS reaches trees scenarios own_mpi)
  add_executable(ranks-${name})
  brook_add_sources(ranks-${name} ${name}.br OPTIONS -w)
  target_compile_options(ranks-${name} PRIVATE -O1)
  set_target_properties(ranks-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
target_link_libraries(ranks-own_mpi PRIVATE MPI::MPI_C)

foreach(name IN ITEMS bits traffic failures tools files starting)
  brook_add_shell_test(ranks/${name} ${name})
  set_property(TEST ranks/${name} APPEND PROPERTY ENVIRONMENT BRT_RUNTIME=opencl
    "PYTHON=${BROOK_PYTHON}" "PYTHONPATH=${PROJECT_BINARY_DIR}/python" PYTHONDONTWRITEBYTECODE=1
    "LAYER=$<TARGET_FILE:runtime-test-layer>")
endforeach()
