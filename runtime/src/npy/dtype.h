// NumPy's types of elements.
#pragma once

#include "npy/literal.h"
#include "support/Npy.h"

#include <brook/abi.h>

namespace brook::detail::npy {

using abi::Word;
using brcc::npy::Axes, brcc::npy::formatAxes, brcc::npy::longestHeader;

struct Field;

struct Dtype {
  enum class Kind { Bool, Signed, Unsigned, Real, Struct, Padding, Unsupported };

  Kind kind = Kind::Struct;
  /// In bytes; 0 if it is unsupported.
  Word size = 0;
  bool isBigEndian = false;
  /// For messages: "float32", or the header's own spelling of one that is unsupported.
  std::string name;
  /// Without the padding.
  std::vector<Field> fields;
};

struct Field {
  std::string name;
  Word offset = 0;
  Axes axes;
  Dtype type;
};

// These throw if the header is damaged.
/// Also refuses Python objects.
Dtype dtypeOf(const Literal &descr);
Axes axesOf(const Literal &shape);
Word bytesOf(const Axes &axes, Word itemSize);

} // namespace brook::detail::npy
