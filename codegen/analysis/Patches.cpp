#include "codegen/analysis/Patches.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cmath>

namespace brcc {
namespace {

using namespace ir;

/// Far enough below the range of an int that a position plus an offset stays within it.
constexpr int64_t farthestOffset = 1 << 20, widestSpan = 1 << 14;
/// Fewer values than this are as quickly read from the gather.
constexpr double smallestTable = 6;
constexpr size_t mostPatches = 64;

struct Located {
  Patch patch;
  std::array<Sum, 3> offsets;
};

/// The outermost sum in which the variable is a term.
std::optional<Sum> sumWith(const Expr &formula, const Variable *variable) {
  if (isScalarWord(formula.type))
    if (Sum sum(formula); sum.factorOf(variable) != 0)
      return sum;
  for (const Expr &operand : formula.operands)
    if (mentions(operand, variable))
      return sumWith(operand, variable);
  return {};
}

int32_t nearestQuotient(int32_t dividend, int32_t divisor) {
  double quotient = std::floor(static_cast<double>(dividend) / divisor + 0.5);
  return static_cast<int32_t>(std::min<double>(quotient, INT32_MAX));
}

// Any offset is right, since the indices are shifted back by it. A good one leaves them alike.
Located aroundPosition(const GatherRead &read, const Formulas &formulas) {
  Located found{{read.gather, read.indexFormulas}};
  std::vector<Expr> &indices = found.patch.indices;
  for (unsigned axis = 3; axis-- > 0;) {
    const Variable *coordinate = formulas.position[axis];
    auto first = std::ranges::find_if(
        indices, [&](const Expr &index) { return mentions(index, coordinate); });
    std::optional<Sum> sum = first == indices.end() ? std::nullopt : sumWith(*first, coordinate);
    if (!sum)
      continue;
    found.patch.follows[axis] = true;
    int32_t factor = sum->factorOf(coordinate);
    Sum &offset = found.offsets[axis] = Sum(nearestQuotient(sum->constant, factor));
    for (const Sum::Term &term : sum->terms)
      if (term.part.op == Op::Variable && formulas.turns.contains(term.part.variable))
        offset.add(Sum(term.part), nearestQuotient(term.factor, factor));
    Expr shifted = binary(Op::Subtract, ir::read(*coordinate), offset.toInt());
    for (Expr &index : indices) {
      forEachNode(index, [&](Expr &expr) {
        if (expr.variable == coordinate)
          expr = shifted;
      });
      index = normalised(std::move(index));
    }
  }
  return found;
}

// The position's variables stand for the table's own coordinates.
std::optional<Located> inTable(const GatherRead &read, const Formulas &formulas) {
  Located found{{read.gather, read.indexFormulas}};
  size_t rank = read.indexFormulas.size();
  for (unsigned axis = 0; axis < std::min<size_t>(rank, 3); ++axis) {
    Expr &index = found.patch.indices[rank - 1 - axis];
    if (index.op == Op::Clamp && index.operands[0].op == Op::Literal &&
        index.operands[0].type == Scalar::Index &&
        std::abs(index.operands[0].integer) <= farthestOffset)
      index.operands[0] = convert(index.operands[0], Scalar::Int);
    if (index.op != Op::Clamp || !isScalarWord(index.operands[0].type))
      return {};
    Sum sum(index.operands[0]);
    if (!formulas.rangeOf(sum))
      continue;
    found.offsets[axis] = sum;
    index.operands[0] = convert(ir::read(*formulas.position[axis]), index.operands[0].type.scalar);
  }
  return found;
}

std::optional<Located> locate(const GatherRead &read, const Formulas &formulas) {
  bool moves = std::ranges::any_of(
      read.indexFormulas, [&](const Expr &index) { return formulas.followsPosition(index); });
  std::optional<Located> found = moves ? aroundPosition(read, formulas) : inTable(read, formulas);
  if (!found)
    return {};
  bool hasCounters = false;
  for (const Expr &index : found->patch.indices)
    forEachNode(index,
                [&](const Expr &expr) { hasCounters |= formulas.turns.contains(expr.variable); });
  for (unsigned axis = 0; axis < 3; ++axis) {
    auto range = formulas.rangeOf(found->offsets[axis]);
    if (hasCounters || !range || range->first < -farthestOffset || range->second > farthestOffset)
      return {};
    std::tie(found->patch.low[axis], found->patch.high[axis]) = *range;
  }
  return found;
}

/// Widens the patch to hold the other, if they are alike and near.
bool absorb(Patch &patch, const Patch &other) {
  if (patch.gather != other.gather || patch.follows != other.follows ||
      !std::ranges::equal(patch.indices, other.indices, sameTree))
    return false;
  std::array<int64_t, 3> low{}, high{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    low[axis] = std::min(patch.low[axis], other.low[axis]);
    high[axis] = std::max(patch.high[axis], other.high[axis]);
    if (high[axis] - low[axis] > widestSpan)
      return false;
  }
  patch.low = low;
  patch.high = high;
  return true;
}

bool isWorthKeeping(const Patch &patch) {
  double volume = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (patch.spanAlong(axis) > widestSpan)
      return false;
    volume *= static_cast<double>(patch.spanAlong(axis) + 1);
  }
  return patch.isTable() ? volume >= smallestTable && volume <= 2 * patch.reads : volume > 1;
}

} // namespace

PatchLayout::PatchLayout(const Patch &patch, const geometry::Size3 &tile, unsigned columns,
                         unsigned lanes)
    : parts(lanes == 1 && patch.follows[0] ? columns : 1) {
  for (unsigned axis = 0; axis < 3; ++axis)
    extent[axis] = (patch.follows[axis] ? tile[axis] : 1) + patch.spanAlong(axis);
  rowStride = lanes > 1 && patch.follows[0] ? roundUp(extent[0], lanes)
                                            : geometry::divideUp(extent[0], parts);
  planeStride = rowStride * extent[1];
  partStride = planeStride * extent[2];
  // Adjacent columns are stored at the same time, so the parts start in different banks.
  constexpr uint64_t banks = 32;
  if (parts > 1)
    partStride = roundUp(partStride, banks) + banks / parts;
}

Patches findPatches(const std::vector<GatherRead> &reads, const Formulas &formulas) {
  std::vector<Patch> patches;
  std::vector<std::pair<const Variable *, Sample>> samples;
  for (const GatherRead &read : reads) {
    std::optional<Located> found = locate(read, formulas);
    if (!found)
      continue;
    unsigned number = 0;
    while (number < patches.size() && !absorb(patches[number], found->patch))
      ++number;
    if (number == mostPatches)
      continue;
    if (number == patches.size())
      patches.push_back(std::move(found->patch));
    patches[number].reads += read.repeats;
    samples.emplace_back(read.value, Sample{number, std::move(found->offsets)});
  }
  Patches kept;
  for (unsigned number = 0; number < patches.size(); ++number) {
    if (!isWorthKeeping(patches[number]))
      continue;
    for (const auto &[value, sample] : samples)
      if (sample.patch == number)
        kept.samples.emplace(value, Sample{static_cast<unsigned>(kept.all.size()), sample.offsets});
    kept.all.push_back(std::move(patches[number]));
  }
  return kept;
}

} // namespace brcc
