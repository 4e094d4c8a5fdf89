// The elements of streams, as NumPy sees them.
#pragma once

#include "npy/dtype.h"

namespace brook::detail::npy {

struct Element {
  /// As a program spells it.
  std::string name;
  /// Of a vector, these describe one component.
  std::string descr;
  Dtype type;
  unsigned width = 1;
};

/// Throws for a struct whose fields are not known.
Element elementOf(const abi::ElementType &type);

/// The scalar that holds a number of this type; empty if there is none.
std::string scalarNameOf(const Dtype &type);

} // namespace brook::detail::npy
