#include "frontend/sema/Evaluate.h"
#include "frontend/Limits.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace brcc {
namespace {

using ir::Expr;
using ir::Op;
using Kind = ir::Stmt::Kind;

struct Unknown {};

/// The intrinsics that every device computes exactly, and that ir::constantValue() leaves alone.
Expr exactIntrinsic(std::string_view name, const Expr &a, const Expr &b) {
  ir::Scalar scalar = a.type.scalar;
  if (name == "$min" || name == "$max")
    return (ir::binary(Op::Less, a, b).integer != 0) == (name == "$min") ? a : b;
  if ((name == "fmin" || name == "fmax") && a.real == b.real)
    return std::signbit(a.real) == (name == "fmin") ? a : b;
  if (name == "fmin" || name == "fmax")
    return ir::real(scalar, name == "fmin" ? std::fmin(a.real, b.real) : std::fmax(a.real, b.real));
  if (name == "floor" || name == "ceil")
    return ir::real(scalar, name == "floor" ? std::floor(a.real) : std::ceil(a.real));
  if (name == "fabs" || name == "trunc")
    return ir::real(scalar, name == "fabs" ? std::fabs(a.real) : std::trunc(a.real));
  throw Unknown{};
}

/// The variables of one call.
class Frame {
public:
  Frame(uint64_t &steps, unsigned depth) : steps(steps), depth(depth) {
    if (depth > limits::evaluationDepth)
      throw CallsTooDeep{};
  }

  /// Returns the kind of the jump that ended it, if one did.
  std::optional<Kind> run(const ir::Block &block) {
    for (const ir::Stmt &stmt : block)
      if (std::optional<Kind> jump = run(stmt))
        return jump;
    return {};
  }

  Expr valueOf(const Expr &expr) {
    spend(1);
    if (expr.op == Op::Call)
      return call(expr);
    if (ir::rootOf(expr).op == Op::Variable && (expr.op != Op::Swizzle || expr.type.width == 1)) {
      spend(expr.type.size() / 4);
      return placeOf(expr, false);
    }
    if (expr.op == Op::Select && expr.operands[0].type.isScalar())
      return valueOf(expr.operands[holds(expr.operands[0]) ? 1 : 2]);
    if ((expr.op == Op::And || expr.op == Op::Or) && expr.type.isScalar())
      return holds(expr.operands[0]) == (expr.op == Op::And)
                 ? valueOf(expr.operands[1])
                 : ir::integer(ir::Scalar::Bool, expr.op == Op::Or);
    Expr known = ir::node(expr.op, expr.type);
    if (expr.operands.empty())
      known = expr;
    known.payload = expr.payload;
    known.intrinsic = expr.intrinsic;
    for (const Expr &operand : expr.operands)
      known.operands.push_back(valueOf(operand));
    if (expr.op == Op::Clamp)
      return ir::integer(ir::Scalar::Index, std::clamp<int64_t>(known.operands[0].integer, 0,
                                                                known.operands[1].integer - 1));
    if (std::optional<Expr> folded = ir::constantValue(known))
      return std::move(*folded);
    if (!expr.intrinsic || !expr.type.isScalar())
      throw Unknown{};
    return exactIntrinsic(expr.intrinsic->name, known.operands.front(), known.operands.back());
  }

private:
  void spend(uint64_t count) {
    steps -= std::min(steps, count);
    if (steps == 0)
      throw Unknown{};
  }

  bool holds(const Expr &condition) { return valueOf(condition).integer != 0; }

  Expr &partOf(Expr &whole, size_t index) {
    const ir::Type type = whole.type;
    size_t count = type.isArray() ? type.extents[0]
                   : type.record  ? type.record->fields.size()
                                  : type.width;
    if (whole.op == Op::Splat)
      whole.operands.resize(count, Expr(whole.operands[0]));
    whole.op = Op::Construct;
    for (size_t i = whole.operands.size(); i < count; ++i, spend(1))
      whole.operands.push_back(
          ir::zero(type.isArray() ? type.element() : type.record->fields[i].type));
    return whole.operands[index];
  }

  Expr &placeOf(const Expr &place, bool writes) {
    if (place.op == Op::Variable) {
      if (auto known = places.find(place.variable); known != places.end())
        return *known->second;
      if (writes || !place.variable->value)
        throw Unknown{};
      spend(place.type.size() / 4);
      return declare(*place.variable, *place.variable->value);
    }
    if (!ir::isPartOfOperand(place))
      throw Unknown{};
    size_t index = place.op == Op::Element ? valueOf(place.operands[1]).integer
                   : place.op == Op::Field ? place.fieldNumber()
                                           : place.component(0);
    return partOf(placeOf(place.operands[0], writes), index);
  }

  Expr &declare(const ir::Variable &variable, Expr value) {
    return *(places[&variable] = &(own[&variable] = std::move(value)));
  }

  /// Keeps the addresses of its parts, which references may hold.
  void overwrite(Expr &target, Expr value) {
    if (target.op != Op::Construct)
      return void(target = std::move(value));
    partOf(target, 0);
    for (size_t i = 0; i < target.operands.size(); ++i)
      overwrite(target.operands[i], std::move(partOf(value, i)));
  }

  void assign(const Expr &place, Expr value) {
    if (place.op != Op::Swizzle || place.type.width == 1)
      return overwrite(placeOf(place, true), std::move(value));
    for (unsigned i = 0; i < place.type.width; ++i)
      partOf(placeOf(place.operands[0], true), place.component(i)) = partOf(value, i);
  }

  Expr call(const Expr &expr) {
    Frame callee(steps, depth + 1);
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      const ir::Variable &parameter = *expr.callee->parameters[i];
      if (parameter.writable)
        callee.places[&parameter] = &placeOf(expr.operands[i], true);
      else
        callee.declare(parameter, valueOf(expr.operands[i]));
    }
    // A function with an error has lost its body.
    if (!callee.run(expr.callee->body) && !expr.type.isVoid())
      throw Unknown{};
    return std::move(callee.result);
  }

  std::optional<Kind> loop(const ir::Stmt &stmt) {
    while (holds(stmt.operands[0])) {
      std::optional<Kind> jump = run(stmt.body);
      if (!jump || jump == Kind::Continue)
        jump = run(stmt.other);
      if (jump)
        return jump == Kind::Break ? std::nullopt : jump;
    }
    return {};
  }

  std::optional<Kind> choose(const ir::Stmt &stmt) {
    int64_t chosen = valueOf(stmt.operands[0]).integer;
    auto next = std::ranges::find_if(stmt.body, [&](const ir::Stmt &each) {
      return std::ranges::count(each.operands, chosen, &Expr::integer) > 0;
    });
    if (next == stmt.body.end())
      next = std::ranges::find_if(stmt.body, &ir::Stmt::carries<ir::DefaultCase>);
    for (; next != stmt.body.end(); ++next)
      if (std::optional<Kind> jump = run(next->body))
        return jump == Kind::Break ? std::nullopt : jump;
    return {};
  }

  std::optional<Kind> run(const ir::Stmt &stmt) {
    spend(1);
    switch (stmt.kind) {
    case Kind::Declare: declare(*stmt.variable, valueOf(stmt.operands[0])); return {};
    case Kind::Assign: assign(stmt.operands[0], valueOf(stmt.operands[1])); return {};
    case Kind::Evaluate: valueOf(stmt.operands[0]); return {};
    case Kind::Scope: return run(stmt.body);
    case Kind::If: return run(holds(stmt.operands[0]) ? stmt.body : stmt.other);
    case Kind::Loop: return loop(stmt);
    case Kind::Switch: return choose(stmt);
    case Kind::Return:
      if (!stmt.operands.empty())
        result = valueOf(stmt.operands[0]);
      return stmt.kind;
    case Kind::Break:
    case Kind::Continue: return stmt.kind;
    default: throw Unknown{};
    }
  }

  uint64_t &steps;
  unsigned depth;
  std::unordered_map<const ir::Variable *, Expr> own;
  std::unordered_map<const ir::Variable *, Expr *> places;
  Expr result;
};

bool isFaulty(const Expr &expr) {
  return expr.type.isError() || std::ranges::any_of(expr.operands, isFaulty);
}

} // namespace

std::optional<Expr> evaluate(const ir::Block &before, const Expr &value, uint64_t &steps) {
  bool hasErrors = isFaulty(value);
  ir::forEachExpr(before, [&](const Expr &expr) { hasErrors |= expr.type.isError(); });
  if (hasErrors)
    return {};
  try {
    Frame frame(steps, 0);
    frame.run(before);
    return frame.valueOf(value);
  } catch (const Unknown &) {
    return {};
  }
}

} // namespace brcc
