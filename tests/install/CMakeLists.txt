# Tries each way to get Brook as a user would, outside this project.
set(environment ${BROOK_TEST_CACHE}
  "SOURCE=${PROJECT_SOURCE_DIR}" "BUILD=${PROJECT_BINARY_DIR}" "WORK=${CMAKE_CURRENT_BINARY_DIR}/work"
  "CXX=${CMAKE_CXX_COMPILER}" "VERSION=${PROJECT_VERSION}" "WERROR=${BROOK_WERROR}"
  "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "LLVM_CONFIG=${BROOK_LLVM_CONFIG}" "PYTHON=${BROOK_PYTHON}")

set(routes install command pkg-config find-package layouts manual fetch-content requirements)
if(BROOK_WHEEL)
  list(APPEND routes wheel pip-git)
endif()
if(BROOK_DPKG_SHLIBDEPS)
  list(APPEND routes debian)
else()
  brook_skip_test(install.debian dpkg-dev)
endif()
foreach(route IN LISTS routes)
  add_test(NAME install.${route} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/try" ${route})
  set_property(TEST install.${route} PROPERTY ENVIRONMENT ${environment})
endforeach()
set_tests_properties(install.install PROPERTIES FIXTURES_SETUP installation)
set_tests_properties(install.command install.pkg-config install.find-package install.layouts install.manual
  PROPERTIES FIXTURES_REQUIRED installation)
