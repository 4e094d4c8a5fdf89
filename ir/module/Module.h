// A file's kernels as bytes. A module is a build product: only its own version of brcc reads it.
//
//   "brook module VERSION CHECKSUM\n", then MessagePack values in the order of Write.cpp
#pragma once

#include "ir/IR.h"

#include <stdexcept>
#include <string_view>

namespace brcc::ir {

/// Says what is wrong with the bytes, as in "it is damaged".
struct BadModule : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The kernels, and what they use, as the front end made them, after what writeInterface gave.
std::string writeModule(const Module &module, std::string_view interface = {});

/// Every function of the result passes the verifier. Throws BadModule. It recurses as deep as the
/// source nests, so it needs a large stack.
Module readModule(std::string_view bytes);

/// brcc's version, a dash, and a hash of the format.
const char *moduleVersion();

/// Adds the first line to the values.
std::string sealed(std::string_view values);
/// Checks the first line, and returns the values. Throws BadModule.
std::string_view unsealed(std::string_view bytes);

} // namespace brcc::ir
