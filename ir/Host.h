// The user's host code, as text with holes where generated names and functions go.
#pragma once

#include "ir/IR.h"

namespace brcc::ir {

/// What host code gets for the kernels of one name in one namespace.
struct HostKernel {
  struct TemplateArgument {
    /// As C++.
    std::string text;
    bool isType = true;
    /// A call that leaves it out may mean this instance.
    bool isImplied = true;
  };

  /// How a call's argument bears on the choice among instances.
  struct Clue {
    /// A stream must have this parameter's type. Otherwise the launch checks that.
    bool decides = true;
    /// A constant must have its very type, unless the call gives the template argument of this
    /// number.
    std::optional<size_t> deduces;
  };

  struct Instance {
    const Function *function;
    /// Its place among the module's kernels, or among the file's calls.
    size_t number = 0;
    /// Such as "scale<float>(float, float<>, float<>)".
    std::string description;
    std::vector<TemplateArgument> arguments;
    /// One for each parameter that the caller passes.
    std::vector<Clue> clues;
  };

  struct TemplateParameter {
    std::string name;
    bool isType = true;
    /// For the message about a missing instance: the kernel's parameters that have just this type,
    /// and those whose type has it as its only argument.
    std::vector<size_t> examples, holders;
    /// What that message writes if there are none.
    std::string fallback;
  };

  /// Its own name, with `_` after it if that is taken in C++.
  std::string name;
  std::vector<std::string> space;
  /// It is neither a template nor overloaded.
  bool isLone = true;
  /// Those of its first template.
  std::vector<TemplateParameter> templateParameters;
  /// Those that it launches, and those that return a value and run on the host.
  std::vector<Instance> launches, calls;
  /// The numbers of arguments that its launches may take, even without an instance.
  std::set<size_t> arities;
};

struct Hole {
  enum class Kind : uint8_t {
    None,
    Stubs,      ///< the functions that launch or call a kernel, on one line
    Prototypes, ///< their declarations, on one line
    Controls,   ///< an expression: the kernel as a brook::KernelInterface
  };
  Kind kind = Kind::None;
  const HostKernel *kernel = nullptr;
  bool isStatic = false;
  /// No other hole for this kernel comes before it.
  bool isFirst = true;
  /// It lies so many namespaces further out than the kernel.
  size_t outside = 0;
  /// Host code in the same file may call those that return a value.
  bool hasCalls = false;
};

struct HostCode {
  struct Segment {
    std::string text;
    Hole hole;
  };
  std::vector<Segment> segments;
  struct Offer {
    const HostKernel *kernel;
    /// The header has its functions that return a value.
    bool hasCalls;
    /// No other namespace has a kernel of its name.
    bool isUnique;
  };
  /// All that the file defines.
  std::vector<Offer> kernels;
  /// What plain functions need of brook::scalar_intrinsics.
  std::set<std::string> scalarIntrinsics;
  /// They call brook/SharedMath.h.
  bool sharesMath = false;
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
