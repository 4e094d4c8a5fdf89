#include "codegen/lower/DirectLoads.h"
#include "codegen/analysis/Affine.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::lowering {

using namespace ir;

std::optional<DirectLoads::Slopes> DirectLoads::slopesOf(const Expr &index) const {
  if (index.op != Op::Clamp || (!mentions(index, along) && !mentions(index, across)))
    return {};
  AffineForms forms([&](const Variable &each) { return &each != along && &each != across; });
  forms.addSymbol(*along);
  forms.addSymbol(*across);
  std::optional<Affine> form = forms.of(index.operands[0]);
  if (!form)
    return {};
  Slopes slopes{zero(Scalar::Int), zero(Scalar::Int)};
  for (const Affine::Term &term : form->terms) {
    if (term.symbol == along)
      slopes.along = term.factor;
    if (term.symbol == across)
      slopes.across = term.factor;
  }
  return slopes;
}

bool DirectLoads::isAdjacent(const Expr &access) const {
  std::optional<Slopes> last =
      access.op == Op::Access ? slopesOf(access.operands.back()) : std::nullopt;
  return last && isLiteral(last->along, 1) &&
         std::none_of(access.operands.begin(), access.operands.end() - 1,
                      [&](const Expr &index) { return mentions(index, along); });
}

// An affine index lies between its values at the corners, which longs hold without wrapping.
Number DirectLoads::staysInside(const Expr &clamp, const std::vector<Number> &symbols,
                                const Number &values, const Number &lines) const {
  auto wide = [&](const Expr &formula) {
    return Number(tile.valueOf(formula, symbols)).as(Scalar::Long);
  };
  const std::optional<Slopes> slopes = slopesOf(clamp);
  if (!slopes)
    return truth(true);
  Entry &entry = tile.entry;
  Number first = entry.let("first", wide(convert(clamp.operands[0], Scalar::Int)));
  Number end = entry.let("end", least(wide(clamp.operands[1]), INT32_MAX).as(Scalar::ULong));
  Number right = entry.let("right", wide(slopes->along) * values.as(Scalar::Long));
  Number down = entry.let("down", wide(slopes->across) * lines.as(Scalar::Long));
  Number inside = truth(true);
  for (const Number &corner : {first, first + right, first + down, first + right + down})
    inside = inside && corner.as(Scalar::ULong) < end;
  return inside;
}

Number DirectLoads::canLoad(const SweepOperand &operand, const std::vector<Number> &symbols,
                            const Number &values, const Number &lines) const {
  if (!sameTree(operand.value, operand.access) || !isAdjacent(operand.access))
    return truth(false);
  Number inside = truth(true);
  forEachNode(operand.access, [&](const Expr &part) {
    inside = inside && staysInside(part, symbols, values, lines);
  });
  return inside;
}

Expr DirectLoads::withoutClamps(Expr formula) const {
  const bool isAffine = slopesOf(formula).has_value();
  for (Expr &each : formula.operands)
    each = withoutClamps(std::move(each));
  return isAffine ? convert(std::move(formula.operands[0]), Scalar::Index) : formula;
}

Number DirectLoads::offsetOf(const Expr &access, const std::vector<Number> &symbols) const {
  Entry &entry = tile.entry;
  const unsigned gather = entry.kernel.function->numberOf(access.variable),
                 rank = access.variable->rank;
  Number offset = entry.offsetOf(gather);
  for (unsigned i = 0; i < rank; ++i)
    offset = offset + Number(tile.valueOf(withoutClamps(access.operands[i]), symbols)) *
                          entry.strideOf(gather, rank - 1 - i);
  return offset;
}

} // namespace brcc::lowering
