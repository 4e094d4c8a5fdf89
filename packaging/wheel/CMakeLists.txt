# What the wheel holds in brook/_prefix: the target wheel-programs and the install component wheel.
# brcc is linked again, from the same objects, with Clang, LLVM and ANTLR inside it.

cmake_path(GET BROOK_LLVM_LIBRARY PARENT_PATH llvm_lib)
cmake_path(GET BROOK_ANTLR_LIBRARY PARENT_PATH antlr_lib)
string(REGEX MATCH "^[0-9]+" major "${BROOK_LLVM_VERSION}")

function(brook_require_archive variable name debian conda)
  find_library(archive lib${name}.a ${ARGN} NO_CACHE)
  brook_require(archive lib${name}.a ${debian} ${conda})
  set(${variable} "${archive}" PARENT_SCOPE)
endfunction()

brook_require_archive(llvm LLVMSupport llvm-${major}-dev llvmdev=${major} PATHS "${llvm_lib}" NO_DEFAULT_PATH)
brook_require_archive(clang clangFrontend libclang-${major}-dev clangdev=${major} PATHS "${llvm_lib}" NO_DEFAULT_PATH)
brook_require_archive(antlr antlr4-runtime libantlr4-runtime-dev antlr-cpp-runtime PATHS "${antlr_lib}" NO_DEFAULT_PATH)
brook_require_archive(zlib z zlib1g-dev zlib)
brook_require_archive(zstd zstd libzstd-dev zstd-static)
brook_report_problems("build the wheel" "-DBROOK_WHEEL=OFF builds brcc without it.")

# Which of Clang's and LLVM's archives need which changes with each version, so the linker picks.
file(GLOB archives "${llvm_lib}/libclang[A-Z]*.a" "${llvm_lib}/libLLVM[A-Z]*.a")
list(JOIN archives "," archives)
set_property(TARGET brcc_llvm_archives PROPERTY INTERFACE_LINK_LIBRARIES
  "$<LINK_GROUP:RESCAN,${archives}>" "${zlib}" "${zstd}")
set_property(TARGET brcc_antlr_archives PROPERTY INTERFACE_LINK_LIBRARIES "${antlr}")

add_executable(wheel-brcc EXCLUDE_FROM_ALL "$<TARGET_OBJECTS:brcc>")
get_target_property(libraries brcc LINK_LIBRARIES)
target_link_libraries(wheel-brcc PRIVATE ${libraries})
target_link_options(wheel-brcc PRIVATE -s LINKER:--gc-sections,--as-needed)
set_target_properties(wheel-brcc PROPERTIES BROOK_STATIC ON LINKER_LANGUAGE CXX SKIP_BUILD_RPATH ON
  OUTPUT_NAME brcc RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_custom_target(wheel-programs)
add_dependencies(wheel-programs wheel-brcc brook-devices brook brook_shared)

set(component COMPONENT wheel EXCLUDE_FROM_ALL)
install(PROGRAMS "$<TARGET_FILE:wheel-brcc>" "$<TARGET_FILE:brook-devices>" DESTINATION bin ${component})
install(PROGRAMS "$<TARGET_FILE:brook_shared>" DESTINATION lib ${component})
# For `brcc build`, `brcc run` and the reference back end.
install(FILES "$<TARGET_FILE:brook>" DESTINATION lib ${component})
install(DIRECTORY "${PROJECT_SOURCE_DIR}/runtime/include/brook" DESTINATION include ${component})
