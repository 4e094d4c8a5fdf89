# CPack runs this on the staged files, to give them what Debian's policy asks for.

file(GLOB_RECURSE pages "${CPACK_TEMPORARY_DIRECTORY}/*.1")
file(GLOB_RECURSE copyright "${CPACK_TEMPORARY_DIRECTORY}/copyright")
cmake_path(REPLACE_FILENAME copyright changelog OUTPUT_VARIABLE changelog)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
# A changelog's last line needs the brackets, even with no address in them.
set(author "${CPACK_PACKAGE_CONTACT}")
if(NOT author MATCHES ">$")
  string(APPEND author " <>")
endif()
file(WRITE "${changelog}" "brcc (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * brcc ${CPACK_PACKAGE_VERSION}. The source repository holds its history.

 -- ${author}  ${date}
")
execute_process(COMMAND gzip -9n "${changelog}" ${pages} COMMAND_ERROR_IS_FATAL ANY)

# dpkg-shlibdeps would list the loader once for each version of OpenCL. CPack removes this folder.
file(WRITE "${CPACK_TEMPORARY_DIRECTORY}/debian/shlibs.local"
  "libOpenCL 1 ocl-icd-libopencl1 | libopencl-1.2-1\n")
