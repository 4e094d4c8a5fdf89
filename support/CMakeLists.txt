brook_add_shared_code(brcc_support Cache.cpp Checksum.cpp Text.cpp)
target_include_directories(brcc_support_objects SYSTEM PRIVATE "${BROOK_XXHASH_INCLUDE}")
