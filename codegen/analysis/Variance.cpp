// Iterates to a fixed point: variances only rise, and scopes only become divergent.
#include "codegen/analysis/Variance.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {

using namespace ir;
using enum Variance;

Variances::Variances(const Function &function, Across across) : across(across) {
  for (const Variable *parameter : function.parameters)
    variables[parameter] = ofParameter(*parameter);
  std::vector<const Block *> path;
  findHomes(function.body, path);
  while (changed) {
    changed = false;
    masked.clear();
    walk(function.body, 0);
  }
}

Variance Variances::ofParameter(const Variable &parameter) const {
  if (parameter.isIndexed())
    return parameter.writable && across == Across::Rows ? Varying : Uniform;
  if (parameter.role == Role::Instance && across == Across::Lanes)
    return Linear;
  return parameter.role == Role::Constant ? Uniform
         : isPosition(parameter.role)     ? Positional
                                          : Varying;
}

Variance Variances::of(const Variable *variable) const {
  auto known = variables.find(variable);
  return known == variables.end() ? Uniform : known->second;
}

Variance Variances::of(const Expr &expr) const {
  if (expr.op == Op::Variable)
    return of(expr.variable);
  if (const Expr *whole = expr.op == Op::Swizzle ? expr.operands.data() : nullptr;
      across == Across::Rows && whole && whole->op == Op::Variable &&
      isPosition(whole->variable->role))
    return std::ranges::count(std::get<Components>(expr.payload), 1) == 0 ? Uniform : Positional;
  Variance most = expr.op == Op::Access ? of(expr.variable) : Uniform, first = Uniform;
  unsigned differing = 0;
  for (const Expr &operand : expr.operands) {
    Variance own = of(operand);
    first = &operand == expr.operands.data() ? own : first;
    differing += own != Uniform;
    most = std::max(most, own);
  }
  if (most != Uniform && (expr.op == Op::Load || expr.op == Op::Access || expr.op == Op::Element))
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

// Elements that are outside a variable's home never read it again, so it needs no mask for them.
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
      loopBodies.insert({&stmt.body, &stmt.other});
    findHomes(stmt.body, path);
    findHomes(stmt.other, path);
  }
  path.pop_back();
}

void Variances::noteWrites(const Stmt &stmt, unsigned level) {
  forEachWritten(stmt, [&](const Variable *variable) {
    if (variable->isIndexed())
      return;
    auto home = homes.find(variable);
    bool isUsed = home != homes.end() && !home->second.path.empty();
    bool isMasked = level > (!isUsed ? 0 : levels[home->second.path.back()]);
    if (isMasked)
      masked.insert(&stmt);
    Variance variance = stmt.kind == Stmt::Kind::Atomic ? Varying : Uniform;
    for (const Expr &operand : stmt.operands)
      variance = std::max(variance, of(operand));
    // A variable with several values is not known to be linear.
    raise(variable, variance != Uniform || isMasked ? std::max(variance, Positional) : variance);
  });
}

void Variances::noteJump(const Stmt &jump, unsigned level) {
  using enum Stmt::Kind;
  const Stmt *target =
      *std::find_if(jumpTargets.rbegin(), jumpTargets.rend(), [&](const Stmt *each) {
        return jump.kind == Leave
                   ? each->label() == jump.label()
                   : each->kind == Loop || (each->kind == Switch && jump.kind == Break);
      });
  if (level <= levels[&target->body])
    return;
  changed |= divergentTargets.insert(target).second;
  if (jump.kind == Leave)
    divergentScopes.insert(jump.label());
}

void Variances::walk(const Block &block, unsigned level) {
  using enum Stmt::Kind;
  levels[&block] = level;
  for (const Stmt &stmt : block) {
    if (stmt.kind == Declare)
      raise(stmt.variable, of(stmt.operands[0]));
    noteWrites(stmt, level);
    // An element that returns reads nothing more, so it parts from the others at no cost.
    if (has(stmt.kind, trait::Jumps) && stmt.kind != Return)
      noteJump(stmt, level);
    if (!has(stmt.kind, trait::HasBlocks))
      continue;
    bool parts = divergentTargets.contains(&stmt) ||
                 (!stmt.operands.empty() && of(stmt.operands[0]) != Uniform);
    jumpTargets.push_back(&stmt);
    walk(stmt.body, level + parts);
    walk(stmt.other, level + parts);
    jumpTargets.pop_back();
  }
}

} // namespace brcc
