// The host's functions for what is not a lone launched kernel. Each is one line of C++.
#pragma once

#include "ir/Host.h"

namespace brcc {

/// How generated code names what it shares with host code.
struct HostNames {
  /// The namespace of the file's descriptors, from `::` on.
  std::string space;
  /// That of ir::HostCode.
  std::set<std::string> yielded;

  std::string type(const ir::Type &type) const;
  static std::string descriptorName(const ir::HostKernel &kernel, size_t number);
  std::string descriptor(const ir::HostKernel &kernel, size_t number) const;
};

/// Stops a host compiler that lays out one of the function's structs in another way, and tells the
/// runtime their fields. `unique` is a part of no other such call's names.
std::string layoutChecks(const ir::Function &function, const HostNames &names,
                         const std::string &unique);

/// Function templates that choose among the instances of a template, or among overloaded kernels.
std::string dispatcherDeclarations(const ir::HostKernel &kernel, const HostNames &names,
                                   std::string_view linkage);
std::string dispatcherDefinitions(const ir::HostKernel &kernel, const HostNames &names);

/// Functions that run kernels that return a value, on the reference back end's code. With
/// `givesWay`, the program's own functions of that name are better matches.
std::string valueFunctions(const ir::HostKernel &kernel, const HostNames &names, bool givesWay);

} // namespace brcc
