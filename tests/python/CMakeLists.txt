# The package in the build folder, with each file of tests as one test.
function(add_python_test name runtime)
  add_test(NAME python.${name} COMMAND "${BROOK_PYTHON}" ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST python.${name} PROPERTY ENVIRONMENT ${BROOK_TEST_CACHE} BRT_RUNTIME=${runtime}
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python" PYTHONDONTWRITEBYTECODE=1
    "HYPOTHESIS_STORAGE_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}/hypothesis")
endfunction()

set(pytest -m pytest -q -p no:cacheprovider -W error::pytest.PytestUnraisableExceptionWarning)
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^test_|\\.py$" "" name "${file}")
  add_python_test(${name} opencl ${pytest} ${file})
endforeach()
add_python_test(reference cpu ${pytest}
  test_kernels.py test_layouts.py test_library.py test_streams.py test_templates.py)
add_python_test(manual opencl run_page.py
  "${PROJECT_SOURCE_DIR}/docs/python.md" "${PROJECT_SOURCE_DIR}/README.md")
