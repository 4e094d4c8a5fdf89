#include "codegen/analysis/ValueTree.h"

#include <algorithm>
#include <cstring>

namespace brcc {
namespace {

using namespace ir;
using Number = ValueSet::Number;

uint64_t scalarCountOf(const Type &type) {
  uint64_t count = type.record ? 0 : type.width;
  for (size_t i = 0; type.record && i < type.record->fields.size(); ++i)
    count += scalarCountOf(type.record->fields[i].type);
  return count * type.count();
}

template <class T> Number loaded(const std::byte *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

Number numberAt(Scalar scalar, const std::byte *bytes) {
  if (isReal(scalar))
    return scalar == Scalar::Float ? loaded<float>(bytes) : loaded<double>(bytes);
  // A signed integer wraps back into its type.
  const unsigned size = sizeOf(scalar);
  return size == 1   ? loaded<uint8_t>(bytes)
         : size == 2 ? loaded<uint16_t>(bytes)
         : size == 4 ? loaded<uint32_t>(bytes)
                     : loaded<uint64_t>(bytes);
}

/// All scalars, also of a value of which nothing is known.
std::vector<ValueSet> spelledOut(const ValueTree &value, const Type &type) {
  std::vector<ValueSet> scalars = value.scalars;
  if (scalars.empty())
    for (const ScalarAt each : scalarsOf(type))
      scalars.push_back(ValueSet::any(each.scalar, value.unknownSources));
  return scalars;
}

/// For each part that the place may be, the numbers of its scalars in the whole.
std::vector<std::vector<size_t>> candidatesFor(const Expr &place, const ValueTree &index) {
  const Type &whole = place.operands[0].type;
  const size_t count = scalarCountOf(place.type);
  std::vector<std::vector<size_t>> candidates;
  const auto add = [&](size_t first) {
    std::vector<size_t> &numbers = candidates.emplace_back(count);
    for (size_t i = 0; i < count; ++i)
      numbers[i] = place.op == Op::Swizzle ? place.component(i) : first + i;
  };
  if (place.op == Op::Element) {
    const ValueSet numbers = index.scalar(0, Scalar::Index);
    const auto inside = [&](Number each) {
      return static_cast<size_t>(std::clamp<Number>(each, 0, whole.extents[0] - 1));
    };
    for (size_t i = inside(numbers.low()); i <= inside(numbers.high()); ++i)
      add(i * count);
    return candidates;
  }
  size_t first = 0;
  for (unsigned i = 0; place.op == Op::Field && i < place.fieldNumber(); ++i)
    first += scalarCountOf(whole.record->fields[i].type);
  add(first);
  return candidates;
}

uint64_t sourcesOfPlace(const Expr &place, const ValueTree &index) {
  return place.op == Op::Element ? index.scalar(0, Scalar::Index).sources : 0;
}

} // namespace

bool ValueTree::isTracked(const Type &type) {
  constexpr uint64_t mostScalars = 256;
  return scalarCountOf(type) <= mostScalars;
}

ValueTree ValueTree::ofLiteral(const Expr &literal) {
  const Scalar scalar = literal.type.scalar;
  if (literal.op == Op::Zero) {
    const size_t count = isTracked(literal.type) ? scalarCountOf(literal.type) : 0;
    return {std::vector(count, ValueSet{{{0, 0}}})};
  }
  const Number value = isReal(scalar) ? Number(literal.real) : Number(literal.integer);
  return {{ValueSet::of(scalar, {{value, value}})}};
}

ValueTree ValueTree::at(const Type &type, const void *bytes, uint64_t sources) {
  ValueTree value;
  if (!isTracked(type))
    return value;
  for (const auto [scalar, offset] : scalarsOf(type)) {
    const Number number = numberAt(scalar, static_cast<const std::byte *>(bytes) + offset);
    value.scalars.push_back(ValueSet::of(scalar, {{number, number}}, sources));
  }
  return value;
}

ValueTree ValueTree::constructed(const Expr &expr, std::span<const ValueTree> operands) {
  ValueTree whole;
  if (!isTracked(expr.type))
    return whole;
  for (size_t i = 0; i < operands.size(); ++i)
    for (ValueSet &each : spelledOut(operands[i], expr.operands[i].type))
      whole.scalars.push_back(std::move(each));
  const ValueSet rest = expr.op == Op::Splat ? whole.scalars[0] : ValueSet{{{0, 0}}};
  whole.scalars.resize(scalarCountOf(expr.type), rest);
  return whole;
}

ValueSet ValueTree::scalar(size_t number, Scalar type) const {
  return scalars.empty() ? ValueSet::any(type, unknownSources) : scalars[number];
}

ValueTree ValueTree::joined(const ValueTree &other) const {
  if (scalars.empty() || other.scalars.empty())
    return scalars.empty() ? *this : other;
  ValueTree both;
  for (size_t i = 0; i < scalars.size(); ++i)
    both.scalars.push_back(scalars[i].joined(other.scalars[i]));
  return both;
}

ValueTree ValueTree::part(const Expr &place, const ValueTree &index) const {
  if (scalars.empty())
    return *this;
  std::optional<ValueTree> any;
  for (const std::vector<size_t> &numbers : candidatesFor(place, index)) {
    ValueTree one;
    for (const size_t number : numbers)
      one.scalars.emplace_back(scalars[number]).sources |= sourcesOfPlace(place, index);
    any = any ? any->joined(one) : one;
  }
  return *any;
}

ValueTree ValueTree::withPart(const Expr &place, const ValueTree &index,
                              const ValueTree &value) const {
  const Type &type = place.operands[0].type;
  if (!isTracked(type))
    return *this;
  ValueTree whole{spelledOut(*this, type)};
  const std::vector<ValueSet> given = spelledOut(value, place.type);
  const auto candidates = candidatesFor(place, index);
  for (const std::vector<size_t> &numbers : candidates)
    for (size_t i = 0; i < numbers.size(); ++i) {
      ValueSet &own = whole.scalars[numbers[i]];
      own = candidates.size() == 1 ? given[i] : own.joined(given[i]);
    }
  // Another index would have changed other scalars.
  for (ValueSet &each : whole.scalars)
    each.sources |= sourcesOfPlace(place, index);
  return whole;
}

} // namespace brcc
