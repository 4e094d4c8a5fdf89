// Random schedules in the interpreter, against plain C++.
#include "codegen/lower/Lower.h"
#include "compiled.h"
#include "ir/Walk.h"
#include "tests/schedules/RandomSchedule.h"
#include "tests/schedules/Run.h"

#include <algorithm>
#include <bit>
#include <cstring>

using namespace brcc;
using namespace brcc::geometry;
using namespace brcc::testing;

namespace {

using Numbers = std::vector<uint32_t>;

/// Neither associative nor commutative, so that any other tree gives another result.
uint32_t mix(uint32_t left, uint32_t right) { return (left * 31 + right * 17) ^ left >> 3; }
constexpr const char *mixing =
    "reduce void mix(uint x<>, reduce uint r<>) { r = (r * 31 + x * 17) ^ r >> 3; }";

uint32_t folded(std::span<const uint32_t> run) {
  size_t half = std::bit_floor(run.size() - 1);
  return run.size() == 1 ? run[0] : mix(folded(run.first(half)), folded(run.subspan(half)));
}

uint32_t scanned(std::span<const uint32_t> run, std::optional<uint32_t> first) {
  size_t last = run.size() & -run.size();
  if (run.empty())
    return *first;
  if (last == run.size() && !first)
    return folded(run);
  return mix(scanned(run.first(run.size() - last), first), folded(run.last(last)));
}

Buffer bufferOf(const Numbers &numbers) {
  Buffer buffer(4 * numbers.size(), true);
  std::memcpy(buffer.bytes.data(), numbers.data(), buffer.bytes.size());
  return buffer;
}

Numbers randomNumbers(fuzz::Dice &dice, Word count) {
  Numbers numbers(count);
  for (uint32_t &number : numbers)
    number = dice.bits();
  return numbers;
}

/// The last buffer after a launch under a random schedule.
Numbers resultOf(fuzz::Dice &dice, const ir::Kernel &kernel, const Launch &launch) {
  Target target = randomTarget(dice);
  Plan plan = randomPlan(dice, kernel, Prospects(kernel), launch.work, target);
  INFO(print(plan.steps.back().schedule));
  Buffer result = run(kernel, launch, plan, target, interpret).buffers[launch.bufferOf[1]];
  Numbers numbers(result.bytes.size() / 4);
  std::memcpy(numbers.data(), result.bytes.data(), result.bytes.size());
  return numbers;
}

Launch launchOf(const Numbers &input, const Shape &shape, const Shape &results) {
  return {{{shape, {}, shape}, {denseView(shape), denseView(results)}, results},
          {0, 1},
          {bufferOf(input), Buffer(4 * countOf(results))},
          Buffer()};
}

Word awkwardLength(fuzz::Dice &dice, int bits) {
  return dice.percent(50) ? dice.between(1, 1 << bits)
                          : std::max((1 << dice.between(0, bits)) + dice.between(-1, 1), 1);
}

} // namespace

TEST_CASE("every schedule folds in pairs") {
  Compiled compiled(mixing);
  for (int seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    fuzz::Dice dice(seed);
    Word inner = dice.pick({1, 1, 1, 3, 16, 36}), outer = dice.between(1, 3);
    Word length = awkwardLength(dice, inner == 1 ? 12 : 7);
    Numbers input = randomNumbers(dice, outer * length * inner), expected;
    for (Word result = 0; result < outer * inner; ++result) {
      Numbers run(length);
      for (Word i = 0; i < length; ++i)
        run[i] = input[(result / inner * length + i) * inner + result % inner];
      expected.push_back(folded(run));
    }
    CHECK(resultOf(dice, compiled.analysis.module.kernels[0],
                   launchOf(input, {inner, length, outer, 1}, {inner, 1, outer, 1})) == expected);
  }
}

TEST_CASE("every schedule scans by the bits of the count") {
  Compiled compiled(mixing);
  for (int seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    fuzz::Dice dice(seed);
    Numbers input = randomNumbers(dice, awkwardLength(dice, seed % 16 == 0 ? 13 : 10)), expected;
    std::optional<uint32_t> first = dice.percent(50) ? std::optional(7) : std::nullopt;
    for (size_t i = 0; i < input.size(); ++i)
      expected.push_back(scanned(std::span(input).first(first ? i : i + 1), first));
    Launch launch = launchOf(input, rowOf(input.size()), rowOf(input.size()));
    launch.work.scan = first ? ScanKind::Exclusive : ScanKind::Inclusive;
    launch.first = bufferOf({7});
    CHECK(resultOf(dice, compiled.analysis.module.kernels[0], launch) == expected);
  }
}

TEST_CASE("every schedule of a loop over gathers gives what plain C++ gives") {
  Compiled compiled(R"(kernel void k(uint a[][], out uint r<>) {
  int x = instance().x, y = instance().y, odd = 0;
  r = 0;
  for (int i = 0; i < x % 3 + 4; i++) r = r * 3 + a[y][i] + a[i - 1][x + 1];
  if (y & 1) { odd++; r += odd; }
})");
  const ir::Kernel &kernel = compiled.analysis.module.kernels[0];
  REQUIRE(Prospects(kernel).jamsInLanes);
  for (int seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    fuzz::Dice dice(seed);
    int width = dice.between(1, 50), height = dice.between(1, 11);
    Numbers input = randomNumbers(dice, width * height), expected;
    auto a = [&](int y, int x) {
      return input[std::clamp(y, 0, height - 1) * width + std::min(x, width - 1)];
    };
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < width; ++x) {
        uint32_t r = 0;
        for (int i = 0; i < x % 3 + 4; ++i)
          r = r * 3 + a(y, i) + a(i - 1, x + 1);
        expected.push_back(r + (y & 1));
      }
    Shape shape{Word(width), Word(height), 1, 1};
    Launch launch = launchOf(input, shape, shape);
    launch.work.views.emplace_back();
    launch.bufferOf.push_back(1);
    CHECK(resultOf(dice, kernel, launch) == expected);
  }
}

TEST_CASE("every schedule zeroes shared variables, and keeps the kernel's groups") {
  Compiled compiled(R"(Attribute[GroupSize(4, 2, 1)]
kernel void k(uint x<>, out uint r<>) {
  shared uint seen[2][5];
  int2 me = instanceInGroup().xy;
  seen[me.y][me.x] += x;
  syncGroup();
  r = seen[1 - me.y][me.x + 1];
})");
  for (int seed = 0; seed < 20; ++seed) {
    fuzz::Dice dice(seed);
    Numbers input = randomNumbers(dice, 32), expected;
    for (unsigned i = 0; i < 32; ++i)
      expected.push_back(i % 4 == 3 ? 0 : input[(i ^ 8) + 1]);
    Launch launch = launchOf(input, {8, 4, 1, 1}, {8, 4, 1, 1});
    launch.work.views.resize(4);
    launch.bufferOf.resize(4, 1);
    CHECK(resultOf(dice, compiled.analysis.module.kernels[0], launch) == expected);
  }
}

TEST_CASE("the fast folds and scans of any struct fit the local memory that OpenCL promises") {
  for (std::string members : {"char a;", "float a; float3 b;", "float a; float3 b, c, d, e, f;",
                              "char a; double3 b;", "float a; float b[24];", "int a; int b[40];"})
    for (Task task : {Task::Fold, Task::Scan}) {
      CAPTURE(members);
      Compiled compiled("typedef struct { " + members +
                        " } S;\nreduce void add(S x<>, reduce S r<>) { r.a += x.a; }");
      const ir::Kernel &kernel = compiled.analysis.module.kernels[0];
      Situation situation{.task = task, .dense = true, .extent = {}, .fold = {1, 1 << 20, 1}};
      Schedule schedule =
          fastSchedules(kernel, Prospects(kernel), situation, {}, false).schedules[0];
      ir::Module arena;
      uint64_t bytes = 0;
      ir::forEachStmt(lower(arena, kernel, schedule, {}).entry->body, [&](const ir::Stmt &stmt) {
        if (stmt.variable && stmt.variable->space == ir::Space::Group)
          bytes += stmt.variable->type.sizeOnDevice();
      });
      CHECK(bytes <= 32 << 10);
      CHECK((bytes > 0) == (schedule.group > 0));
    }
}
