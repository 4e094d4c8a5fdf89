#include "frontend/syntax/BuiltinTypes.h"
#include "frontend/source/Source.h"

namespace brcc {
namespace {

using ir::Scalar;

const std::map<std::string, ir::Type, std::less<>> &builtinTypes() {
  static const auto types = [] {
    std::map<std::string, ir::Type, std::less<>> table = {{"size_t", Scalar::ULong}};
    for (unsigned width = 1; width <= 4; ++width) {
      auto add = [&](const ir::Type &type) { table[type.name()] = type; };
      add({Scalar::Bool, width});
      for (Scalar scalar : ir::elementScalars)
        add({scalar, width});
      // Cg, which old kernels were passed to, has these.
      table[width == 1 ? "half" : cat("half", width)] = ir::Type(Scalar::Float, width);
    }
    for (unsigned bytes : {1, 2, 4, 8}) {
      table[cat("int", 8 * bytes, "_t")] = ir::integerOfSize(bytes, true);
      table[cat("uint", 8 * bytes, "_t")] = ir::integerOfSize(bytes, false);
    }
    return table;
  }();
  return types;
}

} // namespace

std::optional<ir::Type> builtinType(std::string_view name) {
  auto found = builtinTypes().find(name);
  return found == builtinTypes().end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string_view> builtinTypeNames() {
  std::vector<std::string_view> names{"void", "unsigned"};
  for (const auto &[name, type] : builtinTypes())
    names.push_back(name);
  return names;
}

bool isTypeKeyword(std::string_view word) {
  return Token{word}.isOneOf("void", "char", "short", "int", "long", "float", "double", "signed",
                             "unsigned");
}

bool isStandardType(std::string_view name) {
  return name.ends_with("_t") || Token{name}.isOneOf("array", "pair", "numeric_limits");
}

bool isStrippingTrait(std::string_view name) {
  return name.starts_with("decay") || name.starts_with("remove_reference") ||
         name.starts_with("remove_cvref");
}

} // namespace brcc
