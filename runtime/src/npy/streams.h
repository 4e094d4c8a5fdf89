// Moves a stream's elements between its device and a .npy file. These throw.
#pragma once

#include "base/files.h"
#include "stream/state.h"

namespace brook::detail::npy {

stream readStream(const abi::ElementType &type, const std::filesystem::path &path);
void writeStream(const StreamState &state, const std::filesystem::path &path);

} // namespace brook::detail::npy
