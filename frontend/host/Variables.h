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

struct CallChecker {
  const Source &source;
  const HostScopes &scopes;
  Diagnostics &diagnostics;
  /// The file uses C++ in ways that could give a kernel's name another meaning.
  bool mayOverload;

  void checkKernelCall(uint32_t name, const KernelInfo &kernel) const;
  /// streamRead and streamWrite.
  void checkTransfer(uint32_t name) const;

private:
  const HostVariable *variableOf(ir::Range argument) const;
  void refuse(uint32_t callee, const std::string &wanted, std::string_view parameter,
              ir::Range argument, const HostVariable &given) const;
};

} // namespace brcc
