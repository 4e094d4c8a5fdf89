# The imported targets brcc_llvm and brcc_clang.

find_program(BROOK_LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
execute_process(COMMAND "${BROOK_LLVM_CONFIG}" --includedir --libdir --version
  OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" answers "${answers}")
list(POP_FRONT answers llvm_include llvm_lib llvm_version)
if(NOT llvm_version MATCHES "^19\\.")
  message(FATAL_ERROR "brcc needs LLVM and Clang 19, but ${BROOK_LLVM_CONFIG} is ${llvm_version}")
endif()

find_library(BROOK_LLVM_LIBRARY LLVM PATHS "${llvm_lib}" NO_DEFAULT_PATH REQUIRED)
find_library(BROOK_CLANG_LIBRARY clang-cpp PATHS "${llvm_lib}" NO_DEFAULT_PATH REQUIRED)
set(BROOK_CLANG_HEADERS "${llvm_lib}/clang/19/include")

add_library(brcc_llvm INTERFACE IMPORTED)
target_include_directories(brcc_llvm INTERFACE "${llvm_include}")
target_link_libraries(brcc_llvm INTERFACE "${BROOK_LLVM_LIBRARY}")

add_library(brcc_clang INTERFACE IMPORTED)
target_link_libraries(brcc_clang INTERFACE "${BROOK_CLANG_LIBRARY}" brcc_llvm)
