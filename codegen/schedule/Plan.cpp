#include "codegen/schedule/Plan.h"
#include "codegen/schedule/Sizes.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using namespace geometry;
using ir::Role;

class Planner {
public:
  Planner(const ir::Kernel &kernel, const Work &work, const Target &target, const Chooser &choose)
      : kernel(kernel), parameters(kernel.function->parameters), work(work), target(target),
        choose(choose) {}

  Plan run() {
    if (!kernel.isReduction()) {
      map();
      return std::move(plan);
    }
    input = kernel.function->numberOf(kernel.function->find(Role::Input));
    result = kernel.function->numberOf(kernel.function->find(Role::Reduce));
    Operand from{input, work.views[input]}, to{result, work.views[result]};
    if (work.scan != ScanKind::None) {
      scan(from, to);
      return std::move(plan);
    }
    std::vector<AxisFold> folds = axisFolds(from.view.extent, work.blocks);
    for (const AxisFold &each : folds)
      from = fold(from, each, std::bit_ceil(each.length), &each == &folds.back() ? &to : nullptr);
    return std::move(plan);
  }

private:
  /// Leaves room for rounding up to whole groups and tiles, and in a fold, to whole teams.
  bool needsWideIndices(const Schedule &schedule) const {
    constexpr Word narrowLimit = (Word{1} << 31) - (Word{1} << 16);
    Word largest = countOf(work.domain.shape) * (schedule.task == Task::Map ? 1 : 2);
    for (size_t i = 0; i < parameters.size(); ++i)
      largest = std::max(largest, endOf(work.views[i]) *
                                      (schedule.lanes > 1 ? parameters[i]->type.size() : 1));
    return largest >= narrowLimit;
  }

  Step stepFor(const Situation &situation) const {
    Step step{choose(situation)};
    step.schedule.wide |= needsWideIndices(step.schedule);
    step.operands.reserve(parameters.size() + 1);
    for (unsigned i = 0; i < parameters.size(); ++i)
      step.operands.push_back({i, work.views[i]});
    return step;
  }

  bool isStream(size_t number) const {
    return parameters[number]->isInput() || parameters[number]->isOutput();
  }

  void map() {
    Domain domain = work.domain;
    bool contiguous = domain.extent == domain.shape, atStart = true;
    Word widestOutput = 0;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (!isStream(i))
        continue;
      contiguous &= work.views[i].extent == domain.shape && isContiguous(work.views[i]);
      atStart &= work.views[i].offset == 0;
      if (parameters[i]->isOutput())
        widestOutput = std::max<Word>(widestOutput, parameters[i]->type.size());
    }
    bool flattens = contiguous && !kernel.usesPosition() && !kernel.hasGroups();
    if (flattens)
      domain.extent = domain.shape = rowOf(countOf(domain.shape));

    Step step = stepFor({Task::Map, contiguous && atStart, domain.extent});
    step.domain = domain;
    step.bypassesCache = countOf(domain.extent) * widestOutput >= sizes::uncachedBytes;
    for (size_t i = 0; flattens && i < parameters.size(); ++i)
      if (isStream(i))
        step.operands[i].view =
            subView(denseView(domain.shape), {work.views[i].offset}, domain.shape);
    setMapRange(step);
    plan.steps.push_back(std::move(step));
  }

  void setMapRange(Step &step) const {
    const Schedule &schedule = step.schedule;
    const Shape &extent = step.domain.extent;
    auto itemsOf = [&](Word columns, Word rows) {
      return Size3{divideUp(extent[0], columns), divideUp(extent[1], rows), extent[2] * extent[3]};
    };
    if (kernel.hasGroups()) {
      auto [x, y, z] = kernel.groupSize;
      step.range = {kernel.hasLinearGroups() ? Size3{countOf(extent), 1, 1} : itemsOf(1, 1),
                    {x, y, z}};
    } else if (schedule.chunked) {
      std::tie(step.chunkColumns, step.chunkRows) = sizes::chunkOf(target, schedule, extent);
      step.range = {itemsOf(step.chunkColumns, step.chunkRows), {1, 1, 1}};
    } else {
      step.range = sizes::freeRange(
          target, schedule, itemsOf(Word{schedule.columns} * schedule.vector, schedule.rows));
    }
  }

  Operand temporary(Word elements) {
    plan.temporaries.push_back(elements);
    return {static_cast<unsigned>(parameters.size() + plan.temporaries.size() - 1),
            denseView(rowOf(elements))};
  }

  /// Folds each piece of `piece` elements, in as many steps as that takes. Returns the results,
  /// which are in `last` if that is not null.
  Operand fold(Operand from, AxisFold axis, Word piece, const Operand *last) {
    do {
      Step step = stepFor({Task::Fold, startsDenseBuffer(from.view), {}, axis});
      step.fold = axis;
      step.piece = std::min(piece, sizes::pieceOf(target, step.schedule, axis));
      step.parts = axis.length = divideUp(axis.length, step.piece);
      piece /= step.piece;
      step.operands[input] = from;
      step.operands[result] = from =
          last && piece == 1 ? *last : temporary(axis.outer * axis.length * axis.inner);
      setFoldRange(step);
      plan.steps.push_back(std::move(step));
    } while (piece > 1);
    return from;
  }

  void setFoldRange(Step &step) const {
    const Schedule &schedule = step.schedule;
    Word pieces = step.fold.outer * step.parts;
    if (schedule.group > 0) {
      step.team = divideUp(step.piece, schedule.piece / schedule.group);
      step.range = {{pieces * step.team, 1, 1}, {schedule.group, 1, 1}};
      return;
    }
    Word columns = schedule.lanes > 1 ? schedule.lanes * schedule.columns : schedule.vector;
    Size3 items{pieces * divideUp(step.fold.inner, columns), 1, 1};
    step.range =
        schedule.lanes > 1 ? Range{items, {1, 1, 1}} : sizes::freeRange(target, schedule, items);
  }

  /// Totals each piece, scans the totals, then scans each piece from its carry. No group ever waits
  /// for another, which OpenCL does not promise to allow.
  void scan(const Operand &from, const Operand &to) {
    AxisFold row{1, countOf(from.view), 1};
    Step step = stepFor({Task::Scan, true, {}, row});
    const Schedule &schedule = step.schedule;
    step.fold = row;
    step.piece = schedule.group > 0 || schedule.lanes > 1 ? schedule.piece
                                                          : sizes::pieceOf(target, schedule, row);
    step.parts = divideUp(row.length, step.piece);
    step.exclusive = work.scan == ScanKind::Exclusive;
    step.bypassesCache = row.length * parameters[input]->type.size() >= sizes::uncachedBytes;

    Operand carries = temporary(step.parts);
    // The last result of a whole piece comes from the level above.
    if (row.length >= step.piece)
      scan(fold(from, row, step.piece, nullptr), carries);
    else if (step.exclusive)
      plan.firstValue = carries.buffer - parameters.size();
    step.operands[input] = from;
    step.operands[result] = to;
    step.operands.push_back(carries);
    size_t team = std::max(schedule.group, 1U);
    step.range = schedule.group > 0 || schedule.lanes > 1
                     ? Range{{step.parts * team, 1, 1}, {team, 1, 1}}
                     : sizes::freeRange(target, schedule, {step.parts, 1, 1});
    plan.steps.push_back(std::move(step));
  }

  const ir::Kernel &kernel;
  const std::vector<const ir::Variable *> &parameters;
  const Work &work;
  const Target &target;
  const Chooser &choose;
  unsigned input = 0, result = 0;
  Plan plan;
};

} // namespace

Plan planLaunch(const ir::Kernel &kernel, const Work &work, const Target &target,
                const Chooser &choose) {
  return Planner(kernel, work, target, choose).run();
}

Range shrunkTo(Range range, size_t limit) {
  Size3 &group = range.group;
  while (group[0] * group[1] * group[2] > std::max<size_t>(limit, 1))
    *std::ranges::max_element(group) /= 2;
  return range;
}

} // namespace brcc
