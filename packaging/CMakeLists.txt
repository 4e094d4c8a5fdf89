# The folders are fixed, because brcc finds include/, lib/ and its helper relative to bin/.
include(CMakePackageConfigHelpers)

set_target_properties(brcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS brcc brook brook_shared EXPORT Brook
  RUNTIME DESTINATION bin ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
install(TARGETS brook-devices RUNTIME DESTINATION bin)
install(DIRECTORY ../runtime/include/brook DESTINATION include)

write_basic_package_version_file(BrookConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Brook NAMESPACE Brook:: FILE BrookTargets.cmake DESTINATION lib/cmake/Brook)
install(FILES BrookConfig.cmake ../cmake/BrookSources.cmake ../cmake/BrookCommand.cmake.in
  "${CMAKE_CURRENT_BINARY_DIR}/BrookConfigVersion.cmake" DESTINATION lib/cmake/Brook)

configure_file(brook.pc.in brook.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/brook.pc" DESTINATION lib/pkgconfig)

configure_file(brcc.1.in brcc.1 @ONLY)
configure_file(brook-devices.1.in brook-devices.1 @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/brcc.1" "${CMAKE_CURRENT_BINARY_DIR}/brook-devices.1"
  DESTINATION share/man/man1)
install(FILES ../LICENSE DESTINATION share/doc/brcc RENAME copyright)
install(FILES ../README.md DESTINATION share/doc/brcc OPTIONAL)
install(DIRECTORY ../docs DESTINATION share/doc/brcc)
install(DIRECTORY ../examples DESTINATION share/doc/brcc
  REGEX "/examples/(CMakeLists\\.txt|cmake-project/build)$" EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
