// Places that are chosen at run time: by `?:`, or by a function that returns a reference.
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/PlacePaths.h"
#include "ir/Walk.h"

namespace brcc {

using ir::Expr;
using ir::Stmt;

namespace {

size_t numberIn(const std::vector<Expr> &places, const Expr &place) {
  auto found = std::ranges::find_if(places, [&](const Expr &each) {
    return ir::rootOf(each).variable == ir::rootOf(place).variable && pathOf(each) == pathOf(place);
  });
  return found - places.begin();
}

/// Assigns the indices along a place to the first outputs, and its number to the last.
ir::Block describing(const Expr &place, const std::vector<Expr> &places,
                     const std::vector<Expr> &outputs) {
  if (isChoice(place))
    return ir::listOf(ir::branch(conditionOf(place),
                                 describing(armOf(place, true), places, outputs),
                                 describing(armOf(place, false), places, outputs)));
  ir::Block block;
  for (Expr &index : indicesOf(place))
    block.push_back(ir::assign(outputs[block.size()], std::move(index)));
  if (places.size() > 1)
    block.push_back(
        ir::assign(outputs.back(), ir::integer(ir::Scalar::Int, numberIn(places, place))));
  return block;
}

} // namespace

/// Whether `?:` makes a place of these. If neither can change, a value is as good.
bool Analyzer::areAlternatives(const Value &a, const Value &b) const {
  auto mayChange = [&](const Value &arm) {
    return arm.named->writable || context->copies.contains(arm.named);
  };
  if (!a.isPlace() || !b.isPlace() || !(mayChange(a) || mayChange(b)))
    return false;
  ir::Type read = readType(a.type());
  // A kernel promotes the arms, as C does.
  bool isPromoted = context->isKernel && read.isNumeric() && read.scalar != ir::Scalar::Bool &&
                    promoted(read.scalar) != read.scalar && !isScopedEnum(read);
  return a.type() == b.type() && a.type().nominal == b.type().nominal && !isPromoted &&
         !ir::isFixed(a.type().scalar) && !holdsArray(read);
}

Value Analyzer::either(Expr condition, Value a, Value b) const {
  Value choice = isWritable(a) ? b : a;
  choice.expr = ir::select(std::move(condition), std::move(a.expr), std::move(b.expr));
  if (alternativesOf(choice.expr).size() > limits::alternatives)
    choice.named = nullptr;
  return choice;
}

/// If all returns name parts of parameters, the function says just which and gives the indices on
/// the way, in new parameters after the first `visible`. Otherwise it returns a copy.
std::vector<Expr> Analyzer::returnIndices(size_t visible) {
  ir::Function &function = context->function;
  if (context->returnsConst || ir::completes(function.body))
    return {};
  std::vector<Stmt *> returns;
  ir::forEachStmt(function.body, [&](Stmt &stmt) {
    if (stmt.kind == Stmt::Kind::Return && !stmt.operands.empty())
      returns.push_back(&stmt);
  });
  std::vector<Expr> places;
  size_t mostIndices = 0;
  for (const Stmt *each : returns)
    for (Expr &place : alternativesOf(each->operands[0])) {
      const Expr &root = ir::rootOf(place);
      if (root.op != ir::Op::Variable || !root.variable->writable ||
          std::ranges::count(context->parameters, root.variable) == 0 ||
          places.size() > limits::alternatives)
        return {};
      mostIndices = std::max(mostIndices, indicesOf(place).size());
      if (numberIn(places, place) == places.size())
        places.push_back(std::move(place));
    }
  if (places.empty() || (places.size() > 1 && holdsArray(function.result)))
    return {};
  std::vector<Expr> outputs;
  while (outputs.size() < mostIndices + (places.size() > 1)) {
    ir::Variable &output =
        module.add(ir::Variable{.name = outputs.size() < mostIndices ? "index" : "which",
                                .type = ir::Scalar::Int,
                                .role = ir::Role::Output});
    context->parameters.insert(context->parameters.begin() + visible + outputs.size(), &output);
    outputs.push_back(ir::read(output));
  }
  for (Stmt *each : returns) {
    ir::Block ending = describing(each->operands[0], places, outputs);
    ending.push_back(ir::statement(Stmt::Kind::Return));
    for (Stmt &stmt : ending)
      stmt.range = each->range;
    *each = ending.size() == 1 ? ending[0] : ir::statement(Stmt::Kind::Scope, {}, ending);
  }
  function.result = ir::Type::none();
  return places;
}

} // namespace brcc
