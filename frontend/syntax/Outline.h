// Cuts a file into its top-level declarations without parsing them, since host code may be any C++.
#pragma once

#include "frontend/source/Source.h"

#include <unordered_map>

namespace brcc {

struct FileName {
  enum class Kind : uint8_t { Kernel, Type, Constant, Variable, Function };
  Kind kind;
  uint32_t token;
  /// The whole declaration.
  ir::Range range;
};

struct Outline {
  struct Kernel {
    ir::Range range;
    uint32_t name;
    bool defined;
  };

  Outline(const Source &source, Diagnostics &diagnostics);
  bool declares(std::string_view name, FileName::Kind kind) const;

  /// Definitions and prototypes, in order.
  std::vector<Kernel> kernels;
  /// The other top-level declarations, in order.
  std::vector<ir::Range> hostDeclarations;
  std::unordered_map<std::string_view, FileName> names;
  std::unordered_map<std::string_view, FileName> tags;
  /// Names of host functions, which may overload a kernel's.
  std::unordered_map<std::string_view, std::vector<FileName>> hostFunctions;
};

/// Whether this `kernel` or `reduce` is the keyword, not a name.
bool isKernelKeyword(const Source &source, uint32_t token);

} // namespace brcc
