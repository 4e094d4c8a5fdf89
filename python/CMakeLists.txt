# Lays out the package in the build folder as the wheel does, with links, for PYTHONPATH=build/python.
set(package "${PROJECT_BINARY_DIR}/python/brook")
file(REMOVE_RECURSE "${package}")
file(MAKE_DIRECTORY "${package}/_prefix")

file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/brook"
  brook/*.py brook/*.br brook/*.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/brook/${file}" "${package}/${file}" SYMBOLIC)
endforeach()
foreach(folder IN ITEMS bin lib)
  file(CREATE_LINK "../../../${folder}" "${package}/_prefix/${folder}" SYMBOLIC)
endforeach()
