# runtime-api calls the runtime in one process. runtime-process-tests runs runtime-scenarios,
# fusion-scenarios and host-scenarios, and looks at their messages and exit statuses.
# runtime-units needs no device.

find_package(Threads REQUIRED)
add_library(runtime-test-layer MODULE layer.cpp)
target_compile_definitions(runtime-test-layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
add_library(runtime-test-main OBJECT main.cpp)

# The tests' own C++ is compiled once. Each variant adds kernels and, with sanitizers, a runtime.
add_library(runtime-api-cases OBJECT launch_test.cpp reduction_test.cpp stream_test.cpp
  typed_test.cpp)
add_library(runtime-test-kernels OBJECT)
brook_add_sources(runtime-test-kernels kernels.br)
target_link_libraries(runtime-api-cases PRIVATE runtime-test-kernels)
add_dependencies(runtime-api-cases runtime-test-kernels)
add_library(runtime-scenario-cases OBJECT)
brook_add_sources(runtime-scenario-cases scenarios.br OPTIONS -w)
brook_add_sources(runtime-scenario-cases vendor_math.br OPTIONS -fvendor-math)
add_library(fusion-scenario-cases OBJECT)
brook_add_sources(fusion-scenario-cases fusion.br fusion_blas.br OPTIONS -w)
add_library(host-scenario-cases OBJECT hosts_caller.cpp)
brook_add_sources(host-scenario-cases hosts.br OPTIONS -w)
# Call sites must be known without debugging information.
target_compile_options(host-scenario-cases PRIVATE -O2 -g0)
foreach(target runtime-test-main runtime-api-cases)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

# The runtime comes first, so that its copies of inline functions, which a sanitizer sees into, win.
function(add_runtime_programs suffix runtime)
  add_executable(runtime-api${suffix})
  target_link_libraries(runtime-api${suffix}
    PRIVATE ${runtime} runtime-test-main runtime-api-cases runtime-test-kernels)
  add_executable(runtime-scenarios${suffix})
  target_link_libraries(runtime-scenarios${suffix} PRIVATE ${runtime} runtime-scenario-cases)
  add_executable(fusion-scenarios${suffix})
  target_link_libraries(fusion-scenarios${suffix} PRIVATE ${runtime} fusion-scenario-cases)
  add_executable(host-scenarios${suffix})
  target_link_libraries(host-scenarios${suffix} PRIVATE ${runtime} host-scenario-cases)
endfunction()

# Its objects come before libbrook on the link line, so only the code generator is taken from there.
function(add_sanitized_runtime name sanitizers)
  set(runtime runtime-${name})
  get_target_property(sources brook SOURCES)
  list(FILTER sources INCLUDE REGEX "^src/")
  list(TRANSFORM sources PREPEND "${Brook_SOURCE_DIR}/runtime/")
  add_library(${runtime} OBJECT ${sources})
  set_target_properties(${runtime} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${runtime} PRIVATE "$<TARGET_PROPERTY:brook,INCLUDE_DIRECTORIES>")
  brook_use_runtime_internals(${runtime})
  target_compile_options(${runtime}
    PRIVATE -fsanitize=${sanitizers} -fno-sanitize-recover=all -O0 -g1 -w -D_GLIBCXX_ASSERTIONS)
  target_link_options(${runtime} INTERFACE -fsanitize=${sanitizers})
  add_runtime_programs(-${name} ${runtime})
endfunction()

add_runtime_programs("" Brook::brook)
add_sanitized_runtime(asan address,undefined)
add_sanitized_runtime(tsan thread)

add_executable(runtime-process-tests
  check_test.cpp environment_test.cpp exception_test.cpp fault_test.cpp forms_test.cpp
  fusion_test.cpp process.cpp profile_test.cpp tuning_test.cpp verify_test.cpp)
target_link_libraries(runtime-process-tests PRIVATE runtime-test-main Threads::Threads)
target_compile_options(runtime-process-tests PRIVATE -O0)
target_compile_definitions(runtime-process-tests PRIVATE
  SCENARIOS_PATH="$<TARGET_FILE:runtime-scenarios-asan>"
  PLAIN_SCENARIOS_PATH="$<TARGET_FILE:runtime-scenarios>"
  TSAN_SCENARIOS_PATH="$<TARGET_FILE:runtime-scenarios-tsan>"
  FUSION_PATH="$<TARGET_FILE:fusion-scenarios-asan>"
  PLAIN_FUSION_PATH="$<TARGET_FILE:fusion-scenarios>"
  TSAN_FUSION_PATH="$<TARGET_FILE:fusion-scenarios-tsan>"
  HOSTS_PATH="$<TARGET_FILE:host-scenarios-asan>"
  PLAIN_HOSTS_PATH="$<TARGET_FILE:host-scenarios>"
  SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
  DEVICES_PATH="$<TARGET_FILE:brook-devices>"
  LAYER_PATH="$<TARGET_FILE:runtime-test-layer>"
  C_COMPILER="${CMAKE_C_COMPILER}"
  WORK_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/work")
add_dependencies(runtime-process-tests
  runtime-scenarios runtime-scenarios-asan runtime-scenarios-tsan
  fusion-scenarios fusion-scenarios-asan fusion-scenarios-tsan host-scenarios
  host-scenarios-asan brook-devices runtime-test-layer)

add_executable(language-scenarios)
brook_add_sources(language-scenarios language.br OPTIONS -w)
target_sources(runtime-process-tests PRIVATE language_test.cpp)
target_compile_definitions(runtime-process-tests PRIVATE LANGUAGE_PATH="$<TARGET_FILE:language-scenarios>")
add_dependencies(runtime-process-tests language-scenarios)

add_executable(runtime-units contest_test.cpp)
target_link_libraries(runtime-units PRIVATE runtime-test-main brook)
target_compile_options(runtime-units PRIVATE -O0)
brook_use_runtime_internals(runtime-units)
add_test(NAME runtime/units COMMAND runtime-units)

# LeakSanitizer can crash on the thread-local storage of a driver that was loaded at run time.
set(sanitizer_options
  "ASAN_OPTIONS=allocator_may_return_null=1:intercept_tls_get_addr=0"
  "LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.supp'"
  "TSAN_OPTIONS=ignore_noninstrumented_modules=1")
# The loader opens every driver, and Mesa's leak from libraries that are gone when LeakSanitizer looks.
find_file(BROOK_POCL_ICD pocl.icd PATHS "${BROOK_CONDA}/etc/OpenCL/vendors" /etc/OpenCL/vendors
  NO_DEFAULT_PATH)
if(BROOK_POCL_ICD)
  list(APPEND sanitizer_options "OCL_ICD_VENDORS=${BROOK_POCL_ICD}")
endif()
set(as_gpus "OPENCL_LAYERS=$<TARGET_FILE:runtime-test-layer>" LAYER_GPUS=1)

function(add_runtime_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;WITH")
  add_test(NAME runtime/${name} COMMAND ${test_COMMAND})
  set_property(TEST runtime/${name}
    PROPERTY ENVIRONMENT ${BROOK_TEST_CACHE} ${sanitizer_options} BRT_RUNTIME=opencl ${test_WITH})
endfunction()

add_runtime_test(api/opencl COMMAND runtime-api-asan)
add_runtime_test(api/specialised COMMAND runtime-api-asan WITH BRT_OPT=2)
add_runtime_test(api/two-gpus COMMAND runtime-api-asan WITH ${as_gpus} BRT_OPT=2)
add_runtime_test(api/reference COMMAND runtime-api-asan WITH BRT_RUNTIME=cpu)
add_runtime_test(api/unoptimised COMMAND runtime-api WITH BRT_OPT=0)
add_runtime_test(api/verified COMMAND runtime-api WITH BRT_VERIFY=1)
# A fast form that falls back leaves the right results.
set_property(TEST runtime/api/opencl runtime/api/specialised runtime/api/two-gpus
  PROPERTY FAIL_REGULAR_EXPRESSION "runs in its plain form")
add_runtime_test(api/threads COMMAND runtime-api-tsan --test-case=threads*,transfers*
                 WITH ${as_gpus})
foreach(suite check environment exceptions faults forms fusion language profile tuning verify)
  add_runtime_test(${suite} COMMAND runtime-process-tests --test-suite=${suite})
endforeach()
