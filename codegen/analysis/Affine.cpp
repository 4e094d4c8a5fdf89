#include "codegen/analysis/Affine.h"
#include "codegen/analysis/Counter.h"
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "support/Text.h"

#include <algorithm>
#include <unordered_set>

namespace brcc {
namespace {

using namespace ir;

constexpr uint64_t largestKernel = 20'000;
/// A chain of definitions could otherwise double a form's size at each step.
constexpr unsigned deepestDefinition = 8;

Expr number(int64_t value) { return integer(Scalar::Int, value); }

bool isWord(const Type &type) {
  return type.isNumeric() && (type.scalar == Scalar::Int || type.scalar == Scalar::UInt);
}

Expr plus(Expr a, Expr b) {
  return isLiteral(a, 0) ? b : isLiteral(b, 0) ? a : binary(Op::Add, std::move(a), std::move(b));
}

Expr times(Expr a, Expr b) {
  if (isLiteral(a, 0) || isLiteral(b, 1))
    return a;
  return isLiteral(b, 0) || isLiteral(a, 1) ? b : binary(Op::Multiply, std::move(a), std::move(b));
}

Affine withoutIdleTerms(Affine form) {
  std::erase_if(form.terms, [](const Affine::Term &term) { return isLiteral(term.factor, 0); });
  return form;
}

Affine scaled(Affine form, const Expr &factor) {
  for (Affine::Term &term : form.terms)
    term.factor = times(std::move(term.factor), factor);
  form.offset = times(std::move(form.offset), factor);
  return withoutIdleTerms(std::move(form));
}

Affine sum(Affine a, const Affine &b) {
  for (const Affine::Term &term : b.terms) {
    auto same = std::ranges::find_if(a.terms, [&](const Affine::Term &each) {
      return each.symbol == term.symbol && each.component == term.component;
    });
    if (same == a.terms.end())
      a.terms.push_back(term);
    else
      same->factor = plus(std::move(same->factor), term.factor);
  }
  a.offset = plus(std::move(a.offset), b.offset);
  return withoutIdleTerms(std::move(a));
}

bool isShallow(const Affine &form) {
  return form.offset.depth <= deepestDefinition &&
         std::ranges::all_of(form.terms, [](const Affine::Term &term) {
           return term.factor.depth <= deepestDefinition;
         });
}

class AccessFinder {
public:
  explicit AccessFinder(const Function &kernel)
      : forms([this](const Variable &variable) { return constants.contains(&variable); }) {
    for (const Function *function : withCallees({&kernel}))
      forEachStmt(function->body, [&](const Stmt &stmt) {
        forEachWritten(stmt, [&](const Variable *variable) { reassigned.insert(variable); });
      });
    for (const Variable *parameter : kernel.parameters) {
      if (parameter->role == Role::Instance)
        forms.addSymbol(*parameter);
      if (parameter->role == Role::Constant && !reassigned.contains(parameter))
        constants.insert(parameter);
      streams[parameter] = parameter;
    }
    walk(kernel.body);
  }

  std::vector<IndexedAccess> found;

private:
  void enter(const Expr &call) {
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Variable *parameter = call.callee->parameters[i];
      if (parameter->isIndexed())
        streams[parameter] = streams[call.operands[i].variable];
      else if (!reassigned.contains(parameter) && !parameter->isReference())
        forms.define(*parameter, call.operands[i]);
    }
    walk(call.callee->body);
  }

  void visit(const Expr &expr) {
    if (expr.callee)
      enter(expr);
    if (expr.op != Op::Access)
      return;
    IndexedAccess access{streams[expr.variable], expr.range};
    for (const Expr &index : expr.operands)
      access.indices.push_back(index.op == Op::Literal ? Affine{{}, number(index.integer)}
                               : index.op == Op::Clamp || index.op == Op::Convert
                                   ? forms.of(index.operands[0])
                                   : std::nullopt);
    found.push_back(std::move(access));
  }

  void walk(const Block &block) {
    for (const Stmt &stmt : block) {
      for (const Expr &operand : stmt.operands)
        forEachNode(operand, [&](const Expr &expr) { visit(expr); });
      if (stmt.kind == Stmt::Kind::Declare && !reassigned.contains(stmt.variable))
        forms.define(*stmt.variable, stmt.operands[0]);
      std::optional<Counter> counter =
          stmt.kind == Stmt::Kind::Loop ? counterOf(stmt) : std::nullopt;
      if (counter)
        forms.addSymbol(*counter->variable);
      walk(stmt.body);
      if (counter)
        forms.forget(*counter->variable);
      walk(stmt.other);
    }
  }

  std::unordered_set<const Variable *> reassigned, constants;
  std::unordered_map<const Variable *, const Variable *> streams;
  AffineForms forms;
};

} // namespace

bool Affine::follows(unsigned axis) const {
  return std::ranges::any_of(terms, [&](const Term &term) {
    return term.symbol->role == Role::Instance && term.component == axis;
  });
}

std::string print(const Affine &form) {
  auto text = [](const Expr &expr) {
    return expr.op == Op::Literal ? cat(expr.integer) : ir::print(expr);
  };
  std::vector<std::string> parts;
  parts.reserve(form.terms.size() + 1);
  for (const auto &[symbol, component, factor] : form.terms)
    parts.push_back(cat(symbol->role == Role::Instance ? cat("xyzw"[component]) : symbol->name,
                        isLiteral(factor, 1) ? "" : '*' + text(factor)));
  if (parts.empty() || !isLiteral(form.offset, 0))
    parts.push_back(text(form.offset));
  return join(parts, " + ");
}

void AffineForms::addSymbol(const Variable &variable) {
  std::vector<std::optional<Affine>> &components = known[&variable] = {};
  for (unsigned i = 0; i < variable.type.width; ++i)
    components.emplace_back(Affine{{{&variable, i, number(1)}}, number(0)});
}

void AffineForms::define(const Variable &variable, const Expr &value) {
  std::vector<std::optional<Affine>> components;
  for (unsigned i = 0; i < variable.type.width; ++i) {
    std::optional<Affine> form = of(value, i);
    components.push_back(form && isShallow(*form) ? std::move(form) : std::nullopt);
  }
  known[&variable] = std::move(components);
}

bool AffineForms::isInvariant(const Expr &expr) const {
  bool invariant = true;
  forEachNode(expr, [&](const Expr &part) {
    invariant &= !part.callee && (!part.variable || keepsValue(*part.variable));
  });
  return invariant;
}

std::optional<Affine> AffineForms::ofArithmetic(const Expr &expr, unsigned component) const {
  std::optional<Affine> a = of(expr.operands[0], component);
  if (!a || expr.op == Op::Negate)
    return a ? std::optional(scaled(std::move(*a), number(-1))) : std::nullopt;
  std::optional<Affine> b = of(expr.operands[1], component);
  if (!b)
    return {};
  if (expr.op == Op::Add || expr.op == Op::Subtract)
    return sum(std::move(*a), expr.op == Op::Add ? *b : scaled(*b, number(-1)));
  if (b->terms.empty())
    return scaled(std::move(*a), expr.op == Op::Multiply
                                     ? b->offset
                                     : binary(Op::ShiftLeft, number(1), b->offset));
  if (a->terms.empty() && expr.op == Op::Multiply)
    return scaled(std::move(*b), a->offset);
  return {};
}

std::optional<Affine> AffineForms::of(const Expr &expr, unsigned component) const {
  if (!isWord(expr.type))
    return {};
  if (has(expr.op, trait::Wraps) || expr.op == Op::ShiftLeft)
    return ofArithmetic(expr, component);
  if (expr.op == Op::Swizzle)
    return of(expr.operands[0], expr.component(component));
  if (expr.op == Op::Splat || expr.op == Op::Construct)
    return of(expr.operands[expr.op == Op::Splat ? 0 : component]);
  if (expr.op == Op::Convert && isWord(expr.operands[0].type))
    return of(expr.operands[0], component);
  if (auto found = known.find(expr.variable); expr.op == Op::Variable && found != known.end())
    return found->second[component];
  if (!isInvariant(expr))
    return {};
  return Affine{{}, convert(ir::component(expr, component), Scalar::Int)};
}

std::optional<std::vector<IndexedAccess>> indexedAccessesOf(const Function &kernel) {
  if (kernel.effects.size > largestKernel)
    return {};
  return AccessFinder(kernel).found;
}

} // namespace brcc
