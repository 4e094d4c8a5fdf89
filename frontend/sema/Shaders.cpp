// What old kernels took from Cg, the shader language that Stanford's compiler passed them to.
#include "frontend/sema/Analyzer.h"

#include <utility>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Type;

Value Analyzer::pack(const Expression &expression, Packing packing) {
  Expr given = convertTo(value(expression.operands[0]), Type(Scalar::Float, packing.width));
  if (given.type.isError())
    return {};
  Expr scaled =
      ir::binary(Op::Add, ir::binary(Op::Multiply, std::move(given), packing.all(packing.scale)),
                 packing.all(packing.bias));
  Expr clamped = ir::apply("fmin", {ir::apply("fmax", {std::move(scaled), packing.all(0)}),
                                    packing.all(packing.highest())});
  Expr parts = spill(ir::convert(ir::apply("rint", {std::move(clamped)}), Scalar::UInt));
  Expr bits = ir::component(parts, 0);
  for (unsigned i = 1; i < packing.width; ++i)
    bits = ir::binary(Op::BitOr, std::move(bits),
                      ir::binary(Op::ShiftLeft, ir::component(parts, i), packing.shift(i)));
  return ir::apply("as_float", {std::move(bits)});
}

Value Analyzer::unpack(const Expression &expression, Packing packing) {
  Expr given = convertTo(value(expression.operands[0]), Scalar::Float);
  if (given.type.isError())
    return {};
  Expr bits = spill(ir::apply("as_uint", {std::move(given)}));
  std::vector<Expr> parts;
  parts.reserve(packing.width);
  for (unsigned i = 0; i < packing.width; ++i)
    parts.push_back(
        ir::convert(ir::binary(Op::BitAnd, ir::binary(Op::ShiftRight, bits, packing.shift(i)),
                               ir::number(Scalar::UInt, packing.highest())),
                    Scalar::Float));
  Expr stored = ir::node(Op::Construct, Type(Scalar::Float, packing.width), std::move(parts));
  return ir::binary(Op::Divide,
                    ir::binary(Op::Subtract, std::move(stored), packing.all(packing.bias)),
                    packing.all(packing.scale));
}

// The element ends, and its outputs get back the values that they had before the launch.
void Analyzer::discardElement(Range range) {
  if (context->isReduction)
    report(diag::NotInReduction, range) << "'discard'";
  else if (!context->function.result.isVoid() && !context->function.result.isError())
    report(diag::StrayJump, range) << "discard" << phrase::AVoidKernel;
  if (!std::exchange(context->hasDiscard, true))
    for (const ir::Variable *output : context->parameters)
      if (output->role == ir::Role::Output && !output->type.isError()) {
        const ir::Variable &saved = temporary(output->type);
        context->prologue.push_back(ir::declare(saved, ir::read(*output)));
        context->restore.push_back(ir::assign(ir::read(*output), ir::read(saved)));
      }
  for (const ir::Stmt &assignment : context->restore)
    emit(assignment, range);
  emit(ir::statement(ir::Stmt::Kind::Return), range);
}

} // namespace brcc
