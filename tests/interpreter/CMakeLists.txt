add_library(interpreter STATIC Arithmetic.cpp Dispatch.cpp Expressions.cpp Memory.cpp Statements.cpp)
target_include_directories(interpreter PUBLIC "${PROJECT_SOURCE_DIR}")
