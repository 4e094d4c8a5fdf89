# Two files of one name, for a target of another directory with a definition for C++ alone.
cmake_minimum_required(VERSION 3.25)
project(Layouts LANGUAGES C CXX)
find_package(Brook REQUIRED COMPONENTS brcc brook ${MORE})

add_subdirectory(program)
brook_add_sources(layouts a/k.br b/k.br)
target_compile_definitions(layouts PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:HUNDREDS=3>")
