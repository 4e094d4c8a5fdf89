# Helpers that collect what is wrong with the machine, so that one run of CMake reports all of it.

# A conda environment's compiler has its own C library, and must not be given the system's packages.
cmake_path(SET BROOK_CONDA NORMALIZE "${CMAKE_CXX_COMPILER}/../..")
if(EXISTS "${BROOK_CONDA}/conda-meta")
  list(APPEND CMAKE_PREFIX_PATH "${BROOK_CONDA}")
  list(APPEND CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
  list(APPEND CMAKE_IGNORE_PATH /bin /usr/bin /usr/local/bin)
else()
  set(BROOK_CONDA "")
endif()

# Records a problem, and the packages that mend it. `conda` is empty if conda-forge has none.
function(brook_problem text debian conda)
  set(packages "Debian: ${debian}")
  if(conda)
    string(APPEND packages "; conda-forge: ${conda}")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY BROOK_PROBLEMS "  ${text}\n      ${packages}\n")
endfunction()

# Records a problem unless `variable` holds what a search found.
function(brook_require variable what debian conda)
  if(NOT ${variable})
    brook_problem("Cannot find ${what}." "${debian}" "${conda}")
  endif()
endfunction()

# Records a problem if `version` is too old. One that is too new may work, so it only gets a warning.
function(brook_require_version what version oldest newest debian conda)
  if(version VERSION_LESS oldest)
    brook_problem("${what} is version ${version}, which is too old: brcc needs ${oldest} to ${newest}."
      "${debian}" "${conda}")
  elseif(version VERSION_GREATER "${newest}.999")
    message(WARNING "${what} is version ${version}, but brcc is tested with ${oldest} to ${newest}.")
  endif()
endfunction()

# Stops if there are problems. `advice` ends the message.
function(brook_report_problems purpose advice)
  get_property(problems GLOBAL PROPERTY BROOK_PROBLEMS)
  if(problems)
    message(FATAL_ERROR "This machine is not ready to ${purpose}:\n${problems}${advice}")
  endif()
endfunction()
