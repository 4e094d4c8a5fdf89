// A C program that repeats a launch with nothing but OpenCL, for a bug report.
#pragma once

#include "opencl/recording.h"

namespace brook::detail {

/// The bytes that a buffer should hold at an offset after the launch.
struct RightBytes {
  std::shared_ptr<Buffer> buffer;
  Word offset;
  std::span<const std::byte> bytes;
};

/// Returns the folder that it wrote.
std::string saveReproducer(const std::string &kernel, const std::string &device,
                           const Recording &recording, const RightBytes &expectation);

} // namespace brook::detail
