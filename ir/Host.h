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
  /// Names that the runtime's headers must leave to the program, and macros that they must.
  std::set<std::string> yielded, undefined;
};

/// A name that C allows and C++ does not.
bool isReservedInCxx(std::string_view name);
/// A name that no kernel's function gets, whatever the program includes.
bool isAlwaysTaken(std::string_view name);
/// A function of the library that `using namespace brook` shows, and that a macro leaves out.
bool isLibraryFunction(std::string_view name);
/// What the runtime's headers call something whose name they yield.
inline std::string yieldedName(std::string_view name) { return "brook_own_" + std::string(name); }

} // namespace brcc::ir
