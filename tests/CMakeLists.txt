set(BROOK_MORE_TESTS "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
  "A folder with further programs/ and errors/ to test, if there is one")
set(BROOK_TEST_CACHE "BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")

add_subdirectory(compat)
add_subdirectory(library)
add_subdirectory(programs)
add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(docs)
add_subdirectory(random)
