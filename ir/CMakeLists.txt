file(GLOB sources CONFIGURE_DEPENDS *.cpp)
brook_add_shared_code(brcc_ir ${sources})
target_link_libraries(brcc_ir PUBLIC brcc_support)
