// Indexing and assignment.
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/PlacePaths.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Scalar;
using Kind = syntax::Expression::Kind;

bool Analyzer::isWritable(const Value &target) const {
  return target.named && target.constView == 0 &&
         (target.named->writable || context->copies.contains(target.named));
}

bool Analyzer::checkWritable(const Value &target, const Expression &expression) {
  Range range = expression.range;
  if (uint32_t view = target.constView) {
    diag id = !target.named                                           ? diag::ReferenceVaries
              : source[view + 1] == "(" || source[view] == "operator" ? diag::WriteInConstMethod
                                                                      : diag::WriteThroughConst;
    (report(id, range) << nameAt(view)).note(diag::DeclaredHere, at(view)) << nameAt(view);
    return false;
  }
  if (!target.named) {
    const Expression *root = &expression.ungrouped();
    while (root->kind == Kind::Member || root->kind == Kind::Index)
      root = &root->operands[0].ungrouped();
    report(diag::NotAssignable, range)
        << (root->kind == Kind::Call ? phrase::ResultOfCall : phrase::ThisExpression);
    return false;
  }
  // The parameter becomes a variable, and a new parameter gives it its first value.
  for (const Expr &place : alternativesOf(target.expr)) {
    const ir::Variable *root = ir::rootOf(place).variable;
    if (!context->copies.erase(root))
      continue;
    ir::Variable *&parameter = *std::ranges::find(context->parameters, root);
    ir::Variable &variable = *parameter;
    parameter = &module.add(variable);
    context->used.insert(parameter);
    variable.role = Role::Local;
    variable.writable = true;
    context->prologue.push_back(ir::declare(variable, ir::read(*parameter)));
    context->prologue.back().operands[0].range = variable.range;
  }
  const ir::Variable &variable = *target.named;
  if (variable.writable)
    return true;
  diag id = variable.isInput()     ? diag::WriteToInput
            : variable.isIndexed() ? diag::WriteToGather
                                   : diag::WriteToConstant;
  (report(id, range) << variable.name).note(diag::DeclaredHere, variable.range) << variable.name;
  return false;
}

// With `stable`, indices are saved in temporaries, so the place stays the same element even after
// other variables change.
void Analyzer::stabilize(Expr &place, bool stable) {
  for (Expr *part = &place;; part = part->operands.data()) {
    if (part->op == Op::Select) {
      if (stable)
        part->operands[0] = spill(std::move(part->operands[0]));
      stabilize(part->operands[1], stable);
      return stabilize(part->operands[2], stable);
    }
    for (Expr &index : part->operands) {
      if (index.op != Op::Clamp)
        continue;
      // A scatter's index is used twice: to test it, and to store.
      Expr &raw = index.operands[0];
      raw = stable                   ? spill(std::move(raw))
            : part->op == Op::Access ? spillUnlessTrivial(std::move(raw))
                                     : std::move(raw);
    }
    if (!ir::isPartOfOperand(*part))
      return;
  }
}

std::optional<Expr> Analyzer::place(const Expression &expression, bool stable) {
  Value target = this->expression(expression);
  if (target.failed() || !checkWritable(target, expression))
    return {};
  if (target.type().isArray() ||
      (target.expr.op == Op::Variable && target.expr.variable->isIndexed())) {
    readable(std::move(target));
    return {};
  }
  unsigned seen = 0;
  for (unsigned i = 0; target.expr.op == Op::Swizzle && i < target.type().width; ++i)
    seen |= 1U << target.expr.component(i);
  if (target.expr.op == Op::Splat || (seen != 0 && std::popcount(seen) != target.type().width)) {
    report(diag::RepeatedSwizzle, expression.range);
    return {};
  }
  stabilize(target.expr, stable);
  return std::move(target.expr);
}

// A store outside a scatter is skipped, not clamped. Removes the clamps from the place, and returns
// the condition that it lies inside.
Expr Analyzer::guardScatter(Expr &place) {
  Expr &root = ir::rootOf(place);
  std::optional<Expr> inside;
  for (Expr &index : root.operands) {
    Expr test = index;
    test.op = Op::InRange;
    test.type = Scalar::Bool;
    test.variable = root.variable;
    inside = inside ? ir::binary(Op::And, std::move(*inside), std::move(test)) : std::move(test);
    index = ir::convert(Expr(index.operands[0]), Scalar::Index);
  }
  return std::move(*inside);
}

void Analyzer::store(Expr place, Expr value, Range range) {
  if (isChoice(place)) {
    value = spillUnlessTrivial(std::move(value));
    auto storing = [&](bool arm) {
      return capture([&] { store(armOf(place, arm), value, range); });
    };
    return emit(ir::branch(conditionOf(place), storing(true), storing(false)), range);
  }
  // Components outside private memory are stored one by one.
  if (const ir::Variable *root = ir::rootOf(place).variable;
      place.op == Op::Swizzle && place.type.width > 1 &&
      (root->isIndexed() || root->space == ir::Space::Group)) {
    value = spill(std::move(value));
    for (Expr *part = &place; part->op != Op::Variable && part->op != Op::Access;
         part = part->operands.data())
      if (part->op == Op::Element)
        part->operands[1] = spillUnlessTrivial(std::move(part->operands[1]));
  }
  if (ir::rootOf(place).op != Op::Access || value.type.isError())
    return emit(ir::assign(std::move(place), std::move(value)), range);
  Expr inside = guardScatter(place);
  ir::Stmt assignment = ir::assign(std::move(place), std::move(value));
  assignment.range = range;
  emit(ir::branch(std::move(inside), ir::listOf(std::move(assignment))), range);
}

Value Analyzer::assignment(const Expression &expression, bool needsValue) {
  std::string_view symbol = text(expression.token);
  bool steps = expression.kind != Kind::Assign;
  if (std::optional<Value> own = overloadedOperator(expression))
    return std::move(*own);
  // As in C++, the right side goes first.
  Value given = steps ? Value(ir::integer(Scalar::Int, 1))
                : expression.operands[1].kind == Kind::List
                    ? valueFor(prepare(expression.operands[0]).type(), expression.operands[1])
                    : value(expression.operands[1]);
  std::optional<Expr> target;
  given = std::move(inOrder(
      2,
      [&](size_t i) {
        if (i == 1)
          target = place(expression.operands[0]);
        return i == 0 ? std::move(given) : Value();
      },
      true)[0]);
  if (!target || given.failed()) {
    emit(ir::statement(ir::Stmt::Kind::Evaluate, {Expr()}));
    return {};
  }
  Value result;
  if (symbol != "=") {
    Value old = readable(*target);
    if (expression.kind == Kind::Postfix && needsValue)
      old = result = spill(std::move(old.expr));
    Op op = binaryOperation(symbol.substr(0, symbol.size() - 1));
    // A reduction knows these for bools.
    if (old.type() == Scalar::Bool && given.type() == Scalar::Bool &&
        (op == Op::BitOr || op == Op::BitAnd))
      given = ir::binary(op == Op::BitOr ? Op::Or : Op::And, std::move(old.expr),
                         std::move(given.expr));
    else
      given = arithmetic(op, std::move(old), std::move(given), expression.token, expression.range);
  }
  Expr converted = convertTo(std::move(given), target->type);
  if (needsValue && expression.kind != Kind::Postfix)
    result = readable(converted = spill(std::move(converted)));
  store(std::move(*target), std::move(converted), expression.range);
  return result;
}

Expr Analyzer::indexValue(Value index, phrase otherwise) {
  Range range = index.expr.range;
  if (!index.type().isScalar()) {
    if (!index.failed())
      report(diag::BadIndex, range) << otherwise << index.shownType();
    return {};
  }
  Expr number = finalized(std::move(index));
  if (ir::isReal(number.type.scalar)) {
    Expr quarter = ir::real(number.type.scalar, 0.25);
    number = ir::binary(Op::Add, std::move(number), std::move(quarter));
    std::optional<Expr> constant = ir::constantValue(number);
    number = ir::convert(constant ? ir::real(Scalar::Double, __builtin_floor(constant->real))
                                  : ir::apply("floor", ir::listOf(std::move(number))),
                         Scalar::Index);
    // Index may be 32 bits wide, and a literal must fit it.
    if (constant)
      number = ir::convert(std::move(number), Scalar::Long);
  } else {
    Scalar scalar = promoted(number.type.scalar);
    number = ir::convert(std::move(number), scalar);
  }
  number.range = range;
  return number;
}

// `known` is the extent if the declaration gives one.
Expr Analyzer::bounded(Expr index, Expr extent, uint32_t known, const Expression &array) {
  if (index.type.isError())
    return {};
  std::optional<Expr> constant = known != 0 ? ir::constantValue(index) : std::nullopt;
  if (constant && (constant->integer < 0 || constant->integer >= known)) {
    bool negative = constant->integer < 0 && ir::isSigned(constant->type.scalar);
    Diagnostic &diagnostic =
        report(diag::IndexOutside, index.range)
        << (negative ? cat(constant->integer) : cat(static_cast<uint64_t>(constant->integer)))
        << (negative ? phrase::BeforeStart : phrase::PastEnd) << source.spelling(array.range)
        << known;
    if (const Symbol *symbol =
            array.kind == Kind::Name && !array.path ? lookup(array.token) : nullptr)
      diagnostic.note(diag::DeclaredHere, at(symbol->token)) << text(array.token);
    return {};
  }
  if (constant && extent.op == Op::Literal)
    return ir::integer(Scalar::Index, constant->integer);
  Range range = index.range;
  Expr clamped = ir::clamp(std::move(index), std::move(extent));
  clamped.range = range;
  return clamped;
}

Value Analyzer::access(const ir::Variable &indexed, const Expression &array,
                       std::vector<Value> &indices, Range range) {
  bool byVector = indices.size() == 1 && indices[0].type().isVector();
  size_t given = byVector ? indices[0].type().width : indices.size();
  if (byVector ? given < indexed.rank : given != indexed.rank) {
    (report(diag::WrongRank, range)
     << indexed.name << indexed.rank
     << phraseText(given == 1 ? phrase::OneIndex : phrase::SeveralIndices, given))
            .note(diag::DeclaredHere, indexed.range)
        << indexed.name;
    return {};
  }
  if (byVector) {
    Expr vector = finalized(std::move(indices[0]));
    Range where = vector.range;
    if (vector.op != Op::Construct)
      vector = spillUnlessTrivial(std::move(vector));
    indices.clear();
    for (unsigned i = indexed.rank; i-- > 0;)
      indices.emplace_back(ir::component(vector, i)).expr.range = where;
  }
  std::vector<Expr> operands;
  for (unsigned i = 0; i < indexed.rank; ++i) {
    operands.push_back(bounded(indexValue(std::move(indices[i]), phrase::OrOneVector),
                               ir::extent(indexed, indexed.rank - 1 - i),
                               indexed.declaredExtents.empty() ? 0 : indexed.declaredExtents[i],
                               array));
    if (operands.back().type.isError())
      return {};
  }
  Expr element = ir::node(Op::Access, indexed.type, std::move(operands));
  element.variable = &indexed;
  return element;
}

Value Analyzer::index(const Expression &expression) {
  std::vector<const Expression *> subscripts;
  const Expression *array = &expression;
  for (; array->kind == Kind::Index; array = &array->operands[0].ungrouped())
    subscripts.push_back(array);
  std::ranges::reverse(subscripts);
  Value whole = this->expression(*array);
  std::vector<Value> indices =
      inOrder(subscripts.size(), [&](size_t i) { return value(subscripts[i]->operands[1]); }, true);
  if (whole.failed() || std::ranges::any_of(indices, &Value::failed))
    return {};
  size_t next = 0;
  if (const ir::Variable *variable = whole.expr.op == Op::Variable ? whole.expr.variable : nullptr;
      variable && variable->isIndexed()) {
    // Further indices go to the operator of a struct.
    next = !variable->type.record         ? indices.size()
           : indices[0].type().isVector() ? 1
                                          : std::min<size_t>(variable->rank, indices.size());
    std::vector<Value> own(std::make_move_iterator(indices.begin()),
                           std::make_move_iterator(indices.begin() + next));
    whole.expr = access(*variable, *array, own, expression.range).expr;
  }
  for (; next < indices.size() && !whole.failed(); ++next)
    whole = subscript(std::move(whole), std::move(indices[next]), *subscripts[next]);
  return whole;
}

Value Analyzer::subscript(Value whole, Value given, const Expression &subscript) {
  const ir::Variable *variable = whole.expr.op == Op::Variable ? whole.expr.variable : nullptr;
  Class *owner = classOf(whole.type());
  if (owner && owner->methods.contains("[")) {
    whole.expr.range = subscript.operands[0].range;
    return memberCall(*owner, "[", {&fabricate(std::move(whole)), &fabricate(std::move(given))},
                      {.token = subscript.token, .range = subscript.range, .isOrdered = true});
  }
  if (owner && owner->isStandardArray)
    whole.expr = ir::field(std::move(whole.expr), 0);
  // C evaluates `f().member[i]` in a temporary.
  if (Expr &root = ir::rootOf(whole.expr); whole.type().isArray() && !root.variable)
    root = spill(std::move(root));
  Expr index = indexValue(std::move(given));
  if (whole.type().isArray()) {
    uint32_t extent = whole.type().extents[0];
    index = bounded(std::move(index), ir::integer(Scalar::Index, extent), extent,
                    subscript.operands[0]);
    if (index.type.isError())
      return {};
    whole.expr = ir::element(std::move(whole.expr), std::move(index));
  } else if (variable &&
             (variable->isInput() || (variable->role == Role::Output && context->isKernel))) {
    Diagnostic &diagnostic = report(diag::IndexedStream, subscript.range) << variable->name;
    diagnostic.note(diag::DeclaredHere, variable->range) << variable->name;
    return {};
  } else if (index.op == Op::Literal && whole.type().isVector() &&
             static_cast<uint64_t>(index.integer) < whole.type().width) {
    whole.expr = ir::component(std::move(whole.expr), index.integer);
  } else {
    report(diag::NotIndexable, subscript.range)
        << whole.shownType() << (whole.type().isVector() ? phrase::HintComponents : phrase::None);
    return {};
  }
  return whole;
}

} // namespace brcc
