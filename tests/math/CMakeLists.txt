# The math functions against MPFR. The programs same_math and same_bits show that devices agree.
find_package(Threads REQUIRED)
add_executable(math-accuracy accuracy.cpp Functions.cpp)
target_include_directories(math-accuracy SYSTEM PRIVATE "${BROOK_MPFR_INCLUDE}")
target_link_libraries(math-accuracy PRIVATE brook_math "${BROOK_MPFR_LIBRARY}" Threads::Threads)
add_test(NAME math.accuracy COMMAND math-accuracy 30000)

brook_add_shell_test(math.coefficients coefficients "${BROOK_PYTHON}")
