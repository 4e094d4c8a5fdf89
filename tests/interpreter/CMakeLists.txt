add_library(interpreter STATIC Arithmetic.cpp Dispatch.cpp Expressions.cpp Memory.cpp Statements.cpp)
target_link_libraries(interpreter PUBLIC brcc_ir PRIVATE brook_math)
