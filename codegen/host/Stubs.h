// What host code calls to launch a kernel that is neither a template nor overloaded.
#pragma once

#include "codegen/host/Dispatchers.h"

namespace brcc {

/// Functions, as in Brook, or only their declarations. They are one line of C++.
std::string stubFunctions(const ir::HostKernel &kernel, const HostNames &names, bool defines,
                          bool isStatic);

/// For a header: an object, as in Brook+.
std::string stubObject(const ir::HostKernel &kernel, const HostNames &names);

} // namespace brcc
