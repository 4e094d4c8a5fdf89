// Moves one scalar member of 16 elements between memory and a vector.
#pragma once

#include "codegen/emit/opencl/Program.h"

namespace brcc::opencl {

/// Elements of one type, from a pointer in some address space.
class LaneMemory {
public:
  LaneMemory(Program &program, ir::Type element, std::string pointer, std::string space = "global")
      : program(program), element(std::move(element)), pointer(std::move(pointer)),
        space(std::move(space)) {}

  /// A pointer to the member of the first element.
  std::string address(ir::Scalar scalar, const std::string &byteOffset) const;
  std::string loadAdjacent(ir::ScalarAt member) const;
  /// `offsets` counts elements; `bytes` may add to it in each lane. Many inlined gathers in one
  /// function take a driver very long to build.
  std::string gather(ir::ScalarAt member, const std::string &offsets, const std::string &bytes,
                     bool inlined) const;
  std::string scatter(ir::ScalarAt member, const std::string &offsets, const std::string &bytes,
                      const std::string &values, const std::string &mask) const;
  /// One value for each scalar of the element.
  void storeAdjacent(Printer &out, const std::vector<std::string> &values, const char *store) const;

private:
  std::string typeOf(ir::Scalar scalar) const { return program.typeName({scalar, ir::laneCount}); }
  std::string helper(const char *section, ir::Scalar scalar, bool inlined) const;
  std::string inScalars(ir::ScalarAt member, const std::string &offsets,
                        const std::string &bytes) const;
  bool isOneWord(ir::Scalar scalar) const;

  Program &program;
  ir::Type element;
  std::string pointer, space;
};

} // namespace brcc::opencl
