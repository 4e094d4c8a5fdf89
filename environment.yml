# Builds and tests brcc without root and without Debian: see docs/installing.md.
# It holds no OpenCL driver, because conda-forge's PoCL cannot share an environment with this LLVM.
name: brook
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - antlr 4.13.*
  - antlr-cpp-runtime 4.13.*
  - ccache
  - clangdev 22.*
  - cmake >=3.25
  - gxx
  - llvmdev 22.*
  - msgpack-cxx
  - ninja
  - ocl-icd
  - ocl-icd-system  # finds the machine's OpenCL drivers
  - opencl-headers
  - openmpi
  - xxhash
  # To build the wheel
  - zlib
  - zstd-static
  # To test
  - doctest
  - gdb
  - git
  - groff
  - hypothesis
  - ipykernel
  - ipython
  - jq
  - libboost-headers
  - make
  - matplotlib-base
  - mpfr
  - mpi4py
  - mpmath
  - nbclient
  - numpy
  - pip
  - pkg-config
  - pytest
  - python
