# The library's functions, Philox and atomics, against the C++ standard library and known answers.
add_executable(library-tests intrinsics_test.cpp keyed_test.cpp reorder_test.cpp scan_test.cpp
  totals_test.cpp)
brook_add_sources(library-tests kernels.br)
target_compile_options(library-tests PRIVATE -O0)

function(add_library_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "ONLY" "UNDER;WITH")
  add_test(NAME library.${name}
    COMMAND ${test_UNDER} "$<TARGET_FILE:library-tests>" "--test-case=${test_ONLY}")
  set_property(TEST library.${name}
    PROPERTY ENVIRONMENT ${BROOK_TEST_CACHE} BRT_RUNTIME=opencl ${test_WITH})
endfunction()

add_library_test(reference ONLY * WITH BRT_RUNTIME=cpu)
add_library_test(cpu-code ONLY * WITH BRT_LANES=1)
add_library_test(gpu-code ONLY * WITH BRT_LANES=0)
add_library_test(plain-code ONLY "scan:*,long scan:*,totals: real*,by key:*commute" WITH BRT_OPT=0)
add_library_test(checked ONLY "*commute,totals: results*,lower bound: any*,atomics:*,tickets:*"
  WITH BRT_CHECK=1)
# The nine atomics of `tally` are given slots out of range on purpose. Nothing else may be reported.
set_property(TEST library.checked
  PROPERTY PASS_REGULAR_EXPRESSION "Status: SUCCESS!\nbrook: check: 9 errors")
add_library_test(verified
  ONLY "long scan:*,sort: a view,compact: none*,atomics:*,totals: results*,by key: floats*,lower bound: any*"
  WITH BRT_VERIFY=1 BRT_OPT=2)
# Two ranks cut these streams just before a value that the operator must not see.
add_library_test(on-ranks ONLY "*assert*" UNDER "${PROJECT_SOURCE_DIR}/tests/ranks/on-ranks" 2
  WITH BRT_REPLICATE=0)

# A simulator sees races and stray accesses that a real device may forgive.
if(BROOK_OCLGRIND)
  add_library_test(simulated ONLY "scan:*commute,sort: the greatest*,compact: none*,by key: runs that*,by key: vectors*"
    UNDER "${BROOK_OCLGRIND}" --data-races WITH BRT_OPT=2 LONGEST_STREAM=3841 BRT_CACHE_DIR=)
else()
  brook_skip_test(library.simulated Oclgrind)
endif()
set_property(TEST library.simulated PROPERTY FAIL_REGULAR_EXPRESSION "Kernel: ")

# A fast form that falls back leaves the right results.
set_property(TEST library.cpu-code library.gpu-code library.verified library.simulated
  APPEND PROPERTY FAIL_REGULAR_EXPRESSION "runs in its plain form")

brook_add_shell_test(library.own-names own-names
  "${CMAKE_CXX_COMPILER}" "${PROJECT_SOURCE_DIR}/runtime/include" "$<TARGET_FILE:brook>")
