// Iterates to a fixed point: variances only rise, and scopes only become divergent.
#include "codegen/lanes/Lanes.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::lanes {

using namespace ir;
using enum Variance;

Variances::Variances(const Function &flat) {
  for (const Variable *parameter : flat.parameters)
    if (parameter->role != Role::Constant && !parameter->isIndexed())
      variables[parameter] = parameter->role == Role::Instance  ? Linear
                             : parameter->role == Role::IndexOf ? Positional
                                                                : Varying;
  std::vector<const Block *> path;
  findHomes(flat.body, path);
  while (changed) {
    changed = false;
    masked.clear();
    walk(flat.body, 0);
  }
}

Variance Variances::of(const Variable *variable) const {
  auto known = variables.find(variable);
  return known == variables.end() ? Uniform : known->second;
}

Variance Variances::of(const Expr &expr) const {
  if (expr.op == Op::Variable)
    return of(expr.variable);
  Variance most = Uniform, first = Uniform;
  unsigned differing = 0;
  for (const Expr &operand : expr.operands) {
    Variance own = of(operand);
    first = &operand == expr.operands.data() ? own : first;
    differing += own != Uniform;
    most = std::max(most, own);
  }
  if (most != Uniform && (expr.op == Op::Load || expr.op == Op::Element))
    return Varying;
  if (most != Linear)
    return most == Butterfly ? Positional : most;
  if (differing == 1 && expr.op == Op::BitXor)
    return Butterfly;
  // Widening an int keeps it linear only if it did not wrap, which nothing here can know.
  bool keeps =
      differing == 1 && (expr.op == Op::Add || (expr.op == Op::Subtract && first == Linear) ||
                         (expr.op == Op::Convert &&
                          (expr.type.scalar == Scalar::Int || expr.type.scalar == Scalar::UInt)));
  return keeps ? Linear : Positional;
}

void Variances::raise(const Variable *variable, Variance variance) {
  Variance &known = variables[variable];
  changed |= variance > known;
  known = std::max(known, variance);
}

// Lanes that are outside a variable's home never read it again, so it needs no mask for them.
void Variances::findHomes(const Block &block, std::vector<const Block *> &path) {
  path.push_back(&block);
  for (const Stmt &stmt : block) {
    for (const Expr &operand : stmt.operands)
      forEachNode(operand, [&](const Expr &expr) {
        auto found = homes.find(expr.variable);
        if (found == homes.end())
          return;
        auto &[depth, home] = found->second;
        // A value lasts from one turn to the next, so a home stops short of any loop.
        if (home.empty())
          home.assign(path.begin(),
                      std::find_if(path.begin() + depth, path.end(),
                                   [&](const Block *each) { return loopBodies.contains(each); }));
        home.erase(std::ranges::mismatch(home, path).in1, home.end());
      });
    if (stmt.kind == Stmt::Kind::Declare)
      homes[stmt.variable] = {path.size()};
    if (stmt.kind == Stmt::Kind::Loop)
      loopBodies.insert(&stmt.body);
    findHomes(stmt.body, path);
    findHomes(stmt.other, path);
  }
  path.pop_back();
}

void Variances::walk(const Block &block, unsigned level) {
  using enum Stmt::Kind;
  levels[&block] = level;
  for (const Stmt &stmt : block) {
    unsigned inner = level;
    if (stmt.kind == Declare) {
      raise(stmt.variable, of(stmt.operands[0]));
    } else if (stmt.kind == Assign) {
      const Expr &place = stmt.operands[0];
      const Variable *variable = rootOf(place).variable;
      auto home = homes.find(variable);
      if (level > (home == homes.end() ? 0 : levels[home->second.path.back()]))
        masked.insert(&stmt);
      Variance variance = std::max(of(stmt.operands[1]), of(place));
      // A variable with several values is not known to be linear.
      raise(variable, variance != Uniform || masked.contains(&stmt) ? std::max(variance, Positional)
                                                                    : variance);
    } else if (stmt.kind == If) {
      inner += of(stmt.operands[0]) != Uniform;
    } else if (stmt.kind == Scope) {
      scopeLevels[stmt.label()] = inner += diverges(stmt.label());
    } else if (stmt.kind == Leave && level > scopeLevels[stmt.label()]) {
      changed |= divergentScopes.insert(stmt.label()).second;
    }
    walk(stmt.body, inner);
    walk(stmt.other, inner);
  }
}

} // namespace brcc::lanes
