# Finds LLVM's and Clang's libraries and headers. -DBROOK_LLVM_CONFIG=PROGRAM picks an installation.

set(oldest_llvm 19)
set(newest_llvm 22)

# Sets llvm_include, llvm_lib and llvm_version, which is empty if the program does not answer.
macro(brook_ask_llvm program)
  execute_process(COMMAND "${program}" --includedir --libdir --version
    OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  string(REPLACE "\n" ";" answers "${answers}")
  list(POP_FRONT answers llvm_include llvm_lib llvm_version)
  string(REGEX MATCH "^[0-9.]+" llvm_version "${llvm_version}")
endmacro()

function(brook_has_clang verdict program)
  brook_ask_llvm("${program}")
  if(NOT EXISTS "${llvm_include}/clang/Lex/Preprocessor.h")
    set(${verdict} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(brook_find_clang)
  set(names "")
  foreach(major RANGE ${oldest_llvm} ${newest_llvm})
    list(APPEND names llvm-config-${major})
  endforeach()
  # Debian installs versions side by side, and often only some of their packages.
  find_program(BROOK_LLVM_CONFIG NAMES ${names} llvm-config VALIDATOR brook_has_clang)
  find_program(BROOK_LLVM_CONFIG NAMES ${names} llvm-config)
  set(packages llvm-${oldest_llvm}-dev llvmdev=${newest_llvm})
  brook_ask_llvm("${BROOK_LLVM_CONFIG}")
  if(NOT llvm_version)
    brook_problem("Cannot run llvm-config: brcc needs LLVM and Clang ${oldest_llvm} to ${newest_llvm}. \
-DBROOK_LLVM_CONFIG=PROGRAM names it." ${packages})
    return()
  endif()
  string(REGEX MATCH "^[0-9]+" major "${llvm_version}")
  brook_require_version("LLVM (${BROOK_LLVM_CONFIG})" ${llvm_version} ${oldest_llvm} ${newest_llvm} ${packages})
  if(major LESS oldest_llvm)
    return()
  endif()

  # These are not cached, so that they follow BROOK_LLVM_CONFIG.
  set(only_there NO_DEFAULT_PATH NO_CACHE)
  find_path(llvm_headers llvm/Support/Path.h PATHS "${llvm_include}" ${only_there})
  find_path(clang_headers clang/Lex/Preprocessor.h PATHS "${llvm_include}" ${only_there})
  find_path(opencl_headers opencl-c.h
    PATHS "${llvm_lib}/clang/${major}/include" "${llvm_lib}/../lib/clang/${major}/include" ${only_there})
  find_library(llvm_library LLVM PATHS "${llvm_lib}" ${only_there})
  find_library(clang_library clang-cpp PATHS "${llvm_lib}" ${only_there})
  brook_require(llvm_headers "LLVM's headers in ${llvm_include}" llvm-${major}-dev llvmdev=${major})
  brook_require(llvm_library "libLLVM.so in ${llvm_lib}" llvm-${major}-dev llvmdev=${major})
  brook_require(clang_headers "Clang's headers in ${llvm_include}" libclang-${major}-dev clangdev=${major})
  brook_require(clang_library "libclang-cpp.so in ${llvm_lib}" libclang-cpp${major}-dev clangdev=${major})
  brook_require(opencl_headers "Clang's opencl-c.h in ${llvm_lib}/clang/${major}/include"
    libclang-common-${major}-dev clangdev=${major})

  set(BROOK_LLVM_VERSION "${llvm_version}" PARENT_SCOPE)
  set(BROOK_LLVM_INCLUDE "${llvm_include}" PARENT_SCOPE)
  set(BROOK_LLVM_LIBRARY "${llvm_library}" PARENT_SCOPE)
  set(BROOK_CLANG_LIBRARY "${clang_library}" PARENT_SCOPE)
  set(BROOK_CLANG_HEADERS "${opencl_headers}" PARENT_SCOPE)
endfunction()

brook_find_clang()
