// Built-in functions that are more than arithmetic: positions, extents, groups, pushes and atomics.
#include "frontend/sema/Analyzer.h"
#include "ir/Atomics.h"
#include "ir/Philox.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Scalar;
using Ir = ir::Stmt::Kind;

std::span<const Analyzer::Builtin> Analyzer::builtins() {
  constexpr Packing unsignedBytes{.width = 4, .scale = 255, .bias = 0};
  constexpr Packing signedBytes{.width = 4, .scale = 127, .bias = 128};
  constexpr Packing unsignedShorts{.width = 2, .scale = 65535, .bias = 0};
  constexpr bool givesWay = true;
  static constexpr Builtin table[] = {
      {"instance", "int4 instance()", phrase::AboutInstance, 0,
       &Analyzer::lowerWith<&Analyzer::instance, Role::Instance>},
      {"instanceInGroup", "int4 instanceInGroup()", phrase::AboutInstanceInGroup, 0,
       &Analyzer::lowerWith<&Analyzer::instance, Role::InstanceInGroup>},
      {"extent", "int4 extent(stream)", phrase::AboutExtent, 1, &Analyzer::extent, givesWay},
      {"syncGroup", "void syncGroup()", phrase::AboutSyncGroup, 0, &Analyzer::syncGroup},
      {"push", "void push(vout T v)", phrase::AboutPush, 1, &Analyzer::push},
      {"atomicAdd", "T atomicAdd(out T element, T value)", phrase::AboutAtomicAdd, 2,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::Add>},
      {"atomicMin", "T atomicMin(out T element, T value)", phrase::AboutAtomicMin, 2,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::Min>},
      {"atomicMax", "T atomicMax(out T element, T value)", phrase::AboutAtomicMax, 2,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::Max>},
      {"atomicAnd", "T atomicAnd(out T element, T value)", phrase::AboutAtomicAnd, 2,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::And>, givesWay},
      {"atomicOr", "T atomicOr(out T element, T value)", phrase::AboutAtomicOr, 2,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::Or>, givesWay},
      {"atomicXor", "T atomicXor(out T element, T value)", phrase::AboutAtomicXor, 2,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::Xor>, givesWay},
      {"atomicExch", "T atomicExch(out T element, T value)", phrase::AboutAtomicExch, 2,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::Exchange>, givesWay},
      {"atomicCAS", "T atomicCAS(out T element, T expected, T desired)", phrase::AboutAtomicCAS, 3,
       &Analyzer::lowerWith<&Analyzer::atomic, ir::Atomic::CompareExchange>, givesWay},
      {"philox", "uint4 philox(uint4 counter, uint2 key)", phrase::AboutPhilox, 2,
       &Analyzer::philox},
      {"sincos", "void sincos(T x, out T sine, out T cosine)", phrase::AboutSincos, 3,
       &Analyzer::sincos},
      {"pack_4ubyte", "float pack_4ubyte(float4 v)", phrase::AboutPack4UByte, 1,
       &Analyzer::lowerWith<&Analyzer::pack, unsignedBytes>},
      {"pack_4byte", "float pack_4byte(float4 v)", phrase::AboutPack4Byte, 1,
       &Analyzer::lowerWith<&Analyzer::pack, signedBytes>},
      {"pack_2ushort", "float pack_2ushort(float2 v)", phrase::AboutPack2UShort, 1,
       &Analyzer::lowerWith<&Analyzer::pack, unsignedShorts>},
      {"unpack_4ubyte", "float4 unpack_4ubyte(float bits)", phrase::AboutUnpack4UByte, 1,
       &Analyzer::lowerWith<&Analyzer::unpack, unsignedBytes>},
      {"unpack_4byte", "float4 unpack_4byte(float bits)", phrase::AboutUnpack4Byte, 1,
       &Analyzer::lowerWith<&Analyzer::unpack, signedBytes>},
      {"unpack_2ushort", "float2 unpack_2ushort(float bits)", phrase::AboutUnpack2UShort, 1,
       &Analyzer::lowerWith<&Analyzer::unpack, unsignedShorts>},
      {"assert", "void assert(int condition)", phrase::AboutAssert, 1, &Analyzer::assertion},
      {"printf", "void printf(format, ...)", phrase::AboutPrintf, -1, &Analyzer::print}};
  return table;
}

std::optional<Value> Analyzer::builtinCall(const Expression &expression) {
  const Builtin *builtin = builtinNamed(text(expression.token));
  if (!builtin)
    return {};
  recordUse(expression.token, 0,
            [&] { return cat(builtin->signature, '\n', phraseText(builtin->summary)); });
  if (builtin->arity >= 0 &&
      !checkArity(expression, builtin->arity, std::string(builtin->signature)))
    return Value();
  return (this->*builtin->lower)(expression);
}

// A sub-kernel's stream has the position of the stream that it was given, or else the launch's.
Expr Analyzer::position(Role role, const ir::Variable *stream, Range range) {
  if (!context->syntax) {
    report(diag::NotConstant, range) << phrase::FileScopeValue;
    return {};
  }
  if (role == Role::InstanceInGroup && context->isReduction) {
    report(diag::NotInReduction, range) << "'instanceInGroup()'";
    return {};
  }
  if (role == Role::InstanceInGroup)
    context->needsGroup = range;
  bool resized = role == Role::IndexOf && stream && stream->isInput();
  return ir::read(hiddenParameter(role, resized ? stream : nullptr));
}

Value Analyzer::indexOf(const Expression &expression) {
  const Expression &operand = expression.operands[0].ungrouped();
  Value stream = this->expression(operand);
  if (stream.failed())
    return {};
  const ir::Variable *variable = stream.expr.op == Op::Variable ? stream.expr.variable : nullptr;
  if (variable &&
      (variable->isInput() || variable->isReference() || variable->role == Role::Scatter))
    return position(Role::IndexOf, variable, expression.range);
  report(diag::BadIndexOf, operand.range);
  return {};
}

Value Analyzer::instance(const Expression &expression, Role role) {
  return position(role, nullptr, expression.range);
}

// As with positions, a sub-kernel's stream that was given a plain value has the launch's extents.
Expr Analyzer::extentAlong(unsigned axis, const ir::Variable *stream) {
  if (stream && !stream->isInput() && !stream->isIndexed())
    stream = nullptr;
  for (const ir::Variable *each : context->parameters)
    if (each->extentAxis == axis && each->source == stream)
      return ir::read(*each);
  return ir::read(*context->parameters.emplace_back(&module.add(
      ir::Variable{.name = cat(stream ? stream->name : "launch", "_extent_", "xyzw"[axis]),
                   .type = Scalar::Int,
                   .role = Role::Constant,
                   .writable = false,
                   .source = stream,
                   .extentAxis = axis})));
}

// Each extent is a constant parameter, so that it gets all that analyses know of those.
Value Analyzer::extent(const Expression &expression) {
  Value given = this->expression(expression.operands[0].ungrouped());
  if (given.failed())
    return {};
  const ir::Variable *stream = given.expr.op == Op::Variable ? given.expr.variable : nullptr;
  if (stream && !stream->isInput() && !stream->isIndexed() && stream->role != Role::Output)
    stream = nullptr;
  const std::vector<uint32_t> &fixed = given.type().extents;
  if (!stream && (fixed.empty() || fixed.size() > 4)) {
    report(diag::WrongArgument, expression.operands[0].range)
        << text(expression.token) << phrase::AStreamOrArray << "stream"
        << cat("'", source.spelling(expression.operands[0].range), "'");
    return {};
  }
  std::vector<Expr> extents(4, ir::integer(Scalar::Int, 1));
  size_t rank = !stream ? fixed.size() : stream->isIndexed() ? stream->rank : 4;
  for (unsigned axis = 0; axis < rank; ++axis)
    extents[axis] =
        stream ? extentAlong(axis, stream) : ir::integer(Scalar::Int, fixed[rank - 1 - axis]);
  return ir::node(Op::Construct, ir::Type(Scalar::Int, 4), std::move(extents));
}

Value Analyzer::syncGroup(const Expression &expression) {
  if (context->isReduction)
    report(diag::NotInReduction, expression.range) << "'syncGroup()'";
  else
    context->needsGroup = expression.range;
  emit(ir::statement(Ir::Barrier), expression.range);
  return noValue();
}

namespace {

Expr placeIn(const ir::Variable &scatter, Expr index) {
  Expr place =
      ir::node(Op::Access, scatter.type, {ir::clamp(std::move(index), ir::extent(scatter, 0))});
  place.variable = &scatter;
  return place;
}

} // namespace

// The words are laid out as ir::Role::VoutTickets says.
Expr Analyzer::takeTicket(const ir::Variable &vout, Range range) {
  const ir::Variable &tickets = hiddenParameter(Role::VoutTickets, &vout);
  auto word = [](int64_t value) { return ir::integer(Scalar::UInt, value); };
  Expr ticket = spill(word(0));
  ir::Stmt take = ir::atomic(ir::Atomic::Add, placeIn(tickets, word(0)), word(1));
  take.variable = ticket.variable;
  emit(std::move(take), range);
  emit(ir::branch(ir::binary(Op::Equal, ticket, word(UINT32_MAX - 1)),
                  {ir::assign(placeIn(tickets, word(1)), word(1))}),
       range);
  Expr owner = ir::binary(Op::Add, ir::convert(ticket, Scalar::Long), ir::integer(Scalar::Long, 2));
  store(placeIn(tickets, std::move(owner)), ir::read(hiddenParameter(Role::VoutCursor, &vout)),
        range);
  return ticket;
}

Value Analyzer::push(const Expression &expression) {
  Value pushed = this->expression(expression.operands[0]);
  if (pushed.failed())
    return {};
  if (pushed.expr.op != Op::Variable || pushed.expr.variable->role != Role::Vout) {
    report(diag::WrongArgument, pushed.expr.range)
        << "push" << phrase::AVoutParameter << "v" << quotedName(pushed.shownType());
    return {};
  }
  const ir::Variable &vout = *pushed.expr.variable;
  Expr slot = context->takesTickets ? takeTicket(vout, expression.range)
                                    : ir::read(hiddenParameter(Role::VoutCursor, &vout));
  store(placeIn(hiddenParameter(Role::VoutItems, &vout), slot), std::move(pushed.expr),
        expression.range);
  if (!context->takesTickets)
    emit(ir::assign(slot, ir::binary(Op::Add, slot, ir::integer(Scalar::UInt, 1))),
         expression.range);
  return noValue();
}

Value Analyzer::atomic(const Expression &expression, ir::Atomic operation) {
  std::optional<Expr> target = place(expression.operands[0], true);
  std::vector<Value> operands = inOrder(
      expression.operands.size() - 1, [&](size_t i) { return value(expression.operands[i + 1]); });
  if (!target || std::ranges::any_of(operands, &Value::failed))
    return {};
  const Expr &root = ir::rootOf(*target);
  bool scatters = root.op == Op::Access;
  bool addressable = scatters || (root.variable && root.variable->space == ir::Space::Group);
  bool needsInteger = ir::isBitwise(operation);
  if (!addressable || !target->type.isScalar() || ir::sizeOf(target->type.scalar) < 4 ||
      (needsInteger && !ir::isInteger(target->type.scalar))) {
    report(diag::WrongArgument, target->range)
        << text(expression.token)
        << (needsInteger ? phrase::AnIntegerAtomicTarget : phrase::AnAtomicTarget) << "element"
        << (addressable ? quotedName(target->type) : cat("'", source.spelling(target->range), "'"));
    return {};
  }
  for (Value &operand : operands)
    operand = spillUnlessTrivial(convertTo(std::move(operand), target->type));
  Expr old = spill(ir::zero(target->type));
  std::optional<Expr> inside = scatters ? std::optional(guardScatter(*target)) : std::nullopt;
  ir::Stmt update = ir::atomic(operation, std::move(*target), std::move(operands.back().expr));
  if (operation == ir::Atomic::CompareExchange)
    update.operands.push_back(std::move(operands[0].expr));
  update.variable = old.variable;
  update.range = expression.range;
  emit(inside ? ir::branch(std::move(*inside), ir::listOf(std::move(update))) : std::move(update),
       expression.range);
  return old;
}

Value Analyzer::philox(const Expression &expression) {
  const ir::Function *&function = composites["brook_philox"];
  if (!function)
    function = &ir::addPhilox(module);
  std::vector<Value> arguments =
      inOrder(2, [&](size_t i) { return value(expression.operands[i]); });
  std::vector<Expr> operands;
  for (size_t i = 0; i < arguments.size(); ++i) {
    operands.push_back(convertTo(std::move(arguments[i]), function->parameters[i]->type));
    if (operands.back().type.isError())
      return {};
  }
  return ir::call(*function, std::move(operands));
}

Value Analyzer::sincos(const Expression &expression) {
  std::vector<Value> angle = ir::listOf(value(expression.operands[0]));
  if (!checkOperand(false, angle[0], expression.token) ||
      !unify(angle, Scalar::Float, expression.range))
    return {};
  Expr saved = spill(finalized(std::move(angle[0])));
  for (int i : {1, 2}) {
    std::optional<Expr> target = place(expression.operands[i]);
    if (!target)
      return {};
    Expr result = ir::apply(i == 1 ? "sin" : "cos", {saved});
    result.range = expression.range;
    store(*target, convertTo(std::move(result), target->type), expression.range);
  }
  return noValue();
}

} // namespace brcc
