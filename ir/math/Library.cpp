#include "ir/math/Library.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"
#include "ir/math/Functions.h"
#include "support/Text.h"

namespace brcc::ir::math {
namespace {

/// In operations. A driver decides about larger functions, whose copies would slow its build.
constexpr uint64_t largestInlined = 70;

template <Term (*Unary)(const Value &)> Term ofOne(const Value &x, const Value &) {
  return Unary(x);
}

Definition definitionOf(std::string_view name) {
  static constexpr std::pair<std::string_view, Definition> definitions[] = {
#define BROOK_MATH_1(name) {#name, ofOne<name>},
#define BROOK_MATH_2(name) {#name, name},
#include "ir/math/Functions.def"
  };
  for (auto [known, definition] : definitions)
    if (known == name)
      return definition;
  return nullptr;
}

} // namespace

const Function *Library::find(const Intrinsic &intrinsic, const Type &type) {
  const Definition definition = definitionOf(intrinsic.name);
  const auto parameters = static_cast<unsigned>(intrinsic.parameterNames().size());
  return definition ? &written({intrinsic.name, parameters, definition}, type) : nullptr;
}

const Function &Library::correctQuotient(unsigned width) {
  return written({"quotient", 2, quotient}, {Scalar::Float, width});
}

const Function &Library::correctRoot(unsigned width) {
  return written({"root", 1, ofOne<root>}, {Scalar::Float, width});
}

const Function &Library::rarePath(const char *name, Definition definition, const Type &type) {
  return written({name, 2, definition, true}, type);
}

const Function &Library::written(const Recipe &recipe, const Type &type) {
  Function function{.name = cat("brook_", recipe.name, '_', type.name()),
                    .result = type,
                    .synthetic = true,
                    .outlined = recipe.isRare};
  const Function *&known = functions[function.name];
  if (known)
    return *known;
  for (unsigned i = 0; i < recipe.parameters; ++i)
    function.parameters.push_back(&arena.add(
        Variable{.name = cat("xy"[i]), .type = type, .role = Role::Constant, .writable = false}));
  Body body{*this, type, &function.body};
  Term result =
      recipe.definition({body, *function.parameters.front()}, {body, *function.parameters.back()});
  function.body.push_back(statement(Stmt::Kind::Return, listOf(std::move(result.expr))));
  uint64_t size = 0;
  forEachExpr(function.body, [&](const Expr &expr) { size += expr.operands.size() > 1; });
  function.inlined = !recipe.isRare && size <= largestInlined;
  return *(known = &arena.add(std::move(function)));
}

} // namespace brcc::ir::math
