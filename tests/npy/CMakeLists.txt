# save() and load(), against NumPy.
add_executable(npy-tool early.cpp)
brook_add_sources(npy-tool tool.br other.br OPTIONS -w)
set_target_properties(npy-tool PROPERTIES CXX_STANDARD 17)
target_compile_options(npy-tool PRIVATE -O0)

function(add_npy_test name runtime)
  add_test(NAME npy.${name} COMMAND "${BROOK_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/test_npy.py" ${ARGN})
  set_property(TEST npy.${name}
    PROPERTY ENVIRONMENT ${BROOK_TEST_CACHE} BRT_RUNTIME=${runtime} "NPY_TOOL=$<TARGET_FILE:npy-tool>")
endfunction()

add_npy_test(reference cpu)
add_npy_test(opencl opencl Streams)
