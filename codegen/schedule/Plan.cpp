#include "codegen/schedule/Plan.h"
#include "codegen/schedule/FoldSizes.h"
#include "codegen/schedule/Sizes.h"
#include "ir/Fusion.h"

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
      kernel.fusion ? stages() : map();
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
    while (!folds.empty()) {
      Step step = foldStep(from, folds, std::nullopt);
      from = add(std::move(step), folds.empty() ? &to : nullptr);
    }
    return std::move(plan);
  }

private:
  /// Leaves room for rounding up to whole groups and tiles, and in a fold, to whole pieces.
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

    Step step = stepFor({Task::Map, contiguous && atStart, domain.extent, {}, &work});
    step.domain = domain;
    step.bypassesCache = countOf(domain.extent) * widestOutput >= sizes::uncachedBytes;
    for (size_t i = 0; flattens && i < parameters.size(); ++i)
      if (isStream(i))
        step.operands[i].view =
            subView(denseView(domain.shape), {work.views[i].offset}, domain.shape);
    setMapRange(step);
    plan.steps.push_back(std::move(step));
  }

  /// The streams of a fused kernel's stages are dense.
  void stages() {
    Step step = stepFor({Task::Map, true, work.domain.extent, {}, &work});
    step.domain = work.domain;
    Word count = countOf(work.domain.extent);
    step.bypassesCache = count * kernel.fusion->footprint.widestBytes >= sizes::uncachedBytes;
    if (kernel.fusion->kind == ir::Fusion::Kind::Rows) {
      step.fold = {countOf(work.blocks), count / countOf(work.blocks), 1};
      step.piece = kernel.fusion->footprint.piece;
      step.parts = divideUp(step.fold.length, step.piece);
    }
    setMapRange(step);
    plan.steps.push_back(std::move(step));
  }

  void setInput(Step &step, const Operand &from) const {
    step.operands[input] = from;
    step.domain = work.domain;
    step.schedule.computesInput = kernel.fusion && from.buffer == input;
  }

  void setMapRange(Step &step) const {
    const Schedule &schedule = step.schedule;
    if (withSharing(schedule.sharing, [&](const auto &way) { setRange(step, way, target); }))
      return;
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

  /// Starts on the first of the folds, and leaves in the list what remains to be done.
  Step foldStep(const Operand &from, std::vector<AxisFold> &folds,
                std::optional<Word> longestPiece) const {
    Situation situation{.task = Task::Fold,
                        .dense = startsDenseBuffer(from.view),
                        .fold = folds[0],
                        .later = {folds.begin() + 1, folds.end()},
                        .spacing = spacingOf(from.view),
                        .isPartial = longestPiece.has_value()};
    Step step = stepFor(situation);
    setInput(step, from);
    situation = inTuples(std::move(situation), step.schedule.tuple);
    folds = situation.later;
    if (step.schedule.task == Task::FoldBlocks) {
      BlockFolds blocks = blockFoldsOf(situation, step.schedule).value();
      step.fold = blocks.last;
      step.across = blocks.across;
      step.piece = step.schedule.piece;
      folds = std::move(blocks.later);
    } else {
      step.fold = situation.fold;
      step.piece = std::min(longestPiece.value_or(std::bit_ceil(step.fold.length)),
                            sizes::pieceOf(target, step.schedule, step.fold));
    }
    step.parts = divideUp(step.fold.length, step.piece);
    if (step.parts > 1)
      folds.insert(folds.begin(), {step.fold.outer, step.parts, step.fold.inner});
    for (AxisFold &fold : folds)
      fold.inner *= step.schedule.tuple;
    return step;
  }

  /// Adds a step of a fold. Returns its results, which are in `last` if that is not null.
  Operand add(Step step, const Operand *last) {
    Word tuple = step.schedule.tuple, results = sizes::resultsOf(step) * tuple,
         size = parameters[input]->type.size();
    Operand to = step.operands[result] = last ? *last : temporary(results);
    step.bypassesCache = results * size >= sizes::uncachedBytes;
    sizes::setFoldRange(step, target, size * tuple);
    plan.steps.push_back(std::move(step));
    return to;
  }

  /// Folds each piece of a row, in as many steps as that takes.
  Operand totalsOf(Operand from, Word piece) {
    while (piece > 1) {
      std::vector<AxisFold> folds{{1, countOf(from.view), 1}};
      Step step = foldStep(from, folds, piece);
      piece /= step.piece;
      from = add(std::move(step), nullptr);
    }
    return from;
  }

  /// Totals each piece, scans the totals, then scans each piece from its carry. In one pass, the
  /// groups find their carries themselves, as codegen/lower/ScanBoard.h describes.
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

    bool hasOnePass = schedule.polls > 0;
    Operand carries = temporary(hasOnePass ? 1 : step.parts);
    // The last result of a whole piece comes from the level above.
    if (row.length >= step.piece && !hasOnePass)
      scan(totalsOf(from, step.piece), carries);
    else if (step.exclusive)
      plan.firstValue = carries.buffer - parameters.size();
    setInput(step, from);
    step.operands[result] = to;
    step.operands.push_back(carries);
    if (hasOnePass)
      addBoard(step);
    size_t team = std::max(schedule.group, 1U);
    step.range = schedule.group > 0 || schedule.lanes > 1
                     ? Range{{step.parts * team, 1, 1}, {team, 1, 1}}
                     : sizes::freeRange(target, schedule, {step.parts, 1, 1});
    plan.steps.push_back(std::move(step));
  }

  void addBoard(Step &step) {
    const ir::Type &type = parameters[input]->type;
    Word places = step.parts * sizes::boardPlaces;
    step.operands.push_back(
        temporary(divideUp(places * sizes::boardWordsOf(type) * sizeof(uint32_t), type.size())));
    Step &clearing = plan.steps.emplace_back(step);
    clearing.clearsBoard = true;
    clearing.range = {{places, 1, 1}, {step.schedule.group, 1, 1}};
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
