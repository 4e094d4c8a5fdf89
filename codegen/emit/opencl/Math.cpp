// Spells the functions of ir/math/ for a type.
#include "codegen/emit/opencl/Program.h"
#include "ir/Intrinsics.h"

namespace brcc::opencl {

using ir::Type;

namespace {

/// A short vector goes component by component.
unsigned widthFor(const Type &type) { return type.width == ir::laneCount ? type.width : 1; }

} // namespace

std::string Program::byComponent(const std::string &name, const Type &type, size_t arguments,
                                 const std::function<std::string(std::vector<std::string>)> &call) {
  const std::string whole = typeName(type);
  const std::string parameters = arguments > 1 ? cat(whole, " x, ", whole, " y") : whole + " x";
  const auto callOn = [&](std::vector<std::string> parts) {
    parts.resize(arguments);
    return call(std::move(parts));
  };
  if (type.width == ir::laneCount)
    return instantiate("by_lane", name,
                       {{"T", whole},
                        {"S", typeName(type.scalar)},
                        {"N", cat(type.width)},
                        {"parameters", parameters},
                        {"second", arguments > 1 ? "y" : "x"},
                        {"call", callOn({"parts[0][i]", "parts[1][i]"})}});
  std::vector<std::string> calls(type.width);
  for (size_t i = 0; i < calls.size(); ++i)
    calls[i] = callOn({cat("x.s", i), cat("y.s", i)});
  return instantiate("by_component", name,
                     {{"T", whole}, {"parameters", parameters}, {"calls", join(calls)}});
}

std::string Program::forEachComponent(const std::string &scalar, const Type &type,
                                      size_t arguments) {
  if (type.width == 1)
    return scalar;
  return byComponent(cat(scalar, "_x", type.width), type, arguments,
                     [&](const auto &parts) { return cat(scalar, '(', join(parts), ')'); });
}

std::string Program::forType(const ir::Function &function, const Type &type) {
  const std::string &name = functionName(function);
  return function.result == type ? name : forEachComponent(name, type, function.parameters.size());
}

bool Program::needsCorrection(const Type &type) const {
  return type.scalar == ir::Scalar::Float && !target.roundsCorrectly &&
         module.math != ir::Math::Fast;
}

std::string Program::divisionFunction(const Type &type) {
  return needsCorrection(type) ? forType(math.correctQuotient(widthFor(type)), type) : "";
}

std::string Program::mathFunction(const ir::Intrinsic &intrinsic, const Type &type) {
  if (intrinsic.name == "sqrt" && needsCorrection(type))
    return forType(math.correctRoot(widthFor(type)), type);
  const bool isExtreme = intrinsic.name == "fmin" || intrinsic.name == "fmax";
  if (isExtreme ? module.math == ir::Math::Fast
                : module.math != ir::Math::Own || target.needsVendorMath)
    return "";
  const ir::Function *function = math.find(intrinsic, {type.scalar, widthFor(type)});
  if (!function)
    return "";
  const bool isDouble = type.scalar == ir::Scalar::Double;
  const bool hasShortCut = isExtreme || (intrinsic.name == "rsqrt" && !isDouble);
  if (!hasShortCut || type.width == ir::laneCount || target.isCpu)
    return forType(*function, type);
  const std::string scalar =
      instantiate(isExtreme ? "extreme" : "inverse_root", function->name + "_quickly",
                  {{"T", typeName(type.scalar)},
                   {"instruction", cat(intrinsic.name.substr(1), isDouble ? ".f64" : ".f32")},
                   {"register", isDouble ? "d" : "f"},
                   {"portable", functionName(*function)}});
  return forEachComponent(scalar, type, function->parameters.size());
}

} // namespace brcc::opencl
