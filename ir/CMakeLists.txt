file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
brook_add_shared_code(brcc_ir ${sources})
target_link_libraries(brcc_ir PUBLIC brcc_support)
target_include_directories(brcc_ir_objects SYSTEM PRIVATE "${BROOK_MSGPACK_INCLUDE}")
target_compile_definitions(brcc_ir_objects PRIVATE MSGPACK_NO_BOOST)

# A module's version changes with each file that gives its bytes their meaning, so that nobody has to
# remember to raise it. The checks count, because brcc and the runtime must number their sites alike.
set(format "")
foreach(file IR.h Type.h Operations.def Statements.def module/Write.cpp module/Interface.cpp
                ../codegen/passes/Checks.cpp)
  file(SHA1 "${CMAKE_CURRENT_SOURCE_DIR}/${file}" hash)
  string(SHA1 format "${format}${hash}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endforeach()
string(SUBSTRING "${format}" 0 8 format)
set_source_files_properties(module/Envelope.cpp PROPERTIES
  COMPILE_DEFINITIONS "BROOK_MODULE_VERSION=\"${PROJECT_VERSION}-${format}\"")
