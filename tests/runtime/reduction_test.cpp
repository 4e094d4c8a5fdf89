#include "kernels.h"
#include "streams.h"

#include <array>
#include <random>

namespace {

using Sizes = std::array<unsigned, 4>;

std::vector<unsigned> extentsOf(const Sizes &s) { return {s[3], s[2], s[1], s[0]}; }

/// Reduces blocks of a stream that has `margin` more elements on each side in x and y, and compares
/// with a plain loop.
void checkComposition(const Sizes &block, const Sizes &blocks, unsigned margin,
                      std::mt19937 &random) {
  Sizes shape{};
  for (unsigned axis = 0; axis < 4; ++axis)
    shape[axis] = block[axis] * blocks[axis];
  std::vector<uint2> maps(size_t{shape[0]} * shape[1] * shape[2] * shape[3]);
  std::vector<uint2> expected(size_t{blocks[0]} * blocks[1] * blocks[2] * blocks[3], uint2(1, 0));
  for (size_t i = 0; i < maps.size(); ++i) {
    maps[i] = uint2(random() | 1, random());
    size_t result = 0;
    size_t scale = 1;
    for (size_t axis = 0, rest = i; axis < 4; rest /= shape[axis], scale *= blocks[axis++])
      result += rest % shape[axis] / block[axis] * scale;
    uint2 &r = expected[result];
    r = uint2(r.x * maps[i].x, r.y * maps[i].x + maps[i].y);
  }

  const Sizes start{margin, margin, 0, 0};
  const Sizes end{shape[0] + margin, shape[1] + margin, shape[2], shape[3]};
  const brook::stream input =
      typedStream<uint2>(extentsOf({end[0] + margin, end[1] + margin, end[2], end[3]}))
          .domain(start.data(), end.data());
  input.read(maps.data());
  const auto results = typedStream<uint2>(extentsOf(blocks));
  compose(input, results);
  INFO("block ", block[0], "x", block[1], "x", block[2], "x", block[3], ", blocks ", blocks[0], "x",
       blocks[1], "x", blocks[2], "x", blocks[3], ", margin ", margin);
  CHECK(memcmp(contents<uint2>(results).data(), expected.data(), expected.size() * sizeof(uint2)) ==
        0);
}

} // namespace

TEST_CASE("a reduction keeps row-major order in blocks of any shape") {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const unsigned length : {1U, 2U, 33U, 4097U, 300001U}) {
    checkComposition({length, 1, 1, 1}, {1, 1, 1, 1}, 0, random);
    checkComposition({1, length, 1, 1}, {5, 1, 1, 1}, 0, random);
  }
  for (int round = 0; round < 150; ++round) {
    constexpr std::array choices{1U, 1U, 1U, 2U, 3U, 17U, 70U};
    Sizes block{};
    Sizes blocks{};
    size_t count = 1;
    for (unsigned axis = 0; axis < 4; ++axis)
      for (unsigned *size : {&block[axis], &blocks[axis]}) {
        const unsigned choice = choices[random() % choices.size()];
        *size = count * choice > 30000 ? 1 : choice;
        count *= *size;
      }
    checkComposition(block, blocks, round % 4 == 0 ? 2 : 0, random);
  }
}

TEST_CASE("the result's shape chooses rows, columns or the whole") {
  const auto grid = streamOf(counting(6), {2, 3});
  const auto rows = typedStream<int>({2});
  const auto columns = typedStream<int>({3});
  total(grid, rows);
  total(grid, columns);
  CHECK(contents(rows) == Ints{3, 12});
  CHECK(contents(columns) == Ints{3, 5, 7});
  int all = -1;
  total(grid, all);
  CHECK(all == 15);
}

TEST_CASE("a result may be a part of the input") {
  const auto s = streamOf(counting(6));
  total(s, s.domain(1, 3));
  CHECK(contents(s) == Ints{0, 3, 12, 3, 4, 5});
}

TEST_CASE("a sum is a tree, in rows and in columns") {
  constexpr unsigned count = 1 << 20;
  for (const unsigned width : {1U, 4U}) {
    const auto sums = typedStream<float>({1, width});
    float_total(streamOf(std::vector<float>(size_t{count} * width, 0.1F), {count, width}), sums);
    // A chain is off by one part in a hundred.
    CHECK(contents<float>(sums).back() == doctest::Approx(count * 0.1).epsilon(1e-5));
  }
}

TEST_CASE("a reduction refuses an empty input and a result that does not divide it") {
  const auto result = typedStream<int>({4});
  total(typedStream<int>({6}), result);
  CHECK(failedWith(result, BR_ERROR_KERNEL, "must divide that of argument 'x' (int<6>)"));
  const auto none = typedStream<int>({0});
  int sum = 5;
  total(none, sum);
  CHECK(failedWith(none, BR_ERROR_KERNEL, "nothing to reduce"));
  CHECK(sum == 5);
}

TEST_CASE("a reduce kernel is the operation of an indexed operator") {
  const auto result = streamOf({100, 200});
  streamScatterOp(result, streamOf({2, 0}), streamOf({1, 2, 3}), total);
  CHECK(contents(result) == Ints{103, 201});
}
