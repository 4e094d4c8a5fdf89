#include "ir/Walk.h"
#include "tests/interpreter/WorkItem.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace brcc::interpreter {
namespace {

using namespace ir;

constexpr uint64_t stackBytes = 1 << 17;

/// A scalar stands for each component.
Bits componentOf(const std::byte *value, const Type &type, unsigned i) {
  return loadScalar(value + (type.width > 1 ? i * sizeOf(type.scalar) : 0), type.scalar);
}

// An empty scatter has one element, for its clamped reads to find.
void requireInside(int64_t index, int64_t extent, const Variable &array) {
  if (index < 0 || index >= std::max<int64_t>(extent, 1))
    stop("an index of '", array.name, "' is out of range");
}

bool isInMemory(const Expr &expr) {
  Op root = rootOf(expr).op;
  return root == Op::Variable || root == Op::Access;
}

} // namespace

WorkItem::WorkItem(const Layout &layout, std::vector<Slot> slots, bool wide)
    : layout(layout), wide(wide), slots(std::move(slots)), frame(layout.privateBytes),
      own(frame, Space::Private), stack(new std::byte[stackBytes]) {}

std::byte *WorkItem::temporary(uint64_t size) {
  stackUsed += size;
  if (stackUsed > stackBytes)
    stop("an expression is too large for the interpreter");
  return &stack[stackUsed - size];
}

WorkItem::Value WorkItem::read(const Place &place, const Type &type, Use use) {
  const std::string &name = place.variable->name;
  uint64_t size = type.size();
  const std::byte *bytes = place.memory->use(use, place.offset, size, actor, name);
  if (!type.record)
    place.memory->requireSet(place.offset, size, name);
  for (uint64_t start = 0; type.record && start < size; start += type.record->size)
    for (auto [member, offset] : layout.members.at(type.record))
      place.memory->requireSet(place.offset + start + offset, sizeOf(member), name);
  return static_cast<Value>(std::memcpy(temporary(size), bytes, size));
}

void WorkItem::write(const Place &place, Value value, uint64_t size) {
  std::memcpy(place.memory->use(Use::Write, place.offset, size, actor, place.variable->name), value,
              size);
}

Place WorkItem::elementOf(const Expr &access) {
  const Variable &array = *access.variable;
  int64_t offset = 0;
  for (unsigned i = 0; i < array.rank; ++i) {
    int64_t index = integer(access.operands[i]);
    const Slot &slot = slotOf(array);
    if (array.role != Role::Buffer)
      requireInside(index, slot.extent[array.rank - 1 - i], array);
    offset += index * slot.stride[array.rank - 1 - i];
  }
  Place place = slotOf(array).place;
  place.offset += offset * static_cast<int64_t>(array.type.size());
  return place;
}

// For a Swizzle, the place of its first component.
Place WorkItem::placeOf(const Expr &expr) {
  if (expr.op == Op::Variable)
    return slotOf(*expr.variable).place;
  if (expr.op == Op::Access)
    return elementOf(expr);
  if (expr.op == Op::Load) {
    Place place = elementOf(expr);
    int64_t bytes = integer(expr.operands.back());
    requireInside(bytes, expr.variable->type.size() - expr.type.size() + 1, *expr.variable);
    place.offset += bytes;
    return place;
  }
  Place place = placeOf(expr.operands[0]);
  if (expr.op == Op::Element) {
    int64_t index = integer(expr.operands[1]);
    requireInside(index, expr.operands[0].type.extents[0], *place.variable);
    place.offset += index * expr.type.size();
  } else {
    place.offset +=
        expr.op == Op::Field ? expr.field().offset : expr.component(0) * sizeOf(expr.type.scalar);
  }
  return place;
}

std::array<Place, laneCount> WorkItem::lanePlaces(const Expr &load, Bits mask) {
  const Variable &array = *load.variable;
  Value elements = value(load.operands[0]), bytes = value(load.operands[1]);
  const Slot &slot = slotOf(array);
  int64_t size = array.isIndexed() ? array.type.size() : sizeOf(load.type.scalar);
  std::array<Place, laneCount> places;
  for (unsigned lane = 0; lane < load.type.width; ++lane) {
    if ((mask >> lane & 1) == 0)
      continue;
    auto element = static_cast<int64_t>(componentOf(elements, load.operands[0].type, lane) +
                                        (load.operands[0].type.width == 1 ? lane : 0));
    auto within = static_cast<int64_t>(componentOf(bytes, load.operands[1].type, lane));
    requireInside(within, size - sizeOf(load.type.scalar) + 1, array);
    if (!array.isIndexed())
      requireInside(element, array.type.size() / size, array);
    int64_t rest = element;
    for (unsigned axis = array.rank; array.role != Role::Buffer && axis-- > 0;) {
      int64_t index = slot.stride[axis] == 0 ? 0 : rest / slot.stride[axis];
      requireInside(index, slot.extent[axis], array);
      rest -= index * slot.stride[axis];
    }
    places[lane] = slot.place;
    places[lane].offset += element * size + within;
  }
  return places;
}

WorkItem::Value WorkItem::loaded(const Expr &expr) {
  unsigned size = sizeOf(expr.type.scalar);
  Use use = isScatter(expr.variable->role) ? Use::Peek : Use::Read;
  std::array<Place, laneCount> places = lanePlaces(expr, ~Bits{0});
  std::byte *result = temporary(expr.type.size());
  for (unsigned lane = 0; lane < expr.type.width; ++lane)
    std::memcpy(result + lane * size, read(places[lane], expr.type.scalar, use), size);
  return result;
}

WorkItem::Value WorkItem::part(const Expr &expr) {
  if (isInMemory(expr) && (expr.op != Op::Swizzle || expr.type.width == 1))
    return read(placeOf(expr), expr.type);
  if (expr.op == Op::Swizzle)
    return rearranged(expr);
  Value whole = value(expr.operands[0]);
  if (expr.op == Op::Field)
    return whole + expr.field().offset;
  int64_t index = integer(expr.operands[1]);
  if (index < 0 || index >= expr.operands[0].type.extents[0])
    stop("an index of a temporary array is out of range");
  return whole + index * expr.type.size();
}

WorkItem::Value WorkItem::rearranged(const Expr &expr) {
  const Type &from = expr.operands[0].type;
  Value first = value(expr.operands[0]),
        second = expr.operands.size() > 1 ? value(expr.operands[1]) : first;
  unsigned size = sizeOf(expr.type.scalar);
  std::byte *result = temporary(expr.type.size());
  for (unsigned i = 0; i < expr.type.width; ++i) {
    unsigned source = expr.op == Op::Splat ? 0
                      : expr.op == Op::Permute
                          ? componentOf(second, expr.operands[1].type, i) % laneCount
                          : expr.component(i);
    std::memcpy(result + i * size,
                (source < from.width ? first : second) + source % from.width * size, size);
  }
  return result;
}

WorkItem::Value WorkItem::byComponent(const Expr &expr) {
  std::array<Value, 3> operands{};
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    operands[i] = value(expr.operands[i]);
    bool decides = (expr.op == Op::And || expr.op == Op::Or) && expr.type.width == 1 &&
                   (*operands[i] != std::byte{}) == (expr.op == Op::Or);
    if (decides)
      return operands[i];
  }
  const Type &type = expr.operands[0].type;
  unsigned size = sizeOf(expr.type.scalar);
  std::byte *result = temporary(size * expr.type.width);
  for (unsigned i = 0; i < expr.type.width; ++i) {
    auto of = [&](Value operand) { return operand ? componentOf(operand, type, i) : 0; };
    storeScalar(result + i * size, expr.type.scalar,
                compute(expr, wide, of(operands[0]), of(operands[1]), of(operands[2])));
  }
  return result;
}

WorkItem::Value WorkItem::assembled(const Expr &expr) {
  auto *result =
      static_cast<std::byte *>(std::memset(temporary(expr.type.size()), 0, expr.type.size()));
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    uint64_t size = expr.operands[i].type.size();
    std::memcpy(result + (expr.type.isRecord() ? expr.type.record->fields[i].offset : i * size),
                value(expr.operands[i]), size);
  }
  return result;
}

WorkItem::Value WorkItem::selected(const Expr &expr) {
  Value condition = value(expr.operands[0]);
  if (expr.operands[0].type.width == 1)
    return value(expr.operands[*condition != std::byte{} ? 1 : 2]);
  Value whenTrue = value(expr.operands[1]), whenFalse = value(expr.operands[2]);
  unsigned size = sizeOf(expr.type.scalar);
  std::byte *result = temporary(expr.type.size());
  for (unsigned i = 0; i < expr.type.width; ++i)
    std::memcpy(result + i * size, (condition[i] != std::byte{} ? whenTrue : whenFalse) + i * size,
                size);
  return result;
}

Bits WorkItem::scalarResult(const Expr &expr) {
  switch (expr.op) {
  case Op::Literal:
    return expr.type.scalar == Scalar::Float
               ? std::bit_cast<uint32_t>(static_cast<float>(expr.real))
           : expr.type.scalar == Scalar::Double ? std::bit_cast<Bits>(expr.real)
                                                : expr.integer;
  case Op::Extent: return slotOf(*expr.variable).extent[expr.axis()];
  case Op::Stride: return slotOf(*expr.variable).stride[expr.axis()];
  case Op::WorkItem: return query(std::get<WorkItemQuery>(expr.payload));
  case Op::TurnLimit: return UINT32_MAX;
  case Op::Word: return loadScalar(value(expr.operands[0]), Scalar::UInt);
  case Op::AnyLane: return std::memchr(value(expr.operands[0]), 1, laneCount) != nullptr;
  default: break;
  }
  Bits index = scalar(expr.operands[0]), extent = scalar(expr.operands[1]);
  if (expr.op == Op::InRange)
    return index < extent;
  bool isNegative = isSigned(expr.operands[0].type.scalar) && static_cast<int64_t>(index) < 0;
  return isNegative || extent == 0 ? 0 : std::min(index, extent - 1);
}

WorkItem::Value WorkItem::value(const Expr &expr) {
  switch (expr.op) {
  case Op::Variable:
  case Op::Access:
  case Op::Load: return read(placeOf(expr), expr.type);
  case Op::Field:
  case Op::Element:
  case Op::Swizzle: return part(expr);
  case Op::Splat:
  case Op::Shuffle:
  case Op::Permute: return rearranged(expr);
  case Op::Zero:
  case Op::Construct: return assembled(expr);
  case Op::Select: return selected(expr);
  case Op::LoadLanes: return loaded(expr);
  case Op::Call: return call(expr);
  case Op::Claim: elementOf(expr); return nullptr;
  case Op::Literal:
  case Op::Extent:
  case Op::Stride:
  case Op::WorkItem:
  case Op::TurnLimit:
  case Op::Word:
  case Op::AnyLane:
  case Op::Clamp:
  case Op::InRange: {
    Bits bits = scalarResult(expr);
    return static_cast<Value>(std::memcpy(temporary(sizeof bits), &bits, sizeof bits));
  }
  default: return byComponent(expr);
  }
}

} // namespace brcc::interpreter
