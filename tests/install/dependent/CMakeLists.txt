# A user's project. With BROOK_URL it fetches Brook; otherwise it finds an installation.
cmake_minimum_required(VERSION 3.25)
project(Dependent LANGUAGES CXX)
enable_testing()

if(BROOK_URL)
  include(FetchContent)
  FetchContent_Declare(Brook GIT_REPOSITORY "${BROOK_URL}" GIT_TAG main OVERRIDE_FIND_PACKAGE)
  FetchContent_MakeAvailable(Brook)
  add_subdirectory("${brook_SOURCE_DIR}/examples/cmake-project" statistics)
else()
  find_package(Brook 0.1 REQUIRED)
endif()

add_executable(scale)
brook_add_sources(scale scale.br)
target_include_directories(scale PRIVATE include)
target_compile_definitions(scale PRIVATE OFFSET=2)
install(TARGETS scale)
