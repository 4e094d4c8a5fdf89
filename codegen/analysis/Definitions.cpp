#include "codegen/analysis/Definitions.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

/// A chain of definitions could otherwise double a formula at each step.
constexpr unsigned mostNodes = 160;

bool isSmall(const Expr &expr) {
  unsigned nodes = 0;
  forEachNode(expr, [&](const Expr &) { ++nodes; });
  return nodes <= mostNodes;
}

bool isByComponent(const Expr &expr) {
  return has(expr.op, trait::Operator) || expr.op == Op::Convert || expr.op == Op::Fma;
}

/// The vector of these components, which may all be taken in order from one.
Expr joined(const Type &type, std::vector<Expr> components) {
  const Expr &first = components[0];
  bool isWhole = first.op == Op::Swizzle && first.operands[0].type == type;
  for (unsigned i = 0; isWhole && i < type.width; ++i)
    isWhole = sameTree(components[i], component(first.operands[0], i));
  return isWhole ? first.operands[0] : node(Op::Construct, type, std::move(components));
}

} // namespace

unsigned symbolsIn(const Expr &expr, const Symbols &symbols) {
  unsigned found = 0;
  for (unsigned i = 0; i < symbols.size(); ++i)
    found |= mentions(expr, symbols[i]) ? 1U << i : 0;
  return found;
}

bool readsGather(const Expr &expr) {
  bool found = false;
  forEachNode(
      expr, [&](const Expr &part) { found |= part.op == Op::Access && !part.variable->writable; });
  return found;
}

Expr componentOf(const Expr &expr, unsigned which) {
  if (expr.op == Op::Swizzle && expr.operands[0].op != Op::Variable)
    return componentOf(expr.operands[0], expr.component(which));
  if (!expr.type.isVector() || !isByComponent(expr))
    return expr.type.isVector() ? component(expr, which) : expr;
  std::vector<Expr> operands;
  operands.reserve(expr.operands.size());
  for (const Expr &operand : expr.operands)
    operands.push_back(componentOf(operand, which));
  Expr scalar = node(expr.op, expr.type.scalar, std::move(operands));
  scalar.range = expr.range;
  return scalar;
}

Definitions::Definitions(const Function &kernel, const Symbols &symbols) {
  for (const Variable *parameter : kernel.parameters) {
    // The position in an input depends on how that is resized.
    bool isLaunchPosition =
        isPosition(parameter->role) && (!parameter->source || parameter->source->isOutput());
    for (unsigned axis = 0; isLaunchPosition && axis < 4; ++axis)
      define(*parameter, axis, convert(read(*symbols[axis]), parameter->type.scalar));
    if (parameter->role == Role::Constant)
      define(*parameter, read(*parameter));
  }
}

void Definitions::define(const Variable &variable, unsigned which, std::optional<Expr> formula) {
  std::vector<std::optional<Expr>> &components = known[&variable];
  components.resize(variable.type.isVector() ? variable.type.width : 1);
  components[which] = std::move(formula);
}

void Definitions::define(const Variable &variable, const std::optional<Expr> &formula) {
  known.erase(&variable);
  if (!formula || (variable.type.isArray() && variable.role != Role::Constant))
    return;
  if (!variable.type.isVector())
    return define(variable, 0, formula);
  for (unsigned i = 0; i < variable.type.width; ++i)
    define(variable, i, componentOf(*formula, i));
}

std::optional<Expr> Definitions::byComponents(const Expr &expr) const {
  std::vector<Expr> components;
  for (unsigned i = 0; i < expr.type.width; ++i) {
    std::optional<Expr> each = expanded(componentOf(expr, i));
    if (!each)
      return {};
    components.push_back(std::move(*each));
  }
  return expr.type.isScalar() ? components[0] : joined(expr.type, std::move(components));
}

std::optional<Expr> Definitions::expanded(const Expr &expr) const {
  const bool picks = expr.op == Op::Swizzle;
  const Expr &whole = picks ? expr.operands[0] : expr;
  if (whole.op == Op::Variable && !whole.variable->isIndexed() &&
      whole.variable->role != Role::Table) {
    if (expr.type.isVector())
      return byComponents(expr);
    auto found = known.find(whole.variable);
    return found == known.end() ? std::nullopt : found->second[picks ? expr.component(0) : 0];
  }
  if (picks && (isByComponent(whole) || whole.op == Op::Construct))
    return byComponents(expr);
  if ((expr.variable && expr.variable->isIndexed() && expr.variable->writable) ||
      (expr.callee && (expr.callee->effects.loops || expr.callee->effects.writes)))
    return {};
  Expr formula = expr;
  for (Expr &operand : formula.operands) {
    std::optional<Expr> own = expanded(operand);
    if (!own)
      return {};
    operand = std::move(*own);
    formula.depth = std::max<int>(formula.depth, operand.depth + 1);
  }
  return formula;
}

std::optional<Expr> Definitions::of(const Expr &expr) const {
  std::optional<Expr> formula = isSmall(expr) ? expanded(expr) : std::nullopt;
  return formula && isSmall(*formula) ? formula : std::nullopt;
}

void Definitions::assign(const Expr &place, const Expr &value) {
  const bool picks = place.op == Op::Swizzle;
  const Expr &whole = picks ? place.operands[0] : place;
  if (whole.op != Op::Variable)
    return define(*rootOf(place).variable, std::nullopt);
  if (!whole.type.isVector())
    return define(*whole.variable, of(value));
  // Some components may be known where others are not.
  std::vector<std::optional<Expr>> components;
  components.reserve(place.type.width);
  for (unsigned i = 0; i < place.type.width; ++i)
    components.push_back(isSmall(value) ? of(componentOf(value, i)) : std::nullopt);
  for (unsigned i = 0; i < place.type.width; ++i)
    define(*whole.variable, picks ? place.component(i) : i, std::move(components[i]));
}

void Definitions::forgetWrites(const Stmt &stmt) {
  const Expr *place = stmt.kind == Kind::Assign ? stmt.operands.data() : nullptr;
  const bool picks = place && place->op == Op::Swizzle && place->operands[0].op == Op::Variable &&
                     !stmt.operands[1].callee;
  for (unsigned i = 0; picks && i < place->type.width; ++i)
    define(*place->operands[0].variable, place->component(i), std::nullopt);
  if (!picks)
    forEachWritten(stmt, [&](const Variable *written) { known.erase(written); });
  for (const Block *block : {&stmt.body, &stmt.other})
    for (const Stmt &inner : *block)
      forgetWrites(inner);
}

void Definitions::follow(Block &block, const Visit &visit) {
  for (Stmt &stmt : block) {
    if (!visit(stmt)) {
      forgetWrites(stmt);
    } else if (stmt.setsValue()) {
      const Function *callee = stmt.operands.back().callee;
      if (callee && callee->effects.writes)
        forgetWrites(stmt);
      assign(stmt.variable ? read(*stmt.variable) : stmt.operands[0], stmt.operands.back());
    } else if (stmt.kind == Kind::Scope) {
      follow(stmt.body, visit);
    } else {
      // Any other block may be skipped, left early or run again.
      for (Block *inner : {&stmt.body, &stmt.other}) {
        if (stmt.kind != Kind::If || inner == &stmt.other)
          forgetWrites(stmt);
        follow(*inner, visit);
      }
      forgetWrites(stmt);
    }
  }
}

} // namespace brcc
