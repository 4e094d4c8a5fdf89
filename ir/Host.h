// The user's host code, as text with holes where generated names and functions go.
#pragma once

#include "ir/IR.h"

namespace brcc::ir {

struct Hole {
  enum class Kind : uint8_t {
    None,
    Stubs,      ///< the functions that launch a kernel, on one line
    Prototypes, ///< their declarations, on one line
    Controls,   ///< an expression: the kernel as a brook::KernelInterface
  };
  Kind kind = Kind::None;
  const Function *kernel = nullptr;
  bool isStatic = false;
};

struct HostCode {
  struct Segment {
    std::string text;
    Hole hole;
  };
  std::vector<Segment> segments;
  /// The types that the header's users need, as C++.
  std::string headerTypes;
};

/// A name that C allows and C++ does not.
bool isReservedInCxx(std::string_view name);
/// The kernel's own name, with `_` after it if C++ reserves that.
std::string hostNameOf(const Function &kernel);

} // namespace brcc::ir
