file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Validate\\.cpp$")

# Tests use it too.
add_library(brcc_validate STATIC Validate.cpp)
target_include_directories(brcc_validate PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(brcc_validate PRIVATE brcc_clang)
brook_embed(brcc_validate "${BROOK_CLANG_HEADERS}/opencl-c.h" "${BROOK_CLANG_HEADERS}/opencl-c-base.h")

add_executable(brcc ${sources})
add_executable(Brook::brcc ALIAS brcc)
target_link_libraries(brcc PRIVATE brcc_frontend brcc_host_files brcc_validate brcc_llvm)
target_compile_definitions(brcc PRIVATE "BROOK_VERSION=\"${PROJECT_VERSION}\"")
brook_embed(brcc explanations.md help.txt)

# `brcc build` finds the runtime's headers beside its own folder.
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
