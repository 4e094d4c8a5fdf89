# Finds what the tests, examples and benchmarks need.

find_package(doctest QUIET)
brook_require(doctest_FOUND doctest doctest-dev doctest)
find_path(BROOK_BOOST_INCLUDE boost/version.hpp)
brook_require(BROOK_BOOST_INCLUDE "Boost's headers" libboost-dev libboost-headers)
find_path(BROOK_MPFR_INCLUDE mpfr.h)
find_library(BROOK_MPFR_LIBRARY mpfr)
brook_require(BROOK_MPFR_INCLUDE "MPFR's headers" libmpfr-dev mpfr)
brook_require(BROOK_MPFR_LIBRARY "MPFR's library" libmpfr-dev mpfr)
find_package(MPI QUIET COMPONENTS C)
brook_require(MPI_C_FOUND "Open MPI's library" libopenmpi-dev openmpi)

function(brook_require_program name debian conda)
  find_program(found ${name} NO_CACHE)
  brook_require(found "the program ${name}" "${debian}" "${conda}")
endfunction()

brook_require_program(gdb gdb gdb)
brook_require_program(jq jq jq)
brook_require_program(mpirun openmpi-bin openmpi)
if(BROOK_INSTALL)
  brook_require_program(ccache ccache ccache)
  brook_require_program(git git git)
  brook_require_program(groff groff-base groff)
  brook_require_program(make make make)
  brook_require_program(ninja ninja-build ninja)
  brook_require_program(pkg-config pkgconf pkg-config)
endif()

# Debian's NumPy is for Debian's Python, whatever comes first on the PATH.
find_program(BROOK_PYTHON python3 HINTS /usr/bin)
brook_require(BROOK_PYTHON "the program python3" python3 python)

# -E, because pip hides the installed modules by a variable while it builds the wheel.
function(brook_require_python_module name debian conda)
  execute_process(
    COMMAND "${BROOK_PYTHON}" -E -c "import importlib.util as u, sys; sys.exit(not u.find_spec('${name}'))"
    RESULT_VARIABLE status)
  if(BROOK_PYTHON AND NOT status EQUAL 0)
    brook_problem("${BROOK_PYTHON} has no module ${name}." "${debian}" "${conda}")
  endif()
endfunction()

brook_require_python_module(mpi4py python3-mpi4py mpi4py)
brook_require_python_module(mpmath python3-mpmath mpmath)
brook_require_python_module(numpy python3-numpy numpy)
brook_require_python_module(pytest python3-pytest pytest)
brook_require_python_module(hypothesis python3-hypothesis hypothesis)
brook_require_python_module(IPython python3-ipython ipython)
brook_require_python_module(ipykernel python3-ipykernel ipykernel)
brook_require_python_module(nbclient python3-nbclient nbclient)
brook_require_python_module(matplotlib python3-matplotlib matplotlib-base)
if(BROOK_INSTALL AND BROOK_WHEEL)
  brook_require_python_module(ensurepip python3-venv python)
endif()

# conda-forge has none of these. There, and only there, the tests that need one are skipped.
function(brook_require_unless_conda variable what debian)
  if(NOT BROOK_CONDA)
    brook_require(${variable} "${what}" "${debian}" "")
  elseif(NOT ${variable})
    message(STATUS "conda-forge lacks ${what}, so the tests that need it will be skipped")
  endif()
endfunction()

find_program(BROOK_OCLGRIND oclgrind)
brook_require_unless_conda(BROOK_OCLGRIND "the program oclgrind" oclgrind)
find_path(BROOK_STB_INCLUDE stb/stb_image.h)
brook_require_unless_conda(BROOK_STB_INCLUDE stb/stb_image.h libstb-dev)
if(BROOK_INSTALL)
  find_program(BROOK_DPKG_SHLIBDEPS dpkg-shlibdeps)
  brook_require_unless_conda(BROOK_DPKG_SHLIBDEPS "the program dpkg-shlibdeps" dpkg-dev)
endif()

brook_report_problems("test brcc" "-DBROOK_BUILD_TESTS=OFF builds brcc without its tests.")

# Adds a test that a command prints the same on several ranks as alone.
function(brook_add_ranks_test name)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/ranks/same-on-ranks" ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "BRT_RUNTIME=opencl;BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
endfunction()

# Adds a test that CTest lists as skipped.
function(brook_skip_test name missing)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: it needs ${missing}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()
