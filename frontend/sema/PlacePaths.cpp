#include "frontend/sema/PlacePaths.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {
namespace {

using ir::Expr;
using ir::Op;

/// From the root outwards.
std::vector<const Expr *> stepsOf(const Expr &place) {
  std::vector<const Expr *> steps;
  for (const Expr *part = &place; ir::isPartOfOperand(*part); part = part->operands.data())
    steps.insert(steps.begin(), part);
  return steps;
}

std::vector<unsigned> componentsOf(const Expr &swizzle) {
  std::vector<unsigned> components(swizzle.type.width);
  for (unsigned i = 0; i < components.size(); ++i)
    components[i] = swizzle.component(i);
  return components;
}

bool pathsMayMeet(const Expr &a, const Expr &b) {
  std::vector<const Expr *> left = stepsOf(a), right = stepsOf(b);
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    const Expr &one = *left[i], &other = *right[i];
    bool parts = one.op == Op::Field ? one.fieldNumber() != other.fieldNumber()
                 : one.op == Op::Element
                     ? one.operands[1].op == Op::Literal && other.operands[1].op == Op::Literal &&
                           one.operands[1].integer != other.operands[1].integer
                     : one.type.width == 1 && other.type.width == 1 &&
                           one.component(0) != other.component(0);
    if (parts)
      return false;
  }
  return true;
}

} // namespace

std::string pathOf(const Expr &place) {
  std::string path;
  for (const Expr *step : stepsOf(place)) {
    path += step->op == Op::Field     ? cat('.', step->fieldNumber())
            : step->op == Op::Element ? "[]"
                                      : ".";
    if (step->op == Op::Swizzle)
      for (unsigned component : componentsOf(*step))
        path += "xyzw"[component];
  }
  return path;
}

std::vector<Expr> indicesOf(const Expr &place) {
  std::vector<Expr> indices;
  for (const Expr *step : stepsOf(place))
    if (step->op == Op::Element)
      indices.push_back(ir::convert(step->operands[1], ir::Scalar::Int));
  return indices;
}

Expr followed(const Expr &place, Expr root, std::span<const Expr> indices) {
  size_t next = 0;
  for (const Expr *step : stepsOf(place)) {
    if (step->op == Op::Field) {
      root = ir::field(std::move(root), step->fieldNumber());
    } else if (step->op == Op::Swizzle) {
      root = ir::swizzle(std::move(root), componentsOf(*step));
    } else {
      Expr index = ir::clamp(indices[next++], ir::integer(ir::Scalar::Index, root.type.extents[0]));
      index.range = place.range;
      root = ir::element(std::move(root), std::move(index));
    }
  }
  return root;
}

bool isChoice(const Expr &place) { return ir::rootOf(place).op == Op::Select; }

bool holdsArray(const ir::Type &type) {
  return type.isArray() ||
         (type.record && std::ranges::any_of(type.record->fields, holdsArray, &ir::Field::type));
}

const Expr &conditionOf(const Expr &choice) { return ir::rootOf(choice).operands[0]; }

Expr armOf(const Expr &choice, bool condition) {
  Expr arm = followed(choice, ir::rootOf(choice).operands[condition ? 1 : 2], {});
  arm.range = choice.range;
  return arm;
}

std::vector<Expr> alternativesOf(const Expr &place) {
  if (!isChoice(place))
    return {place};
  std::vector<Expr> all = alternativesOf(armOf(place, true));
  std::ranges::move(alternativesOf(armOf(place, false)), std::back_inserter(all));
  return all;
}

bool mayOverlap(const Expr &a, const Expr &b) {
  std::vector<Expr> others = alternativesOf(b);
  for (const Expr &one : alternativesOf(a))
    for (const Expr &other : others)
      if (ir::rootOf(one).variable && ir::rootOf(one).variable == ir::rootOf(other).variable &&
          pathsMayMeet(one, other))
        return true;
  return false;
}

} // namespace brcc
