// Splits values and places into scalars.
#include "codegen/passes/lanes/Flattener.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::lanes {

using namespace ir;

namespace {

/// The most scalars that are copied one by one.
constexpr size_t mostScalars = 512;

Expr indexLiteral(uint64_t value) { return integer(Scalar::Index, value); }

Expr plusMultiple(Expr sum, const Expr &index, uint64_t factor) {
  Expr term = factor == 1 ? index : binary(Op::Multiply, index, indexLiteral(factor));
  return sum.op == Op::Literal && sum.integer == 0
             ? term
             : binary(Op::Add, std::move(term), std::move(sum));
}

/// Which repetition of the leaf lies at this offset, if any does.
std::optional<uint64_t> repetitionAt(const Leaf &leaf, uint64_t offset) {
  if (offset < leaf.offset)
    return {};
  offset -= leaf.offset;
  uint64_t repetition = 0;
  for (const Leaf::Repeat &repeat : leaf.repeats) {
    if (offset / repeat.stride >= repeat.count)
      return {};
    repetition = repetition * repeat.count + offset / repeat.stride;
    offset %= repeat.stride;
  }
  return offset == 0 ? std::optional(repetition) : std::nullopt;
}

/// The scalars of a constant, in the order of memory.
void collectLiterals(const Expr &value, std::vector<Expr> &literals) {
  size_t start = literals.size();
  if (value.type.isScalar())
    return literals.push_back(value);
  for (unsigned i = 0; i < (value.op == Op::Splat ? value.type.width : 1U); ++i)
    for (const Expr &member : value.operands)
      collectLiterals(member, literals);
  if (value.type.isNumeric())
    return;
  std::vector<ScalarAt> all = scalarsOf(value.type);
  while (literals.size() < start + all.size())
    literals.push_back(zero(all[literals.size() - start].scalar));
}

Expr wordOf(std::vector<Expr> bytes) {
  Expr word = convert(std::move(bytes[0]), Scalar::UInt);
  for (unsigned i = 1; i < bytes.size(); ++i)
    word = binary(Op::BitOr, std::move(word),
                  binary(Op::ShiftLeft, convert(std::move(bytes[i]), Scalar::UInt),
                         integer(Scalar::UInt, 8 * i)));
  return word;
}

bool mayLoop(const Expr &expr) {
  bool loops = false;
  forEachNode(expr, [&](const Expr &part) { loops |= part.callee && part.callee->effects.loops; });
  return loops;
}

} // namespace

Expr Flattener::saved(Expr value) {
  if (value.op == Op::Literal || (value.op == Op::Variable && !value.variable->writable))
    return value;
  const Variable &variable =
      module.add(Variable{.name = "t", .type = value.type, .writable = false});
  emit(ir::declare(variable, std::move(value)));
  return ir::read(variable);
}

Flattener::Place Flattener::declare(const std::string &name, const Type &type, Scalars values) {
  Storage &storage = storages.emplace_back(leavesOf(type));
  bool isDirect = !values.empty() && std::ranges::all_of(storage.leaves, [](const Leaf &leaf) {
    return leaf.repeats.empty();
  });
  for (size_t i = 0; i < storage.leaves.size(); ++i) {
    const Leaf &leaf = storage.leaves[i];
    Type flat(leaf.scalar);
    if (!leaf.repeats.empty())
      flat.extents = {static_cast<uint32_t>(leaf.count())};
    storage.variables.push_back(&module.add(Variable{.name = name + leaf.path, .type = flat}));
    emit(ir::declare(*storage.variables[i], isDirect ? std::move(values[i]) : zero(flat)));
  }
  if (!isDirect && !values.empty())
    write({&storage}, scalarsOf(type), std::move(values));
  return {&storage};
}

Flattener::Place Flattener::declare(const std::string &name, const Expr &first) {
  if (first.type.record && leavesOf(first.type).size() > mostScalars)
    throw TooLarge{};
  return declare(name, first.type, first.op == Op::Zero ? Scalars() : value(first));
}

Flattener::Place Flattener::placeOfTable(const Variable &table) {
  if (auto known = tables.find(&table); known != tables.end())
    return known->second;
  Storage &storage = storages.emplace_back(leavesOf(table.type));
  std::vector<ScalarAt> scalars = scalarsOf(table.type);
  std::vector<Expr> literals;
  collectLiterals(*table.value, literals);
  for (const Leaf &leaf : storage.leaves) {
    Variable flat = {.name = table.name + leaf.path,
                     .type = leaf.scalar,
                     .role = Role::Table,
                     .space = Space::Constant,
                     .writable = false};
    flat.type.extents = {static_cast<uint32_t>(leaf.count())};
    flat.value = node(Op::Construct, flat.type);
    for (uint64_t i = 0; i < leaf.count(); ++i)
      flat.value->operands.push_back(
          literals[std::ranges::lower_bound(scalars, leaf.offsetOf(i), {}, &ScalarAt::offset) -
                   scalars.begin()]);
    storage.variables.push_back(flat.type == table.type ? &table : &module.add(std::move(flat)));
  }
  return tables[&table] = {&storage};
}

// Keeps the clamp in sight, because the widen pass can often do without it.
Expr Flattener::index(const Expr &expr) {
  if (expr.op != Op::Clamp)
    return saved(value(expr)[0]);
  return clamp(saved(value(expr.operands[0])[0]), value(expr.operands[1])[0]);
}

// For a Swizzle, the place of its whole vector.
Flattener::Place Flattener::placeOf(const Expr &expr) {
  if (expr.op == Op::Variable)
    return expr.variable->role == Role::Table ? placeOfTable(*expr.variable)
                                              : frame->places.at(expr.variable);
  if (expr.op == Op::Call)
    return inlineCall(expr);
  if (expr.op == Op::Access) {
    Place place = frame->places.at(expr.variable);
    for (const Expr &each : expr.operands)
      place.indices.push_back(index(each));
    return place;
  }
  if (!isPartOfOperand(expr))
    return declare("t", expr);
  const Expr &whole = expr.operands[0];
  Place place = placeOf(whole);
  if (expr.op == Op::Field)
    place.offset += expr.field().offset;
  else if (expr.op == Op::Element && expr.operands[1].op == Op::Literal)
    place.offset += expr.operands[1].integer * expr.type.size();
  else if (expr.op == Op::Element)
    place.steps.emplace_back(saved(value(expr.operands[1])[0]), expr.type.size());
  return place;
}

Expr Flattener::scalarAt(const Place &place, ScalarAt where) {
  uint64_t offset = place.offset + where.offset;
  if (place.indexed) {
    Expr load = node(Op::Load, where.scalar, place.indices), bytes = indexLiteral(offset);
    for (const auto &[step, stride] : place.steps)
      bytes = plusMultiple(std::move(bytes), step, stride);
    load.operands.push_back(std::move(bytes));
    load.variable = place.indexed;
    return load;
  }
  size_t which = 0;
  while (!repetitionAt(place.storage->leaves[which], offset))
    ++which;
  const Leaf &leaf = place.storage->leaves[which];
  Expr whole = ir::read(*place.storage->variables[which]),
       at = indexLiteral(*repetitionAt(leaf, offset));
  for (const auto &[step, stride] : place.steps) {
    uint64_t factor = 1;
    for (auto repeat = leaf.repeats.rbegin(); repeat->stride != stride; ++repeat)
      factor *= repeat->count;
    at = plusMultiple(std::move(at), step, factor);
  }
  return whole.type.isArray() ? element(std::move(whole), std::move(at)) : whole;
}

std::vector<ScalarAt> Flattener::membersOf(const Expr &expr) {
  if (expr.type.size() > 8 * mostScalars)
    throw TooLarge{};
  std::vector<ScalarAt> members = scalarsOf(expr.type);
  for (unsigned i = 0; expr.op == Op::Swizzle && i < members.size(); ++i)
    members[i].offset = expr.component(i) * sizeOf(expr.type.scalar);
  if (members.size() > mostScalars)
    throw TooLarge{};
  return members;
}

// The loads of one element stand together, so that they can share a test of their indices.
Flattener::Scalars Flattener::read(const Place &place, const std::vector<ScalarAt> &members) {
  Scalars values;
  // Small members come out of one word, so that their lanes stay 32 bits wide.
  if (place.indexed && place.steps.empty() && place.indexed->type.size() == 4 &&
      sizeOf(members[0].scalar) < 4) {
    Expr word =
        saved(scalarAt({.indexed = place.indexed, .indices = place.indices}, {Scalar::UInt, 0}));
    for (ScalarAt member : members)
      values.push_back(convert(
          binary(Op::ShiftRight, word, integer(Scalar::UInt, 8 * (place.offset + member.offset))),
          member.scalar));
    return values;
  }
  for (ScalarAt member : members)
    values.push_back(place.indexed ? saved(scalarAt(place, member)) : scalarAt(place, member));
  return values;
}

void Flattener::write(const Place &place, const std::vector<ScalarAt> &members, Scalars values) {
  // One member's new value may read another's old one.
  if (values.size() > 1)
    for (Expr &each : values)
      each = saved(std::move(each));
  for (size_t i = 0; i < members.size(); ++i)
    emit(ir::statement(place.indexed ? Stmt::Kind::Store : Stmt::Kind::Assign,
                       listOf(scalarAt(place, members[i]), std::move(values[i]))));
}

// Both arms of a choice are normally computed. One that holds a loop might not end.
Flattener::Scalars Flattener::lazily(const Expr &expr) {
  Expr test = saved(value(expr.operands[0])[0]);
  Place result = declare("t", zero(expr.type));
  auto arm = [&](bool taken) {
    return capture([&] {
      bool isShortCut = expr.op != Op::Select && taken == (expr.op == Op::Or);
      write(result, membersOf(expr),
            isShortCut ? Scalars{test}
                       : value(expr.operands[expr.op == Op::Select && !taken ? 2 : 1]));
    });
  };
  Block whenTrue = arm(true), whenFalse = arm(false);
  emit(branch(test, std::move(whenTrue), std::move(whenFalse)));
  return read(result, membersOf(expr));
}

Flattener::Scalars Flattener::value(const Expr &expr) {
  if (expr.op == Op::Literal)
    return {expr};
  if (expr.op == Op::Extent)
    return {extent(*frame->places.at(expr.variable).indexed, expr.axis())};
  if (expr.op == Op::Variable || expr.op == Op::Access || expr.op == Op::Call ||
      isPartOfOperand(expr))
    return read(placeOf(expr), membersOf(expr));
  if (expr.op == Op::Word)
    return {wordOf(value(expr.operands[0]))};
  bool chooses = (expr.op == Op::Select || expr.op == Op::And || expr.op == Op::Or) &&
                 expr.operands[0].type.width == 1;
  if (chooses && (mayLoop(expr.operands[1]) || mayLoop(expr.operands.back())))
    return lazily(expr);

  std::vector<ScalarAt> members = membersOf(expr);
  std::vector<Scalars> operands;
  Scalars results;
  for (const Expr &operand : expr.operands) {
    Scalars &scalars = operands.emplace_back(value(operand));
    if (expr.op == Op::Construct)
      std::ranges::move(scalars, std::back_inserter(results));
    else if (scalars.size() < members.size())
      scalars.assign(members.size(), saved(scalars[0]));
  }
  for (size_t i = results.size(); i < members.size(); ++i) {
    if (expr.op == Op::Construct || expr.op == Op::Zero || expr.op == Op::Splat) {
      results.push_back(expr.op == Op::Splat ? std::move(operands[0][i]) : zero(members[i].scalar));
      continue;
    }
    Scalars parts;
    for (Scalars &operand : operands)
      parts.push_back(std::move(operand[i]));
    Expr &part = results.emplace_back(node(expr.op, members[i].scalar, std::move(parts)));
    part.safe = expr.safe;
    part.intrinsic = expr.intrinsic;
  }
  return results;
}

} // namespace brcc::lanes
