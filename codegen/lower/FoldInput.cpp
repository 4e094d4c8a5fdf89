#include "codegen/lower/FoldInput.h"
#include "support/Text.h"

namespace brcc::lowering {
namespace {

using ir::laneCount;

/// A level that the input lacks has a run that holds it all.
Spacing::Gap gapOf(const Step &step, unsigned input, unsigned level) {
  const geometry::View &view = step.operands[input].view;
  Spacing spacing = spacingOf(view);
  return level < spacing.gaps.size() ? spacing.gaps[level]
                                     : Spacing::Gap{geometry::countOf(view), 0};
}

} // namespace

Value FoldInput::lanes(const Number &first, const std::optional<Number> &ahead) {
  Number number = entry.let("number", first), offset = offsetOf(number);
  if (ahead)
    op.prefetch(offset, laneCount, *ahead);
  Value loaded = op.lanesAt(offset);
  if (entry.schedule.dense || entry.schedule.gaps == 0)
    return loaded;
  Divisor row = runOf(0);
  Number beforeGap = entry.let("before_gap", (row.quotientOf(number) + 1) * row.value() - number);
  entry.when(beforeGap < laneCount, [&] {
    Value after = op.lanesAt(offsetOf(number + (laneCount - 1)) - (laneCount - 1));
    op.set(loaded, op.blended([](unsigned lane) { return lane; }, beforeGap, loaded, after));
  });
  return loaded;
}

void FoldInput::prefetch(const Number &first, unsigned count, const Number &ahead) {
  if (entry.schedule.lookAhead > 0)
    op.prefetch(offsetOf(first), count, ahead);
}

Number FoldInput::offsetOf(const Number &number) {
  if (entry.schedule.dense)
    return number;
  if (!entry.schedule.gaps)
    return offsetInAnyView(number);
  Number offset = entry.offsetOf(op.input) + number;
  for (unsigned level = 0; level < *entry.schedule.gaps; ++level)
    offset = offset +
             runOf(level).quotientOf(number) *
                 entry.argument(cat("skip_", level), [level, input = op.input](const Step &step) {
                   return gapOf(step, input, level).skip;
                 });
  return entry.let("offset", offset);
}

Number FoldInput::offsetInAnyView(const Number &number) {
  unsigned input = op.input;
  Number offset = entry.variable("offset", number);
  Number hasGaps = entry.flag("has_gaps", [=](const Step &step) {
    return !geometry::isContiguous(step.operands[input].view);
  });
  entry.when(hasGaps, [&] {
    Number rest = offset, sum = 0;
    for (unsigned axis = 0; axis < 3; ++axis) {
      Number extent = entry.extentOf(input, axis), above = entry.let("above", rest / extent);
      sum = sum + (rest - above * extent) * entry.strideOf(input, axis);
      rest = above;
    }
    entry.set(offset, sum + rest * entry.strideOf(input, 3));
  });
  return entry.offsetOf(input) + offset;
}

Divisor FoldInput::runOf(unsigned level) {
  return {entry, cat("run_", level),
          [level, input = op.input](const Step &step) { return gapOf(step, input, level).run; }};
}

} // namespace brcc::lowering
