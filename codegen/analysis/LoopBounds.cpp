#include "codegen/analysis/LoopBounds.h"
#include "ir/Walk.h"

#include <cmath>
#include <cstring>
#include <unordered_map>

namespace brcc {
namespace {

using ir::Op;
using Kind = ir::Stmt::Kind;

/// What each value is computed from, whatever the order of the statements. A node is a variable,
/// or a function for its result. Null stands for the tests of all loops.
class Flows {
public:
  using Node = const void *;

  void add(const ir::Function &function) {
    ir::forEachStmt(function.body, [&](const ir::Stmt &stmt) {
      if (stmt.kind == Kind::Loop || (stmt.kind == Kind::If && breaks(stmt)))
        add(nullptr, stmt.operands[0]);
      else if (stmt.kind == Kind::Declare)
        add(stmt.variable, stmt.operands[0]);
      else if (stmt.kind == Kind::Assign && ir::rootOf(stmt.operands[0]).op == Op::Variable)
        add(ir::rootOf(stmt.operands[0]).variable, stmt.operands[1]);
      else if (stmt.kind == Kind::Return && !stmt.operands.empty())
        add(&function, stmt.operands[0]);
    });
    ir::forEachExpr(function.body, [&](const ir::Expr &call) {
      for (size_t i = 0; call.op == Op::Call && i < call.operands.size(); ++i) {
        const ir::Variable *parameter = call.callee->parameters[i];
        if (!call.callee->implements)
          add(parameter, call.operands[i]);
        if (const ir::Expr &root = ir::rootOf(call.operands[i]);
            parameter->isReference() && root.op == Op::Variable)
          sources[root.variable].push_back(parameter);
      }
    });
  }

  std::unordered_set<Node> intoLoops() {
    std::unordered_set<Node> reached;
    for (std::vector<Node> open = sources[nullptr]; !open.empty();) {
      Node node = open.back();
      open.pop_back();
      if (reached.insert(node).second)
        open.insert(open.end(), sources[node].begin(), sources[node].end());
    }
    return reached;
  }

private:
  static bool breaks(const ir::Stmt &branch) {
    return ir::jumpsOut(branch.body, Kind::Break) || ir::jumpsOut(branch.other, Kind::Break);
  }

  /// What is loaded from a stream does not follow from its index.
  void add(Node target, const ir::Expr &value) {
    if (value.op == Op::Variable)
      sources[target].push_back(value.variable);
    else if (value.op == Op::Call && !value.callee->implements)
      sources[target].push_back(value.callee);
    else if (value.op != Op::Access)
      for (const ir::Expr &operand : value.operands)
        add(target, operand);
  }

  std::unordered_map<Node, std::vector<Node>> sources;
};

template <class Number> std::optional<int64_t> wholeAt(const void *bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  if constexpr (std::is_floating_point_v<Number>) {
    if (!(std::abs(number) < 0x1p62) || number != std::trunc(number) ||
        (number == 0 && std::signbit(number)))
      return {};
  } else if constexpr (std::is_same_v<Number, uint64_t>) {
    if (number > INT64_MAX)
      return {};
  }
  return static_cast<int64_t>(number);
}

} // namespace

std::optional<int64_t> LoopBounds::Parameter::valueAt(const void *bytes) const {
  using enum ir::Scalar;
  switch (scalar) {
  case Char: return wholeAt<int8_t>(bytes);
  case UChar: return wholeAt<uint8_t>(bytes);
  case Short: return wholeAt<int16_t>(bytes);
  case UShort: return wholeAt<uint16_t>(bytes);
  case Int: return wholeAt<int32_t>(bytes);
  case UInt: return wholeAt<uint32_t>(bytes);
  case Long: return wholeAt<int64_t>(bytes);
  case ULong: return wholeAt<uint64_t>(bytes);
  case Float: return wholeAt<float>(bytes);
  case Double: return wholeAt<double>(bytes);
  case Bool:
  case Fixed:
  case ShortFixed:
  case Index: break;
  }
  return {};
}

LoopBounds::LoopBounds(const ir::Function &kernel) {
  if (!kernel.effects.loops)
    return;
  Flows flows;
  std::vector<const ir::Variable *> variables;
  for (const ir::Function *function : ir::withCallees({&kernel})) {
    flows.add(*function);
    variables.insert(variables.end(), function->parameters.begin(), function->parameters.end());
    ir::forEachStmt(function->body, [&](const ir::Stmt &stmt) {
      if (stmt.kind == Kind::Declare)
        variables.push_back(stmt.variable);
    });
  }
  std::unordered_set<Flows::Node> reached = flows.intoLoops();
  for (const ir::Variable *variable : variables)
    if (reached.contains(variable))
      sources.insert(variable);
  for (const ir::Variable *each : kernel.parameters)
    if (each->role == ir::Role::Constant && each->type.isScalar() && dependOn(each))
      constants.push_back({kernel.numberOf(each), each->type.scalar});
}

} // namespace brcc
