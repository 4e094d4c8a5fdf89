// Calls of intrinsics.
#include "ir/Intrinsics.h"
#include "codegen/emit/opencl/Writer.h"
#include "ir/Build.h"

#include <algorithm>
#include <cmath>

namespace brcc::opencl {

using ir::Expr;
using ir::Scalar;

namespace {

/// Whether a driver may compute it with more than one instruction.
bool isLibraryMath(const Expr &call) {
  static constexpr std::string_view instructions[] = {"copysign", "fabs",  "fma", "fmax",
                                                      "fmin",     "rsqrt", "sqrt"};
  return call.intrinsic->domain == ir::Domain::Real &&
         std::ranges::count(instructions, call.intrinsic->name) == 0;
}

/// A driver may compute a vector with branches that all components take together. Its roundings
/// have none, but PoCL gives those of a pair to its scalar code, which must not see extremes.
bool goesByComponent(const Expr &call) {
  static constexpr std::string_view roundings[] = {"ceil", "floor",  "nearbyint",
                                                   "rint", "roundf", "trunc"};
  return call.type.width > 1 && isLibraryMath(call) &&
         (call.type.width == 2 || std::ranges::count(roundings, call.intrinsic->name) == 0);
}

/// PoCL 3.1's vector forms of the others were seen to go wrong or to hang.
bool mayTakeAllLanes(const Expr &call) {
  return call.type.width == ir::laneCount && call.intrinsic->approximate &&
         call.operands.size() == 1 && !call.intrinsic->name.ends_with("gamma");
}

bool isZero(const Expr &value) {
  if (value.op == ir::Op::Variable)
    return value.variable->value && isZero(*value.variable->value);
  if (value.op == ir::Op::Splat || value.op == ir::Op::Construct || value.op == ir::Op::Convert)
    return std::ranges::all_of(value.operands, isZero);
  return value.op == ir::Op::Zero || ir::isLiteral(value, 0);
}

/// The value of all its components, unless that is a NaN or is not known.
std::optional<double> knownNumber(const Expr &value) {
  if (value.op == ir::Op::Splat)
    return knownNumber(value.operands[0]);
  const std::optional<Expr> known = value.type.isScalar() ? ir::constantValue(value) : std::nullopt;
  return known && !std::isnan(known->real) ? std::optional(known->real) : std::nullopt;
}

std::string spelled(const ir::Intrinsic &intrinsic, std::vector<std::string> arguments,
                    const std::string &type, unsigned width) {
  arguments.resize(3);
  return fill(intrinsic.opencl, {{"0", arguments[0]},
                                 {"1", arguments[1]},
                                 {"2", arguments[2]},
                                 {"T", type},
                                 {"N", widthSuffix(width)}});
}

} // namespace

std::string Writer::elementwise(const Expr &call) {
  static constexpr struct {
    std::string_view intrinsic, standard, builtin;
  } spellings[] = {{"$min", "min", "min"},   {"$max", "max", "max"},
                   {"fabs", "fabs", "abs"},  {"floor", "floor", "floor"},
                   {"ceil", "ceil", "ceil"}, {"trunc", "trunc", "trunc"}};
  for (auto [intrinsic, standard, builtin] : spellings)
    if (call.type.width == ir::laneCount && call.intrinsic->name == intrinsic)
      return program.instantiate("elementwise", cat("brook_", standard, "_lanes"),
                                 {{"builtin", cat(builtin)}, {"standard", cat(standard)}});
  return "";
}

std::string Writer::positivePart(const Expr &call) {
  std::string type = typeName(call.type), larger = elementwise(call);
  return program.instantiate("positive_part", "brook_positive_part_" + type,
                             {{"T", type}, {"larger", larger.empty() ? "max" : larger}});
}

std::string Writer::scalarMath(const Expr &call, std::vector<std::string> arguments) {
  std::string hide = program.helper("hide_extreme", call.type.scalar);
  for (std::string &argument : arguments)
    argument = cat(hide, '(', argument, ')');
  return spelled(*call.intrinsic, std::move(arguments), typeName(call.type.scalar), 1);
}

std::string Writer::byComponent(const Expr &call) {
  const std::string type = typeName(call.type), name = cat(call.intrinsic->name, '_', type);
  std::string apart = program.byComponent(
      "brook_each_" + name, call.type, call.operands.size(),
      [&](std::vector<std::string> parts) { return scalarMath(call, std::move(parts)); });
  if (!mayTakeAllLanes(call))
    return apart;
  return program.instantiate("moderate_lanes", "brook_whole_" + name,
                             {{"T", type}, {"whole", cat(call.intrinsic->name)}, {"apart", apart}});
}

// The comparison lets x through at a tie only if x may be the zero that wins.
std::string Writer::boundedBy(const Expr &call, double bound) {
  const bool isMinimum = call.intrinsic->name == "fmin";
  const bool takesTies = bound == 0 && std::signbit(bound) != isMinimum;
  const std::string type = typeName(call.type);
  return program.instantiate(
      "bounded", cat("brook_", isMinimum ? "below_" : "above_", takesTies ? "or_at_" : "", type),
      {{"T", type}, {"keeps", cat(isMinimum ? '<' : '>', takesTies ? "=" : "")}});
}

Code Writer::intrinsic(const Expr &call) {
  if (call.intrinsic->name == "$divide" || call.intrinsic->name == "$sqrt")
    return helperCall(cat("estimate_", call.intrinsic->name.substr(1)), call);
  std::vector<std::string> arguments = texts(call.operands);
  // An index literal is an int, which would make an overloaded call ambiguous.
  for (size_t i = 0; i < arguments.size(); ++i)
    if (call.operands[i].op == ir::Op::Literal && call.operands[i].type.scalar == Scalar::Index)
      arguments[i] = cast(Scalar::Index, code(call.operands[i])).text;
  if (call.intrinsic->name == "$max" && call.type.scalar == Scalar::Int)
    for (size_t i : {0, 1})
      if (isZero(call.operands[i]))
        return cat(positivePart(call), '(', arguments[1 - i], ')');
  // A known bound saves a CPU the tests for NaNs and zeros. A GPU has one instruction anyway.
  if (program.target.isCpu && (call.intrinsic->name == "fmin" || call.intrinsic->name == "fmax"))
    for (size_t i : {0, 1})
      if (const std::optional<double> bound = knownNumber(call.operands[i]))
        return cat(boundedBy(call, *bound), '(', arguments[1 - i], ", ", arguments[i], ')');
  std::string helper = program.mathFunction(*call.intrinsic, call.type);
  if (helper.empty())
    helper = goesByComponent(call) ? byComponent(call) : elementwise(call);
  if (!helper.empty())
    return cat(helper, '(', join(arguments), ')');
  if (call.type.width == 1 && isLibraryMath(call))
    return scalarMath(call, std::move(arguments));
  typeName(call.type);
  return spelled(*call.intrinsic, arguments, typeName(call.operands[0].type), call.type.width);
}

} // namespace brcc::opencl
