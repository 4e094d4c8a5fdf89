// What a caller in another language needs to know of a module's kernels. It comes first in the
// module, so that it can be read without the IR.
#pragma once

#include "ir/IR.h"

#include <string_view>

namespace brcc::ir {

struct Interface {
  struct Field {
    std::string name;
    /// A place in `types`, before that of its struct.
    size_t type;
    uint64_t offset;
    /// Of an array, outermost first.
    std::vector<uint64_t> extents;
  };

  /// A struct has fields. Unlike in the IR, a bool in memory is a Bool.
  struct Type {
    std::string name;
    Scalar scalar;
    unsigned width;
    uint64_t size;
    std::vector<Field> fields;
  };

  struct Parameter {
    std::string name;
    Role role;
    size_t type;
    /// The number of indices of a gather or scatter, and their extents if it declares them.
    unsigned rank;
    std::vector<uint64_t> extents;
    /// As in Variable.
    bool overwritten;
  };

  struct Kernel {
    /// With its namespaces and its template's arguments: `blas::saxpy<float>`.
    std::string name;
    std::string declaration;
    /// The one above it, without its marks.
    std::string comment;
    /// A call that names no template argument may mean it.
    bool isImplied = true;
    /// It has a printf or an assert.
    bool reports = false;
    /// Those that the caller passes.
    std::vector<Parameter> parameters;
  };

  /// The .br file, for messages.
  std::string source;
  std::vector<Type> types;
  /// One for each of the module's kernels.
  std::vector<Kernel> kernels;
};

/// What writeModule takes.
std::string writeInterface(const Interface &interface);
/// Takes a whole module. Throws BadModule.
Interface readInterface(std::string_view bytes);

} // namespace brcc::ir
