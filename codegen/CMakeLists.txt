file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(brcc_codegen STATIC ${sources})
target_link_libraries(brcc_codegen PUBLIC brcc_ir PRIVATE brcc_clang)
set_source_files_properties(opencl/Validate.cpp PROPERTIES
  COMPILE_DEFINITIONS "BROOK_CLANG_HEADERS=\"${BROOK_CLANG_HEADERS}\"")
brook_embed(brcc_codegen opencl/lanes.cl opencl/library.cl opencl/reduce.cl opencl/scan.cl)
