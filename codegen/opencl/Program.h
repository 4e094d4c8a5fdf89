// A file's OpenCL C, as pieces that know what they need. The runtime builds only the pieces behind
// the entry point that it is about to run.
#pragma once

#include "codegen/FunctionWriter.h"

#include <functional>

namespace brcc::opencl {

struct Piece {
  std::string text;
  /// Always earlier pieces.
  std::set<unsigned> needs;
};

class Program {
public:
  explicit Program(const ir::Module &module) : module(module), names(module, Dialect::OpenCL) {}

  /// Writes the piece if it is new, and records that the piece being written needs it.
  unsigned need(const std::string &key, const std::function<std::string()> &write);
  /// A section of library.cl or lanes.cl.
  void needSection(const std::string &section);
  /// A section of library.cl that defines the function `$name`. Returns that name.
  std::string instantiate(const std::string &section, std::string name,
                          std::vector<std::pair<std::string_view, std::string>> values);
  /// The same, with $T for a type, $U for its unsigned integer, $S for its scalar and $N for its
  /// width.
  std::string helper(const std::string &section, const ir::Type &type);

  /// These pieces with all that they need.
  std::string text(const std::vector<unsigned> &roots) const;

  // Types.cpp. A type whose OpenCL layout differs from the host's has a packed twin for memory.
  std::string typeName(const ir::Type &type);
  std::string packedName(const ir::Type &type);
  /// The type of a stream's elements; vectors of 2 and 4 are aligned there, so they need no twin.
  std::string elementName(const ir::Type &type);
  std::string unpack(const ir::Type &type, const std::string &packed, bool isElement);
  std::string pack(const ir::Type &type, const std::string &value, bool isElement);
  std::string zeroOf(const ir::Type &type);
  /// Converts each component of a vector as C does.
  std::string convertVector(const ir::Type &to, const std::string &value);

  // Functions.cpp
  const std::string &functionName(const ir::Function &function);
  void needTable(const ir::Variable &table);

  const ir::Module &module;
  GlobalNames names;
  std::vector<Piece> pieces;

private:
  std::string repack(const ir::Type &type, const std::string &value, bool packing);

  std::unordered_map<std::string, unsigned> indices;
  std::vector<std::set<unsigned>> writing;
};

/// The text of one section of a .cl file, each of which starts with a line `//: name`.
/// Empty if there is none.
std::string_view sectionOf(std::string_view file, const std::string &section);

inline std::string widthSuffix(unsigned width) { return width > 1 ? cat(width) : ""; }

} // namespace brcc::opencl
