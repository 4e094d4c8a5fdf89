# brook-sequences compares random sequences of calls with and without fusion. Run it without
# arguments for its usage.

add_executable(brook-sequences Catalogue.cpp Player.cpp Proxy.cpp main.cpp)
brook_add_sources(brook-sequences gathers.br maps.br OPTIONS -w)
target_link_libraries(brook-sequences PRIVATE schedule_tester brook)
brook_use_runtime_internals(brook-sequences)

add_test(NAME sequences/interpreted COMMAND brook-sequences interpreter 0 2000)
add_test(NAME sequences/on-device COMMAND brook-sequences device 0 20)
set_tests_properties(sequences/on-device PROPERTIES ENVIRONMENT "${BROOK_TEST_CACHE};BRT_RUNTIME=opencl")

# Usage: add_sequences_on_ranks(NAME RANKS REPLICATED_BYTES RUNTIME ARGUMENT...)
function(add_sequences_on_ranks name ranks replicated runtime)
  add_test(NAME sequences/ranks/${name}
    COMMAND "${PROJECT_SOURCE_DIR}/tests/ranks/on-ranks" ${ranks} "$<TARGET_FILE:brook-sequences>" ${ARGN})
  set_tests_properties(sequences/ranks/${name} PROPERTIES PROCESSORS 2
    ENVIRONMENT "${BROOK_TEST_CACHE};BRT_REPLICATE=${replicated};BRT_RUNTIME=${runtime}")
endfunction()

add_sequences_on_ranks(interpreted-2 2 0 cpu interpreter 0 300)
add_sequences_on_ranks(interpreted-3 3 300 cpu interpreter 300 200)
add_sequences_on_ranks(reference 3 0 cpu device 0 100)
add_sequences_on_ranks(on-device 2 0 opencl device 0 6)
