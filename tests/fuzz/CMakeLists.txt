option(BROOK_FUZZER "Link brcc-fuzzer with libFuzzer; tests/fuzz/run sets this" OFF)

add_library(fuzz_trial STATIC EveryForm.cpp Mutator.cpp Trial.cpp)
target_link_libraries(fuzz_trial PUBLIC brcc_frontend brcc_host_files brcc_validate brcc_llvm)

# Always compiled, so that it cannot rot.
add_library(fuzz_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_trial)
if(BROOK_FUZZER)
  foreach(target IN ITEMS brcc_ir_objects brcc_frontend brcc_codegen_objects)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <functional> <map> <unordered_map> <unordered_set> "${PROJECT_SOURCE_DIR}/ir/IR.h")
  endforeach()
  add_executable(brcc-fuzzer)
  target_link_libraries(brcc-fuzzer PRIVATE fuzz_entry)
  target_link_options(brcc-fuzzer PRIVATE -fsanitize=fuzzer)
endif()

add_executable(fuzz_slice slice.cpp)
target_link_libraries(fuzz_slice PRIVATE fuzz_trial)
add_test(NAME fuzz.slice COMMAND fuzz_slice "${CMAKE_CURRENT_SOURCE_DIR}/seeds" 5000)

add_executable(fuzz_modules modules.cpp)
target_link_libraries(fuzz_modules PRIVATE fuzz_trial)
add_test(NAME fuzz.modules COMMAND fuzz_modules "${CMAKE_CURRENT_SOURCE_DIR}/seeds" 100000)

add_executable(fuzz_npy npy.cpp)
target_link_libraries(fuzz_npy PRIVATE brook)
brook_use_runtime_internals(fuzz_npy)
add_test(NAME fuzz.npy COMMAND fuzz_npy 50000)
