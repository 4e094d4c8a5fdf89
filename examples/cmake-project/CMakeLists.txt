# A C++ program with Brook kernels. With Brook installed under PREFIX:
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/statistics
cmake_minimum_required(VERSION 3.25)
project(Statistics LANGUAGES CXX)

find_package(Brook REQUIRED)

add_executable(statistics main.cpp)
brook_add_sources(statistics kernels.br)
