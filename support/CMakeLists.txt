brook_add_shared_code(brcc_support Text.cpp)
