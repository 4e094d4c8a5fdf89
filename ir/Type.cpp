#include "ir/Type.h"
#include "support/Text.h"

#include <algorithm>
#include <bit>

namespace brcc::ir {
namespace {

struct ScalarFacts {
  const char *name;
  unsigned size;
  bool isSigned;
};

ScalarFacts factsOf(Scalar scalar) {
  switch (scalar) {
  case Scalar::Bool: return {"bool", 1, false};
  case Scalar::Char: return {"char", 1, true};
  case Scalar::UChar: return {"uchar", 1, false};
  case Scalar::Short: return {"short", 2, true};
  case Scalar::UShort: return {"ushort", 2, false};
  case Scalar::Int: return {"int", 4, true};
  case Scalar::UInt: return {"uint", 4, false};
  case Scalar::Long: return {"long", 8, true};
  case Scalar::ULong: return {"ulong", 8, false};
  case Scalar::Float: return {"float", 4, true};
  case Scalar::Double: return {"double", 8, true};
  case Scalar::Fixed: return {"fixed", 1, false};
  case Scalar::ShortFixed: return {"shortfixed", 2, false};
  case Scalar::Index: break;
  }
  return {"index", 8, true};
}

unsigned bitOf(Scalar scalar) { return 1U << static_cast<int>(scalar); }

void collectLeaves(const Type &type, Leaf place, std::vector<Leaf> &leaves) {
  if (type.isArray()) {
    place.repeats.push_back({type.extents[0], type.element().size()});
    collectLeaves(type.element(), std::move(place), leaves);
  } else if (type.isRecord()) {
    for (const Field &field : type.record->fields)
      collectLeaves(
          field.type,
          {cat(place.path, '_', field.name), {}, place.offset + field.offset, place.repeats},
          leaves);
  } else {
    for (unsigned i = 0; i < type.width; ++i)
      leaves.push_back({type.width > 1 ? cat(place.path, '_', "xyzw"[i]) : place.path, type.scalar,
                        place.offset + i * sizeOf(type.scalar), place.repeats});
  }
}

} // namespace

const char *nameOf(Scalar scalar) { return factsOf(scalar).name; }
unsigned sizeOf(Scalar scalar) { return factsOf(scalar).size; }
bool isSigned(Scalar scalar) { return factsOf(scalar).isSigned; }
bool isReal(Scalar scalar) { return scalar == Scalar::Float || scalar == Scalar::Double; }
bool isFixed(Scalar scalar) { return scalar == Scalar::Fixed || scalar == Scalar::ShortFixed; }

Scalar integerOfSize(unsigned bytes, bool isSigned) {
  switch (bytes) {
  case 1: return isSigned ? Scalar::Char : Scalar::UChar;
  case 2: return isSigned ? Scalar::Short : Scalar::UShort;
  case 4: return isSigned ? Scalar::Int : Scalar::UInt;
  default: return isSigned ? Scalar::Long : Scalar::ULong;
  }
}

int64_t lowestOf(Scalar integer) {
  return isSigned(integer) ? -static_cast<int64_t>(highestOf(integer)) - 1 : 0;
}

uint64_t highestOf(Scalar integer) {
  return integer == Scalar::Bool ? 1 : UINT64_MAX >> (64 - 8 * sizeOf(integer) + isSigned(integer));
}

Type Type::none() {
  Type type;
  type.kind = Kind::Void;
  return type;
}

Type Type::element() const {
  Type type = *this;
  type.extents.erase(type.extents.begin());
  return type;
}

Type Type::base() const {
  Type type = *this;
  type.extents.clear();
  return type;
}

uint64_t Type::count() const {
  uint64_t product = 1;
  for (uint32_t extent : extents)
    product *= extent;
  return product;
}

uint64_t Type::size() const { return count() * (record ? record->size : width * sizeOf(scalar)); }

unsigned Type::alignment() const { return record ? record->alignment : sizeOf(scalar); }

uint64_t Type::sizeOnDevice() const {
  return count() *
         (record ? roundUp(record->endOnDevice, alignmentOnDevice()) : alignmentOnDevice());
}

unsigned Type::alignmentOnDevice() const {
  return record ? record->alignmentOnDevice : sizeOf(scalar) * std::bit_ceil(width);
}

bool Type::contains(Scalar wanted) const {
  return record ? record->scalars & bitOf(wanted) : kind == Kind::Numeric && scalar == wanted;
}

bool Type::isNarrowStruct(bool packed) const {
  if (!record)
    return packed && width > 1 && sizeOf(scalar) < 4;
  return record->hasNarrowStructs || (record->alignment < 4 && record->size > record->alignment);
}

bool Type::isPadded() const { return record && record->payload != base().sizeOnDevice(); }

std::string Type::name() const {
  std::string text;
  switch (kind) {
  case Kind::Error: return "?";
  case Kind::Void: return "void";
  case Kind::Numeric: text = width > 1 ? cat(nameOf(scalar), width) : nameOf(scalar); break;
  case Kind::Record: text = record->name; break;
  }
  for (uint32_t extent : extents)
    text += cat('[', extent, ']');
  return text;
}

void Record::add(std::string fieldName, Type type) {
  uint64_t end = fields.empty() ? 0 : fields.back().offset + fields.back().type.size();
  uint64_t offset = roundUp(end, type.alignment());
  alignment = std::max(alignment, type.alignment());
  size = roundUp(offset + type.size(), alignment);
  endOnDevice = roundUp(endOnDevice, type.alignmentOnDevice()) + type.sizeOnDevice();
  alignmentOnDevice = std::max(alignmentOnDevice, type.alignmentOnDevice());
  depth = std::max(depth, type.record ? type.record->depth + 1 : 1);
  scalars |= type.record ? type.record->scalars : bitOf(type.scalar);
  hasVectors |= type.record ? type.record->hasVectors : type.width > 1;
  hasNarrowStructs |= type.isNarrowStruct(true);
  payload += type.record ? type.count() * type.record->payload : type.size();
  fields.push_back({std::move(fieldName), std::move(type), offset});
}

uint64_t Leaf::count() const {
  uint64_t product = 1;
  for (const Repeat &repeat : repeats)
    product *= repeat.count;
  return product;
}

uint64_t Leaf::offsetOf(uint64_t repetition) const {
  uint64_t result = offset;
  for (auto repeat = repeats.rbegin(); repeat != repeats.rend(); ++repeat) {
    result += repetition % repeat->count * repeat->stride;
    repetition /= repeat->count;
  }
  return result;
}

std::vector<Leaf> leavesOf(const Type &type) {
  std::vector<Leaf> leaves;
  collectLeaves(type, {}, leaves);
  return leaves;
}

std::vector<ScalarAt> scalarsOf(const Type &type) {
  std::vector<ScalarAt> scalars;
  for (const Leaf &leaf : leavesOf(type))
    for (uint64_t i = 0; i < leaf.count(); ++i)
      scalars.push_back({leaf.scalar, leaf.offsetOf(i)});
  std::ranges::sort(scalars, {}, &ScalarAt::offset);
  return scalars;
}

} // namespace brcc::ir
