// Folds of blocks and of views: random schedules in the interpreter, and the ones that are chosen.
#include "codegen/passes/NarrowExtremes.h"
#include "compiled.h"
#include "tests/schedules/RandomSchedule.h"
#include "tests/schedules/Run.h"

#include <bit>
#include <cstring>

using namespace brcc;
using namespace brcc::geometry;
using namespace brcc::testing;

namespace {

using Numbers = std::vector<uint32_t>;

/// Neither associative nor commutative, so that any other tree gives another result.
constexpr const char *mixing =
    "reduce void mix(uint x<>, reduce uint r<>) { r = (r * 31 + x * 17) ^ r >> 3; }";

uint32_t folded(std::span<const uint32_t> run) {
  if (run.size() == 1)
    return run[0];
  size_t half = std::bit_floor(run.size() - 1);
  uint32_t left = folded(run.first(half));
  return (left * 31 + folded(run.subspan(half)) * 17) ^ left >> 3;
}

/// Folds each block along x, then along y, and so on. An axis that is folded whole joins the next.
Numbers foldedBlocks(Numbers values, const Shape &shape, const Shape &results) {
  Word inner = 1, length = 1;
  for (unsigned axis = 0; axis < 4; ++axis) {
    length *= shape[axis] / results[axis];
    if (results[axis] == 1 && axis < 3)
      continue;
    Numbers totals(values.size() / length), run(length);
    for (Word total = 0; total < totals.size(); ++total) {
      for (Word i = 0; i < length; ++i)
        run[i] = values[(total / inner * length + i) * inner + total % inner];
      totals[total] = folded(run);
    }
    values = totals;
    inner *= results[axis];
    length = 1;
  }
  return values;
}

Work workOf(const View &input, const Shape &results) {
  return {{input.extent, {}, input.extent}, {input, denseView(results)}, results};
}

/// A few thousand elements at most, often in whole vectors and within a larger stream.
Work randomWork(fuzz::Dice &dice) {
  Shape shape = oneElement, results = oneElement, whole = oneElement, start{};
  bool isView = dice.percent(50);
  Word grain = dice.pick({1, 1, 4});
  for (unsigned axis = 0; axis < 4; ++axis) {
    Word room = 3000 / countOf(shape);
    Word side = axis == 0 ? dice.between(1, dice.pick({5, 18, 70})) : dice.pick({1, 2, 2, 3, 5, 9});
    side = side <= room ? side : 1;
    results[axis] = axis == 0 ? dice.pick({1, 2, 3, 8, 16, 21, 32, 40}) : dice.between(1, 4);
    results[axis] = std::min(results[axis], room / side);
    shape[axis] = results[axis] * side;
    Word step = axis == 0 ? grain : 1;
    start[axis] = isView ? step * dice.below(2) : 0;
    whole[axis] = start[axis] + shape[axis] + (isView ? step * dice.below(2) : 0);
  }
  return workOf(subView(denseView(whole), start, shape), results);
}

Plan chosenPlan(const char *source, const Work &work, bool onCpu) {
  Compiled compiled(source);
  const ir::Kernel &kernel = compiled.analysis.module.kernels[0];
  Prospects prospects(kernel);
  Target target{.isCpu = onCpu, .prefersLanes = onCpu};
  return planLaunch(kernel, work, target, [&](const Situation &situation) {
    std::vector<Schedule> all =
        fastSchedules(kernel, prospects, situation, target, false).schedules;
    for (const Schedule &each : all)
      CHECK(isLegal(kernel, prospects, situation, each));
    return all[0];
  });
}

} // namespace

TEST_CASE("every schedule folds the blocks of any view one axis after another") {
  Compiled compiled(mixing);
  const ir::Kernel &kernel = compiled.analysis.module.kernels[0];
  Prospects prospects(kernel);
  for (int seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    fuzz::Dice dice(seed);
    Work work = randomWork(dice);
    const View &view = work.views[0];
    Numbers stored(endOf(view)), values;
    for (uint32_t &number : stored)
      number = dice.bits();
    for (Word i = 0; i < countOf(view); ++i)
      values.push_back(stored[elementAt(view, positionOf(i, view.extent))]);
    Launch launch{work,
                  {0, 1},
                  {Buffer(4 * stored.size(), true), Buffer(4 * countOf(work.blocks))},
                  Buffer()};
    std::memcpy(launch.buffers[0].bytes.data(), stored.data(), 4 * stored.size());

    Target target = randomTarget(dice);
    Plan plan = randomPlan(dice, kernel, prospects, work, target);
    INFO(print(plan.steps[0].schedule));
    Numbers results(countOf(work.blocks));
    std::memcpy(results.data(),
                run(kernel, launch, plan, target, interpret).buffers[1].bytes.data(),
                4 * results.size());
    CHECK(results == foldedBlocks(values, view.extent, work.blocks));
  }
}

TEST_CASE("a small block takes one step, along any axes and in a view too") {
  const View cube = denseView({240, 240, 240, 1});
  for (bool onCpu : {false, true})
    for (const View &view : {cube, subView(cube, {1, 2, 3}, {120, 120, 120, 1})})
      for (auto [x, y, z] : {std::array<Word, 3>{2, 1, 1}, {3, 3, 1}, {2, 2, 2}, {1, 3, 2}}) {
        Shape results{view.extent[0] / x, view.extent[1] / y, view.extent[2] / z, 1};
        Plan plan = chosenPlan(mixing, workOf(view, results), onCpu);
        REQUIRE(plan.steps.size() == 1);
        CHECK(plan.steps[0].schedule.task == Task::FoldBlocks);
      }
}

TEST_CASE("rows of any middling length share a form, which takes many rows at once") {
  auto scheduleOf = [](Word length, bool onCpu) {
    return chosenPlan(mixing, workOf(denseView({length, 5000, 1, 1}), {1, 5000, 1, 1}), onCpu)
        .steps[0]
        .schedule;
  };
  CHECK(scheduleOf(17, true).rows == ir::laneCount);
  CHECK(scheduleOf(17, false).group > 0);
  for (bool onCpu : {false, true})
    CHECK(scheduleOf(17, onCpu) == scheduleOf(99, onCpu));
}

TEST_CASE("a GPU's groups share narrow columns") {
  Plan plan = chosenPlan("reduce void most(double x<>, reduce double r<>) { r = max(r, x); }",
                         workOf(denseView({3, 1 << 20, 1, 1}), {3, 1, 1, 1}), false);
  CHECK(plan.steps[0].schedule.group > 0);
  CHECK(plan.temporaries[0] < (1 << 20) / 100);
}

TEST_CASE("a GPU scans a long stream in one pass, and a CPU does not") {
  Work work = workOf(denseView(rowOf(1 << 24)), rowOf(1 << 24));
  work.scan = ScanKind::Inclusive;
  Plan plan = chosenPlan(mixing, work, false);
  REQUIRE(plan.steps.size() == 2);
  CHECK(plan.steps[0].clearsBoard);
  CHECK(plan.steps[1].schedule.polls > 0);
  CHECK(chosenPlan(mixing, work, true).steps.back().schedule.polls == 0);
}

TEST_CASE("the larger of two bytes stays a byte, unless it is used as more") {
  auto narrows = [](const std::string &body) {
    Compiled compiled("kernel void k(uchar x<>, char y<>, out uchar r<>) {" + body + "}");
    ir::Function function = *compiled.analysis.module.kernels[0].function;
    return narrowExtremes(function);
  };
  CHECK(narrows("r = max(r, x);"));
  CHECK_FALSE(narrows("r = max(x, y);"));
  CHECK_FALSE(narrows("r = min(r, x + 1);"));
  CHECK_FALSE(narrows("r = max(r, x) * 3 / 2;"));
}
