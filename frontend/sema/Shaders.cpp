// What old kernels took from Cg, the shader language that Stanford's compiler passed them to.
#include "frontend/sema/Analyzer.h"

#include <utility>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Type;

namespace {

/// Fractions kept side by side in 32 bits, x lowest. Each is stored as `fraction * scale + bias`.
struct Packing {
  unsigned width;
  double scale, bias;

  explicit Packing(std::string_view function)
      : width(function.ends_with("_2ushort") ? 2 : 4), scale(width == 2                     ? 65535
                                                             : function.ends_with("_4byte") ? 127
                                                                                            : 255),
        bias(scale == 127 ? 128 : 0) {}

  Expr shift(unsigned component) const { return ir::integer(Scalar::UInt, component * 32 / width); }
  Expr all(double value) const { return ir::number(Type(Scalar::Float, width), value); }
  double highest() const { return scale + bias; }
};

} // namespace

Value Analyzer::pack(const Expression &expression) {
  Packing packing(text(expression.token));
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

Value Analyzer::unpack(const Expression &expression) {
  Packing packing(text(expression.token));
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
void Analyzer::abandonElement(Range range) {
  if (context->isReduction)
    report(diag::NotInReduction, range) << "'discard'";
  else if (!context->function.result.isVoid() && !context->function.result.isError())
    report(diag::StrayJump, range) << "discard" << phrase::AVoidKernel;
  if (!std::exchange(context->abandons, true))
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
