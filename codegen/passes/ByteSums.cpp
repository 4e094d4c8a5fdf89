// A sum of uchar4 values that stays below 65,536 fits in two words: x and z in the halves of one,
// y and w in the other. Packing is linear modulo 2^32, so only the stored values need to fit.
#include "codegen/analysis/Intervals.h"
#include "codegen/passes/Passes.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <bit>

namespace brcc {
namespace {

using namespace ir;

Expr words(std::initializer_list<uint32_t> values) {
  Expr vector = node(Op::Construct, Type(Scalar::UInt, values.size()));
  for (uint32_t value : values)
    vector.operands.push_back(integer(Scalar::UInt, value));
  return vector;
}

bool widensBytes(const Expr &expr) {
  return expr.op == Op::Convert && expr.operands[0].type == Type(Scalar::UChar, 4);
}

/// The uchar4 terms of a value that is linear in them and in the sum; none if it has another form.
std::optional<unsigned> termsOf(const Expr &value, const Variable *sum) {
  if (widensBytes(value))
    return 1;
  if (value.op == Op::Splat || (value.op == Op::Variable && value.variable == sum))
    return 0;
  bool scales = value.op == Op::Multiply &&
                (value.operands[0].op == Op::Splat || value.operands[1].op == Op::Splat);
  if (!scales && value.op != Op::Add && value.op != Op::Subtract)
    return {};
  std::optional<unsigned> left = termsOf(value.operands[0], sum),
                          right = termsOf(value.operands[1], sum);
  return left && right ? std::optional(*left + *right) : std::nullopt;
}

const Variable *assignedBy(const Stmt &stmt) {
  if (stmt.kind == Stmt::Kind::Assign && stmt.operands[0].op == Op::Variable)
    return stmt.operands[0].variable;
  return stmt.kind == Stmt::Kind::Declare ? stmt.variable : nullptr;
}

class Packer {
public:
  bool run(Module &module, Function &function) {
    choose(module, function);
    forEachStmt(function.body, [&](Stmt &stmt) {
      auto sum = sums.find(assignedBy(stmt));
      if (sum == sums.end()) {
        for (Expr &operand : stmt.operands)
          unpackWithin(operand);
        return;
      }
      const Variable &halves = *sum->second.halves;
      stmt.operands.back() = pack(std::move(stmt.operands.back()));
      if (stmt.kind == Stmt::Kind::Declare)
        stmt.variable = &halves;
      else
        stmt.operands[0] = read(halves);
    });
    return !sums.empty();
  }

private:
  struct Packed {
    const Variable *halves;
    /// Tells the driver how small the sum is.
    uint32_t mask;
  };

  void choose(Module &module, Function &function) {
    VariableIntervals ranges = findIntervals(function);
    std::erase_if(ranges, [](const auto &each) {
      const Type &type = each.first->type;
      return (type != Type(Scalar::Int, 4) && type != Type(Scalar::UInt, 4)) ||
             !each.second.within({0, UINT16_MAX});
    });
    std::unordered_map<const Variable *, unsigned> savings;
    forEachStmt(function.body, [&](const Stmt &stmt) {
      const Variable *sum = assignedBy(stmt);
      if (!ranges.contains(sum))
        return;
      // An assignment is likely to be one of many.
      if (std::optional<unsigned> terms = termsOf(stmt.operands.back(), sum))
        savings[sum] += *terms * (stmt.kind == Stmt::Kind::Assign ? 2 : 1);
      else
        ranges.erase(sum);
    });
    for (auto [sum, range] : ranges)
      if (savings[sum] >= 2)
        sums[sum] = {&module.add(Variable{.name = sum->name, .type = {Scalar::UInt, 2}}),
                     std::bit_ceil(static_cast<uint32_t>(range.high) + 1) - 1};
  }

  void unpackWithin(Expr &tree) const {
    forEachNode(tree, [&](Expr &expr) {
      auto sum = sums.find(expr.variable);
      if (sum == sums.end())
        return;
      Expr shifted = binary(Op::ShiftRight, swizzle(read(*sum->second.halves), {0, 1, 0, 1}),
                            words({0, 0, 16, 16}));
      expr = convert(
          binary(Op::BitAnd, std::move(shifted), number({Scalar::UInt, 4}, sum->second.mask)),
          expr.type.scalar);
    });
  }

  Expr pair(Expr scalar) const {
    unpackWithin(scalar);
    return splat(convert(std::move(scalar), Scalar::UInt), 2);
  }

  Expr pack(Expr value) const {
    std::vector<Expr> &operands = value.operands;
    if (value.op == Op::Variable)
      return read(*sums.at(value.variable).halves);
    if (value.op == Op::Splat)
      return pair(binary(Op::Multiply, convert(std::move(operands[0]), Scalar::UInt),
                         integer(Scalar::UInt, 0x10001)));
    if (widensBytes(value)) {
      Expr word = pair(node(Op::Word, Scalar::UInt, std::move(operands)));
      return binary(Op::BitAnd, binary(Op::ShiftRight, std::move(word), words({0, 8})),
                    words({0xff00ff, 0xff00ff}));
    }
    if (value.op != Op::Multiply)
      return binary(value.op, pack(std::move(operands[0])), pack(std::move(operands[1])));
    size_t factor = operands[1].op == Op::Splat;
    return binary(Op::Multiply, pack(std::move(operands[1 - factor])),
                  pair(std::move(operands[factor].operands[0])));
  }

  std::unordered_map<const Variable *, Packed> sums;
};

} // namespace

bool packByteSums(Module &module, Function &function) {
  bool widens = false;
  forEachExpr(function.body, [&](const Expr &expr) { widens |= widensBytes(expr); });
  return widens && Packer().run(module, function);
}

} // namespace brcc
