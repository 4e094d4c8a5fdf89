# Each example checks its own result, and runs as a test on both back ends. Neither BRT_CHECK nor
# BRT_VERIFY may raise an alarm, and several ranks must print the same.

set(examples aes conjugate_gradients edges fft kmeans mandelbrot md5 nbody normalize particles
  raytracer saxpy waves)
if(NOT BROOK_STB_INCLUDE)
  list(REMOVE_ITEM examples edges)
  brook_skip_test(examples/edges/cpu stb)
  brook_skip_test(examples/edges/opencl stb)
endif()
foreach(example IN LISTS examples)
  add_executable(example-${example})
  brook_add_sources(example-${example} ${example}.br)
  set_target_properties(example-${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

set(cpu_mode BRT_CHECK=1)
set(opencl_mode BRT_VERIFY=1)
foreach(runtime cpu opencl)
  set(mandelbrot_arguments mandelbrot-${runtime}.png)
  set(raytracer_arguments raytracer-${runtime}.png)
  set(edges_arguments raytracer-${runtime}.png edges-${runtime}.png)
  foreach(example IN LISTS examples)
    add_test(NAME examples/${example}/${runtime} COMMAND example-${example} ${${example}_arguments})
    set_tests_properties(examples/${example}/${runtime} PROPERTIES
      ENVIRONMENT "BRT_RUNTIME=${runtime};${${runtime}_mode};BRT_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
  endforeach()
  set_tests_properties(examples/raytracer/${runtime} PROPERTIES FIXTURES_SETUP picture-${runtime})
  set_tests_properties(examples/edges/${runtime} PROPERTIES FIXTURES_REQUIRED picture-${runtime})
  set_tests_properties(examples/saxpy/${runtime} PROPERTIES PASS_REGULAR_EXPRESSION "12 24 36 48\n"
    FAIL_REGULAR_EXPRESSION "error:")
endforeach()

set(mandelbrot_arguments mandelbrot-ranks.png)
set(raytracer_arguments raytracer-ranks.png)
set(edges_arguments raytracer-opencl.png edges-ranks.png)
foreach(example IN LISTS examples)
  brook_add_ranks_test(examples/${example}/ranks "$<TARGET_FILE:example-${example}>" ${${example}_arguments})
endforeach()
if(edges IN_LIST examples)
  set_tests_properties(examples/edges/ranks PROPERTIES FIXTURES_REQUIRED picture-opencl)
endif()

# tests/install builds this as a user would. Building it here too lets the linter see it.
add_executable(example-cmake-project cmake-project/main.cpp)
brook_add_sources(example-cmake-project cmake-project/kernels.br)
set_target_properties(example-cmake-project PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
