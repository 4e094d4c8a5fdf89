// Writes one IR function as OpenCL C.
#pragma once

#include "codegen/emit/opencl/Program.h"

namespace brcc::opencl {

class Writer : public FunctionWriter {
public:
  Writer(Program &program, const ir::Function &function)
      : FunctionWriter(function, program.names), program(program) {}

  std::string definition();
  /// The initializer of a table.
  static std::string contentsOf(Program &program, const ir::Variable &table);

private:
  // Functions.cpp
  std::string typeName(const ir::Type &base) override { return program.typeName(base); }
  std::string zeroInitializer(const ir::Type &aggregate) override {
    return program.zeroOf(aggregate);
  }
  std::string assignment(const ir::Expr &place, const ir::Expr &value) override;
  std::string declaration(const ir::Variable &variable, const ir::Expr &value) override;
  void action(const ir::Stmt &stmt) override;
  void beforeLoop(const ir::Stmt &loop) override;
  void bodyWithOneBarrier();
  void barrier(const ir::Stmt &stmt);
  std::string head(const std::vector<std::string> &parameters);
  std::string pointerTo(const ir::Variable &indexed, bool restricted);
  std::string window(const ir::Variable &variable, const ir::Expr &value);
  std::string moveRun(const ir::Stmt &stmt);
  std::string report(const ir::Stmt &stmt);
  std::string parameter(const ir::Variable &variable);
  std::string scalarPlace(const ir::Expr &place);
  std::string atomic(const ir::Stmt &stmt);
  std::string word(const ir::Expr &value);

  // Expressions.cpp
  Code code(const ir::Expr &expr) override;
  std::string path(const ir::Expr &place);
  std::string offset(const ir::Expr &access);
  Code part(const ir::Expr &expr);
  Code literal(const ir::Expr &expr);
  Code cast(const ir::Type &type, const Code &value);
  Code conversion(const ir::Expr &expr);
  Code vector(const ir::Expr &expr);
  Code shortArithmetic(const ir::Expr &expr);
  Code operation(const ir::Expr &expr);
  Code nanTest(ir::Op comparison, const Code &real);
  /// Shields a comparison of 64-bit integers from a driver that narrows it wrongly.
  Code ordered(const Code &longs);
  Code selection(const ir::Expr &expr);
  Code invocation(const ir::Expr &expr);
  Code workItem(const ir::Expr &expr);

  Code helperCall(const std::string &section, const ir::Expr &expr);

  // Intrinsics.cpp
  Code intrinsic(const ir::Expr &call);
  /// The name of Clang's own form of an intrinsic in lanes; empty if it has none.
  std::string elementwise(const ir::Expr &call);
  /// The name of a function for max(x, 0).
  std::string positivePart(const ir::Expr &call);
  /// The name of a function for fmin or fmax of anything and then this number.
  std::string boundedBy(const ir::Expr &call, double bound);
  /// The name of a function that gives each component to the driver's scalar function.
  std::string byComponent(const ir::Expr &call);
  /// A call of the driver's math on one component.
  std::string scalarMath(const ir::Expr &call, std::vector<std::string> arguments);

  // LaneMemory.cpp
  Code laneOperation(const ir::Expr &expr);
  Code shuffle(const ir::Expr &expr);
  std::string laneStore(const ir::Stmt &stmt);
  void storeAdjacent(const ir::Stmt &stmt);

  Program &program;
  bool isInTable = false;
  std::unordered_map<const ir::Variable *, std::string> shapes;
  std::string log;
  /// Where all waits share one barrier: the variable that numbers them, and how many there are.
  std::string stage;
  unsigned waits = 0;
};

/// Whether a function receives this parameter as a pointer to one value.
inline bool isPointer(const ir::Variable &variable) {
  return !variable.type.isArray() && (variable.isReference() || variable.role == ir::Role::Shared ||
                                      variable.space == ir::Space::Global);
}

inline const char *spaceOf(const ir::Variable &variable) {
  return variable.isIndexed()                    ? "global"
         : variable.space == ir::Space::Group    ? "local"
         : variable.space == ir::Space::Constant ? "constant"
                                                 : "private";
}

} // namespace brcc::opencl
