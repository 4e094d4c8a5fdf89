# CPack runs this on the staged files, to give them what Debian's policy asks for.

file(GLOB_RECURSE pages "${CPACK_TEMPORARY_DIRECTORY}/*.1")
file(GLOB_RECURSE copyright "${CPACK_TEMPORARY_DIRECTORY}/copyright")
cmake_path(REPLACE_FILENAME copyright changelog OUTPUT_VARIABLE changelog)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${changelog}" "brcc (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * brcc ${CPACK_PACKAGE_VERSION}. The source repository holds its history.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
execute_process(COMMAND gzip -9n "${changelog}" ${pages} COMMAND_ERROR_IS_FATAL ANY)
