// Expressions. Where OpenCL leaves a result undefined, a helper from library.cl defines it.
#include "codegen/emit/opencl/Writer.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <cmath>

namespace brcc::opencl {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Type;

namespace {

bool isMask(const Type &type) { return type.scalar == Scalar::Bool && type.width > 1; }

/// The size of the masks that OpenCL pairs with this type.
unsigned maskBytes(Scalar scalar) { return scalar == Scalar::Bool ? 4 : ir::sizeOf(scalar); }

/// It compares a real number with itself, and only a NaN changes the answer.
bool testsForNan(const Expr &expr) {
  return ir::has(expr.op, ir::trait::Compares) && expr.op != Op::Less && expr.op != Op::Greater &&
         ir::isReal(expr.operands[0].type.scalar) &&
         ir::sameTree(expr.operands[0], expr.operands[1]);
}

bool isArgument(const Expr &place) {
  const Expr &root = ir::rootOf(place);
  return root.op == Op::Variable && root.variable->role == ir::Role::Arguments;
}

/// Whether it lies as on the host.
bool isPacked(const Expr &place) { return ir::rootOf(place).op == Op::Access || isArgument(place); }

} // namespace

std::string Writer::offset(const Expr &access) {
  std::vector<std::string> terms;
  for (unsigned i = 0, rank = access.variable->rank; i < rank; ++i) {
    Code index = code(access.operands[i]);
    terms.push_back(i + 1 == rank
                        ? index.within(rank > 1 ? Code::Product : Code::Conditional)
                        : cat(index.within(Code::Product), " * ", shapes.at(access.variable),
                              ".stride_", "xyzw"[rank - 1 - i]));
  }
  return join(terms, " + ");
}

// In a stream, this names the packed value.
std::string Writer::path(const Expr &place) {
  if (place.op == Op::Access)
    return cat(nameOf(*place.variable), '[', offset(place), ']');
  if (!ir::isPartOfOperand(place))
    return code(place).within(Code::Primary);
  const Expr &whole = place.operands[0];
  if (place.op == Op::Element)
    return cat(path(whole), '[', code(place.operands[1]).text, ']');
  if (place.op == Op::Field) {
    bool pointed = whole.op == Op::Variable && isPointer(*whole.variable);
    return cat(pointed ? nameOf(*whole.variable) + "->" : path(whole) + '.',
               globals.field(*whole.type.record, place.fieldNumber()));
  }
  bool unpacks = isPacked(place) && place.type.width > 1;
  std::string text =
      cat(unpacks ? code(whole).text : path(whole), whole.type.width > 4 ? ".s" : ".");
  for (unsigned i = 0; i < place.type.width; ++i)
    text += (whole.type.width > 4 ? "0123456789abcdef" : "xyzw")[place.component(i)];
  return text;
}

Code Writer::part(const Expr &expr) {
  if (expr.op == Op::Swizzle)
    return expr.type == Type(Scalar::Bool) ? Code(path(expr) + " != 0", Code::Comparison)
                                           : path(expr);
  return isPacked(expr) ? program.unpack(expr.type, path(expr), expr.op == Op::Access) : path(expr);
}

Code Writer::cast(const Type &type, const Code &value) {
  return {cat('(', typeName(type), ')', value.within(Code::Unary)), Code::Unary};
}

Code Writer::literal(const Expr &expr) {
  Scalar scalar = expr.type.scalar;
  typeName(scalar);
  if (scalar == Scalar::Bool)
    return std::string(expr.integer ? "true" : "false");
  if (std::isfinite(expr.real))
    return ir::sizeOf(scalar) < 4 ? cast(scalar, literalCode(expr)) : literalCode(expr);
  // NAN has another payload than the host's. No table may hold as_float() or NVIDIA's INFINITY, and
  // elsewhere NVIDIA would divide at run time.
  const bool isNan = std::isnan(expr.real);
  const char *sign = expr.real < 0 ? "-" : "";
  Code special(isInTable ? cat('(', sign, isNan ? 0 : 1, ".0f / 0.0f)")
               : isNan   ? "as_float(0x7fc00000)"
                         : cat(sign, "INFINITY"),
               Code::Unary);
  return scalar == Scalar::Float ? special : cast(scalar, special);
}

Code Writer::conversion(const Expr &expr) {
  const Type &from = expr.operands[0].type;
  Code value = code(expr.operands[0]);
  std::string to = typeName(expr.type);
  // A size among the arguments is already as wide as an index.
  if (expr.type == Type(Scalar::Index) && isArgument(expr.operands[0]))
    return value;
  if (from == Type(Scalar::Float, ir::laneCount) && expr.type.scalar == Scalar::Int)
    return helperCall("truncate_lanes", expr);
  if (ir::isReal(from.scalar) && !ir::isReal(expr.type.scalar)) {
    Scalar scalar = expr.type.scalar;
    std::string name = program.instantiate(scalar == Scalar::Index  ? "truncate_to_index"
                                           : ir::sizeOf(scalar) < 4 ? "truncate_narrow"
                                                                    : "truncate",
                                           cat("brook_", expr.type.name(), "_of_", from.name()),
                                           {{"T", to},
                                            {"F", typeName(from)},
                                            {"N", widthSuffix(from.width)},
                                            {"lowest", cat(ir::lowestOf(scalar))},
                                            {"highest", cat(ir::highestOf(scalar))}});
    return cat(name, '(', value.text, ')');
  }
  // See shortArithmetic.
  if (expr.type == Type(Scalar::Short) && ir::sizeOf(from.scalar) > 2)
    return cat("convert_short(", value.text, ')');
  if (from.width == 1)
    return cast(expr.type, value);
  return program.convertVector(expr.type, isMask(from) ? unaryCode("-", value).text : value.text);
}

Code Writer::vector(const Expr &expr) {
  if (!expr.type.isNumeric())
    return Code(cat('(', typeName(expr.type), ')', initializer(expr)), Code::Unary);
  std::vector<std::string> components;
  components.reserve(expr.operands.size());
  for (const Expr &operand : expr.operands)
    components.push_back(isMask(expr.type) ? "-(int)" + code(operand).within(Code::Unary)
                                           : code(operand).text);
  return {cat('(', typeName(expr.type), ")(", join(components), ')'), Code::Unary};
}

Code Writer::helperCall(const std::string &section, const Expr &expr) {
  return cat(program.helper(section, expr.operands[0].type), '(', join(texts(expr.operands)), ')');
}

// NVIDIA's assembler makes 32768 of the 16-bit negative of -32768. Its compiler narrows an int's
// arithmetic to 16 bits under a cast, but not under convert_short.
Code Writer::shortArithmetic(const Expr &expr) {
  auto widened = [&](size_t i) -> Code {
    return program.convertVector(expr.type.with(Scalar::Int), code(expr.operands[i]).text);
  };
  Code left = widened(0);
  Code result =
      expr.op == Op::Negate ? unaryCode("-", left) : binaryCode(expr.op, left, widened(1));
  return program.convertVector(expr.type, result.text);
}

Code Writer::operation(const Expr &expr) {
  const Type &type = expr.operands[0].type;
  if (!expr.safe && ir::isInteger(type.scalar) && type.scalar != Scalar::Index) {
    bool isSigned = ir::isSigned(type.scalar);
    if (ir::has(expr.op, ir::trait::Divides))
      return helperCall(cat(ir::traitsOf(expr.op).name, isSigned ? "" : "_unsigned"), expr);
    if (isSigned && ir::has(expr.op, ir::trait::Wraps))
      return type.scalar == Scalar::Short ? shortArithmetic(expr)
                                          : helperCall(ir::traitsOf(expr.op).name, expr);
  }
  if (expr.op == Op::Divide)
    if (const std::string function = program.divisionFunction(type); !function.empty())
      return cat(function, '(', join(texts(expr.operands)), ')');
  if (expr.op == Op::Negate && ir::isReal(type.scalar))
    return helperCall("flip_sign", expr);
  if (ir::isUnary(expr.op))
    return unaryCode(isMask(type) ? "~" : ir::spellingOf(expr.op), code(expr.operands[0]));
  Op op = !isMask(type)        ? expr.op
          : expr.op == Op::And ? Op::BitAnd
          : expr.op == Op::Or  ? Op::BitOr
                               : expr.op;
  Code left = code(expr.operands[0]);
  if (type.scalar == Scalar::Long && type.width <= 4 && ir::has(op, ir::trait::Orders))
    left = ordered(left);
  Code result =
      testsForNan(expr) ? nanTest(op, left) : binaryCode(op, left, code(expr.operands[1]));
  if (isMask(expr.type) && maskBytes(type.scalar) != 4)
    return program.convertVector(expr.type, result.text);
  return result;
}

Code Writer::nanTest(Op comparison, const Code &real) {
  program.needSection("is_number");
  Code isNumber = cat("brook_is_number(", real.text, ')');
  return comparison == Op::NotEqual ? unaryCode("!", isNumber) : isNumber;
}

Code Writer::ordered(const Code &longs) {
  program.needSection("ordered");
  return cat("brook_ordered(", longs.text, ')');
}

Code Writer::selection(const Expr &expr) {
  Code condition = code(expr.operands[0]);
  Scalar scalar = expr.type.scalar;
  if (isMask(expr.operands[0].type) && maskBytes(scalar) != 4)
    condition = program.convertVector(
        expr.type.with(scalar == Scalar::Index ? scalar
                                               : ir::integerOfSize(ir::sizeOf(scalar), true)),
        condition.text);
  // A vector's `?:` asks whether the mask is less than 0.
  if (isMask(expr.operands[0].type) && scalar != Scalar::Index && maskBytes(scalar) == 8 &&
      expr.type.width <= 4)
    condition = ordered(condition);
  Code result = conditionalCode(condition, code(expr.operands[1]), code(expr.operands[2]));
  // C would make it an int, and an overloaded function would then count 32 bits.
  return expr.type.isScalar() && maskBytes(scalar) < 4 ? cast(expr.type, result) : result;
}

Code Writer::invocation(const Expr &expr) {
  std::vector<std::string> arguments;
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    const Expr &argument = expr.operands[i];
    if (expr.callee->parameters[i]->isIndexed())
      arguments.push_back(cat(nameOf(*argument.variable), ", ", shapes.at(argument.variable)));
    else if (isPointer(*expr.callee->parameters[i]))
      arguments.push_back(
          cat(isPointer(*argument.variable) ? "" : "&", nameOf(*argument.variable)));
    else
      arguments.push_back(code(argument).text);
  }
  if (expr.callee->effects.reports)
    arguments.push_back(log);
  return cat(program.functionName(*expr.callee), '(', join(arguments), ')');
}

Code Writer::workItem(const Expr &expr) {
  using What = ir::WorkItemQuery::What;
  auto [what, axis] = std::get<ir::WorkItemQuery>(expr.payload);
  const char *query = what == What::InLaunch  ? "global_id"
                      : what == What::InGroup ? "local_id"
                      : what == What::Group   ? "group_id"
                                              : "local_size";
  return cast(expr.type, cat("get_", query, '(', axis, ')'));
}

Code Writer::code(const Expr &expr) {
  if (ir::isUnary(expr.op) || ir::isBinary(expr.op))
    return operation(expr);
  switch (expr.op) {
  case Op::Literal: return literal(expr);
  case Op::Variable:
    if (expr.variable->role == ir::Role::Table)
      program.needTable(*expr.variable);
    return isPointer(*expr.variable) ? Code('*' + nameOf(*expr.variable), Code::Unary)
                                     : nameOf(*expr.variable);
  case Op::Field:
  case Op::Swizzle:
  case Op::Element:
  case Op::Access: return part(expr);
  case Op::Extent: return cat(shapes.at(expr.variable), ".size_", "xyzw"[expr.axis()]);
  case Op::Clamp: {
    Scalar scalar = expr.operands[0].type.scalar;
    if (scalar != Scalar::Int && scalar != Scalar::Index)
      return helperCall("clamp_wide", expr);
    return helperCall(function.branchlessClamps ? "clamp_straight" : "clamp", expr);
  }
  case Op::InRange: return helperCall("inside", expr);
  case Op::Convert: return conversion(expr);
  case Op::Zero:
  case Op::Splat:
  case Op::Construct: return vector(expr);
  case Op::Fma: {
    // The instruction negates its operands for free.
    std::vector<std::string> operands;
    operands.reserve(3);
    for (const Expr &each : expr.operands)
      operands.push_back(each.op == Op::Negate ? unaryCode("-", code(each.operands[0])).text
                                               : code(each).text);
    if (expr.type.width != ir::laneCount)
      return cat("fma(", join(operands), ')');
    const char *section = expr.type.scalar == Scalar::Float ? "fma_lanes" : "fma_double_lanes";
    program.needSection(section);
    return cat("brook_", section, '(', join(operands), ')');
  }
  case Op::Select: return selection(expr);
  case Op::Intrinsic: return intrinsic(expr);
  case Op::Word: return cat("as_uint(", code(expr.operands[0]).text, ')');
  case Op::Call: return invocation(expr);
  case Op::TurnLimit:
    // Other elements may be changing the current limit.
    return Code(std::get<ir::TurnLimitKind>(expr.payload) == ir::TurnLimitKind::Current
                    ? cat("(ulong)atomic_or(", log, ".words + BROOK_TURN_LIMIT, 0u)")
                    : cat("(ulong)", log, ".words[BROOK_GROUP_TURN_LIMIT]"),
                Code::Unary);
  case Op::Claim:
    program.needSection("claim");
    return cat("brook_claim(", log, ", ", expr.site(), ", ", shapes.at(expr.variable), ", ",
               offset(expr), ')');
  case Op::WorkItem: return workItem(expr);
  case Op::Shuffle: return shuffle(expr);
  default: return laneOperation(expr);
  }
}

} // namespace brcc::opencl
