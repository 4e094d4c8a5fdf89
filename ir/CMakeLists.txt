add_library(brcc_ir STATIC
  Build.cpp
  Composites.cpp
  Effects.cpp
  Fold.cpp
  Host.cpp
  Intrinsics.cpp
  Operator.cpp
  Overwrites.cpp
  Philox.cpp
  Positions.cpp
  Print.cpp
  Text.cpp
  Type.cpp
  Verify.cpp)
target_include_directories(brcc_ir PUBLIC "${PROJECT_SOURCE_DIR}")
