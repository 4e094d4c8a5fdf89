// One OpenCL program while it is written. It gets each definition when something first needs it.
#pragma once

#include "codegen/emit/FunctionWriter.h"
#include "codegen/schedule/Target.h"
#include "ir/math/Library.h"

#include <functional>

namespace brcc::opencl {

class Program {
public:
  /// `module` says where the functions stand in the source.
  Program(const ir::Module &module, const std::vector<const ir::Record *> &records,
          const Target &target)
      : module(module), target(target), names(records, Dialect::OpenCL) {}

  /// Adds a definition unless it is there, after those that writing it asks for.
  void need(const std::string &key, const std::function<std::string()> &write);
  /// A section of library.cl or lanes.cl.
  void needSection(const std::string &section);
  /// A section of library.cl that defines the function `$name`. Returns that name.
  std::string instantiate(const std::string &section, std::string name,
                          std::vector<std::pair<std::string_view, std::string>> values);
  /// The same, with $T for a type, $U for its unsigned integer, $S for its scalar and $N for its
  /// width.
  std::string helper(const std::string &section, const ir::Type &type);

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
  void needLog();
  const std::string &functionName(const ir::Function &function);
  void needTable(const ir::Variable &table);

  // Math.cpp. Each gives the name of a function, or nothing where the driver's operation serves.
  std::string mathFunction(const ir::Intrinsic &intrinsic, const ir::Type &type);
  std::string divisionFunction(const ir::Type &type);
  /// A function for a vector, from a call that takes one component of each argument.
  std::string byComponent(const std::string &name, const ir::Type &type, size_t arguments,
                          const std::function<std::string(std::vector<std::string>)> &call);

  // Atomics.cpp
  /// It takes the place, then for a CompareExchange what is expected there, then the value.
  std::string atomicFunction(ir::Atomic operation, ir::Scalar scalar, const char *space);

  const ir::Module &module;
  const Target &target;
  GlobalNames names;
  std::string text;

private:
  std::string repack(const ir::Type &type, const std::string &value, bool packing);
  std::string forEachComponent(const std::string &scalar, const ir::Type &type, size_t arguments);
  std::string forType(const ir::Function &function, const ir::Type &type);
  bool needsCorrection(const ir::Type &type) const;

  ir::math::Library math;
  std::unordered_set<std::string> defined;
};

inline std::string widthSuffix(unsigned width) { return width > 1 ? cat(width) : ""; }

} // namespace brcc::opencl
