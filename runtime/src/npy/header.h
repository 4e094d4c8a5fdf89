// The start of a .npy file, up to its data.
#pragma once

#include "base/files.h"
#include "npy/dtype.h"

namespace brook::detail::npy {

struct Header {
  Dtype type;
  bool isFortranOrder = false;
  Axes axes;
};

/// Throws unless the header is sound and all of the data follows it.
Header readHeader(const File &file);

/// For data in C's order. It has the oldest version that can hold it.
std::string headerFor(const std::string &descr, const Axes &axes);

} // namespace brook::detail::npy
