#include "tests/interpreter/WorkItem.h"

#include <algorithm>
#include <cstring>

namespace brcc::interpreter {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

/// In one dispatch, for one member of the groups.
constexpr uint64_t mostTurns = 200'000'000;

bool isPassedByReference(const Variable &parameter) {
  return parameter.isIndexed() || parameter.isReference() || parameter.role == Role::Shared ||
         parameter.role == Role::Array;
}

void requireAligned(const Place &place, uint64_t alignment) {
  if (place.offset % alignment != 0)
    stop("an access to '", place.variable->name, "' is not aligned");
}

} // namespace

void WorkItem::setTable(const Variable &table) {
  write(slotOf(table).place, value(*table.value), table.type.size());
  stackUsed = 0;
}

WorkItem::Value WorkItem::call(const Expr &expr) {
  const std::vector<const Variable *> &parameters = expr.callee->parameters;
  // An argument may call the same function, so all are found before any is passed.
  std::byte *passed = temporary(parameters.size() * sizeof(Slot));
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Expr &argument = expr.operands[i];
    if (isPassedByReference(*parameters[i])) {
      Slot slot = parameters[i]->isIndexed() ? slotOf(*argument.variable) : Slot{placeOf(argument)};
      std::memcpy(passed + i * sizeof(Slot), &slot, sizeof slot);
    } else {
      Value given = value(argument);
      std::memcpy(passed + i * sizeof(Slot), static_cast<const void *>(&given), sizeof given);
    }
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Layout::Home &home = layout.homes.at(parameters[i]);
    if (isPassedByReference(*parameters[i])) {
      std::memcpy(static_cast<void *>(&slots[home.slot]), passed + i * sizeof(Slot), sizeof(Slot));
    } else {
      Value given = nullptr;
      std::memcpy(static_cast<void *>(&given), passed + i * sizeof(Slot), sizeof given);
      slots[home.slot].place = {&own, static_cast<int64_t>(home.offset), parameters[i]};
      write(slots[home.slot].place, given, parameters[i]->type.size());
    }
  }
  if (!block(expr.callee->body) && !expr.type.isVoid())
    stop('\'', expr.callee->name, "' ends without a result");
  if (expr.type.isVoid())
    return nullptr;
  return static_cast<Value>(
      std::memcpy(temporary(returned.size()), returned.data(), returned.size()));
}

void WorkItem::declare(const Variable &variable, const Expr &first) {
  // Local memory belongs to the group, which starts with all of it unset.
  if (variable.space == Space::Group)
    return;
  const Layout::Home &home = layout.homes.at(&variable);
  Slot &slot = slots[home.slot];
  if (first.op == Op::Window) {
    slot = {slotOf(*first.variable).place, {}, {1}};
    slot.place.offset += integer(first.operands[0]) * variable.type.size();
    for (unsigned axis = 0; axis < variable.rank; ++axis)
      slot.extent[axis] = integer(first.operands[2 + axis]);
    for (unsigned axis = 1; axis < variable.rank; ++axis)
      slot.stride[axis] = integer(first.operands[1 + variable.rank + axis]);
    return;
  }
  slot.place = {&own, static_cast<int64_t>(home.offset), &variable};
  if (first.op == Op::Unset)
    own.unset(home.offset, variable.type.size());
  else
    write(slot.place, value(first), variable.type.size());
}

void WorkItem::assign(const Expr &place, Value given) {
  if (place.op != Op::Swizzle)
    return write(placeOf(place), given, place.type.size());
  Place vector = placeOf(place.operands[0]);
  unsigned size = sizeOf(place.type.scalar);
  for (unsigned i = 0; i < place.type.width; ++i)
    write({vector.memory, vector.offset + place.component(i) * size, vector.variable},
          given + i * size, size);
}

void WorkItem::atomic(const Stmt &stmt) {
  const Type &type = stmt.operands[0].type;
  Place place = placeOf(stmt.operands[0]);
  Bits operand = scalar(stmt.operands[1]);
  Value old = read(place, type, Use::Atomic);
  if (stmt.atomic() == Atomic::CompareExchange &&
      scalar(stmt.operands[2]) != loadScalar(old, type.scalar))
    operand = loadScalar(old, type.scalar);
  storeScalar(
      place.memory->use(Use::Atomic, place.offset, type.size(), actor, place.variable->name),
      type.scalar, updated(stmt.atomic(), type.scalar, loadScalar(old, type.scalar), operand));
  if (stmt.variable)
    write(slotOf(*stmt.variable).place, old, type.size());
}

void WorkItem::store(const Stmt &stmt) {
  const Expr &place = stmt.operands[0];
  Value given = value(stmt.operands[1]);
  if (place.op == Op::Load)
    return write(placeOf(place), given, place.type.size());
  Value live = value(stmt.operands[2]);
  Bits mask = 0;
  for (unsigned lane = 0; lane < laneCount; ++lane)
    mask |= static_cast<Bits>(live[lane]) << lane;
  std::array<Place, laneCount> places = lanePlaces(place, mask);
  unsigned size = sizeOf(place.type.scalar);
  for (unsigned lane = 0; lane < laneCount; ++lane)
    if (places[lane].memory)
      write(places[lane], given + lane * size, size);
}

void WorkItem::moveRun(const Stmt &stmt) {
  bool loads = stmt.kind == Kind::LoadRun;
  Place to = placeOf(stmt.operands[0]), from = placeOf(stmt.operands[1]);
  const Type &run = stmt.operands[loads ? 0 : 1].type;
  requireAligned(loads ? from : to, std::get<Alignment>(stmt.payload).bytes);
  write(to, read(from, run), run.size());
}

void WorkItem::storeLanes(const Stmt &stmt) {
  const Type &element = stmt.operands[0].type;
  Place first = placeOf(stmt.operands[0]);
  std::vector<ScalarAt> members = scalarsOf(element);
  std::vector<std::byte> elements(laneCount * element.size());
  for (size_t i = 0; i < members.size(); ++i) {
    unsigned size = sizeOf(members[i].scalar);
    Value lanes = value(stmt.operands[1 + i]);
    for (unsigned lane = 0; lane < laneCount; ++lane)
      std::memcpy(&elements[lane * element.size() + members[i].offset], lanes + lane * size, size);
    if (stmt.carries<BypassesCache>())
      requireAligned(first, laneCount * size);
  }
  write(first, elements.data(), elements.size());
}

WorkItem::Jump WorkItem::loop(const Stmt &stmt) {
  uint64_t used = stackUsed;
  while (scalar(stmt.operands[0]) != 0) {
    stackUsed = used;
    if (++turns > mostTurns)
      stop("a loop does not end");
    for (const Block *part : {&stmt.body, &stmt.other})
      if (Jump jump = block(*part); jump && jump->kind != Kind::Continue)
        return jump->kind == Kind::Break ? nullptr : jump;
  }
  return nullptr;
}

WorkItem::Jump WorkItem::choice(const Stmt &stmt) {
  Bits chosen = scalar(stmt.operands[0]);
  auto first = std::ranges::find_if(stmt.body, [&](const Stmt &each) {
    return std::ranges::any_of(each.operands,
                               [&](const Expr &label) { return scalar(label) == chosen; });
  });
  if (first == stmt.body.end())
    first = std::ranges::find_if(stmt.body, &Stmt::carries<DefaultCase>);
  for (; first != stmt.body.end(); ++first)
    if (Jump jump = block(first->body))
      return jump->kind == Kind::Break ? nullptr : jump;
  return nullptr;
}

WorkItem::Jump WorkItem::statement(const Stmt &stmt) {
  const std::vector<Expr> &operands = stmt.operands;
  switch (stmt.kind) {
  case Kind::Declare: declare(*stmt.variable, operands[0]); break;
  case Kind::Assign: assign(operands[0], value(operands[1])); break;
  case Kind::If: return block(scalar(operands[0]) != 0 ? stmt.body : stmt.other);
  case Kind::Loop: return loop(stmt);
  case Kind::Switch: return choice(stmt);
  case Kind::Scope: {
    Jump jump = block(stmt.body);
    return jump && jump->kind == Kind::Leave && jump->label() == stmt.label() ? nullptr : jump;
  }
  case Kind::Return:
    if (!operands.empty()) {
      Value result = value(operands[0]);
      returned.assign(result, result + operands[0].type.size());
    }
    return &stmt;
  case Kind::Break:
  case Kind::Continue:
  case Kind::Leave: return &stmt;
  case Kind::Barrier:
    waitAt(stmt);
    ++actor.localEpoch;
    actor.globalEpoch += !stmt.carries<LocalMemoryOnly>();
    break;
  case Kind::Atomic: atomic(stmt); break;
  case Kind::Store: store(stmt); break;
  case Kind::LoadRun:
  case Kind::StoreRun: moveRun(stmt); break;
  case Kind::StoreLanes: storeLanes(stmt); break;
  case Kind::OpenLog: value(operands[1]); break;
  case Kind::Evaluate:
  case Kind::Prefetch:
  case Kind::Print:
  case Kind::Report:
    for (const Expr &operand : operands)
      value(operand);
    break;
  case Kind::Case:
  case Kind::FlushStores: break;
  }
  return nullptr;
}

WorkItem::Jump WorkItem::block(const Block &statements) {
  uint64_t used = stackUsed;
  for (const Stmt &stmt : statements) {
    Jump jump = statement(stmt);
    stackUsed = used;
    if (jump)
      return jump;
  }
  return nullptr;
}

} // namespace brcc::interpreter
