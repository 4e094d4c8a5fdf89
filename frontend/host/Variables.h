// What is surely known about host variables, and the check of a kernel call against it.
#pragma once

#include "frontend/host/Host.h"

namespace brcc {

struct HostVariable {
  enum class Kind : uint8_t { Unknown, Stream, Array, Pointer, Value };
  Kind kind = Kind::Unknown;
  uint32_t token = 0;
  /// The error type if brcc does not know it.
  ir::Type type;
};

class HostScopes {
public:
  void open() { scopes.emplace_back(); }
  void close();
  void declare(std::string_view name, HostVariable variable);
  const HostVariable *find(std::string_view name) const;

private:
  std::unordered_map<std::string_view, std::vector<HostVariable>> names;
  std::vector<std::vector<std::string_view>> scopes{1};
};

/// The names that host code declares outside functions, in any class or namespace.
class OuterNames {
public:
  OuterNames(const Source &source, const Outline &outline);

  /// Whether host code may mean something of its own by the name of a kernel.
  bool declares(std::string_view name) const { return counts.contains(name); }
  /// Whether a member or a name in another namespace may hide a global of this name.
  bool mayBeShadowed(std::string_view name) const { return declares(name) && counts.at(name) > 1; }

private:
  std::unordered_map<std::string_view, unsigned> counts;
};

struct CallChecker {
  const Source &source;
  const HostScopes &scopes;
  const OuterNames &outer;
  Diagnostics &diagnostics;
  Edits &edits;

  void checkKernelCall(uint32_t name, const KernelInfo &kernel) const;
  /// streamRead and streamWrite.
  void checkTransfer(uint32_t name) const;

private:
  /// What a parameter takes.
  struct Expected {
    std::string description;
    /// A host array would do once it was copied to a stream.
    bool suggestsStreamRead = false;
  };

  const HostVariable *variableOf(ir::Range argument) const;
  bool isScalar(ir::Range argument) const;
  void checkVectorConstant(const ir::Variable &parameter, ir::Range argument) const;
  void reportArgument(uint32_t callee, const Expected &expected, std::string_view parameter,
                      ir::Range argument, const HostVariable &given) const;
};

} // namespace brcc
