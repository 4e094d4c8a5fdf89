file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(brcc_frontend STATIC ${sources})
target_link_libraries(brcc_frontend PUBLIC brcc_ir PRIVATE brcc_grammar brcc_clang)
