file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(brcc ${sources})
add_executable(Brook::brcc ALIAS brcc)
target_link_libraries(brcc PRIVATE brcc_frontend brcc_codegen brcc_llvm)
target_compile_definitions(brcc PRIVATE "BROOK_VERSION=\"${PROJECT_VERSION}\"")
brook_embed(brcc explanations.md help.txt)

# `brcc build` finds the runtime's headers beside its own folder.
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
