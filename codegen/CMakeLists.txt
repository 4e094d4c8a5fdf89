file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB host_sources CONFIGURE_DEPENDS host/*.cpp)
list(REMOVE_ITEM sources ${host_sources})

brook_add_shared_code(brcc_codegen ${sources})
target_link_libraries(brcc_codegen PUBLIC brcc_ir)
brook_embed(brcc_codegen_objects emit/opencl/lanes.cl emit/opencl/library.cl)

# Only brcc writes C++.
add_library(brcc_host_files STATIC ${host_sources})
target_link_libraries(brcc_host_files PUBLIC brcc_codegen)
