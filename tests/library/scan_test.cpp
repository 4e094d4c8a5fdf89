#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "data.h"
#include "kernels.h"

#include <cmath>
#include <numeric>

namespace {

template <class T, class Fold>
void checkScans(const std::vector<T> &input, const brook::KernelInterface &kernel, const T &first,
                Fold fold) {
  CAPTURE(input.size());
  std::vector<T> expected(input.size());
  const brook::stream source = streamOf(input), result = brook::stream::create<T>(input.size());
  brook::inclusiveScan(source, result, kernel);
  std::partial_sum(input.begin(), input.end(), expected.begin(), fold);
  checkHolds(result, expected);
  brook::exclusiveScan(source, source, kernel, first);
  std::exclusive_scan(input.begin(), input.end(), expected.begin(), first, fold);
  checkHolds(source, expected);
}

} // namespace

TEST_CASE("scan: integers wrap") {
  for (const size_t length : lengths())
    checkScans(randomElements<int>(length), add, 7,
               [](uint a, uint b) { return static_cast<int>(a + b); });
}

TEST_CASE("scan: an operator that does not commute") {
  for (const size_t length : lengths()) {
    std::vector<Affine> maps = randomElements<Affine>(length);
    // An odd factor forgets nothing of what came before.
    for (Affine &map : maps)
      map.scale |= 1;
    checkScans(maps, compose, {3, 5}, [](Affine a, Affine b) {
      return Affine{a.scale * b.scale, b.scale * a.offset + b.offset};
    });
  }
}

TEST_CASE("scan: bytes") {
  for (const size_t length : lengths()) {
    std::vector<uchar> bytes = randomElements<uchar>(length);
    for (uchar &byte : bytes)
      byte = byte < 250 ? 0 : byte;
    checkScans(bytes, last_nonzero, uchar{1}, [](uchar a, uchar b) { return b != 0 ? b : a; });
  }
}

TEST_CASE("scan: packed vectors") {
  for (const size_t length : lengths()) {
    std::vector<float3> points;
    for (const uchar bits : randomElements<uchar>(length))
      points.emplace_back(bits & 7, bits >> 3 & 3, bits >> 5);
    checkScans(points, add_vectors, {1, 2, 3},
               [](float3 a, float3 b) { return float3(a.x + b.x, a.y + b.y, a.z + b.z); });
  }
}

TEST_CASE("scan: large elements") {
  // Triangular matrices with ones on the diagonal, whose products never decay to zero.
  std::vector<Matrix> matrices = randomElements<Matrix>(1100);
  for (Matrix &matrix : matrices)
    for (int i = 0; i < 5; ++i)
      for (int j = 0; j <= i; ++j)
        matrix.at[i][j] = i == j;
  checkScans(matrices, multiply, matrices[9], [](const Matrix &a, const Matrix &b) {
    Matrix product{};
    for (int i = 0; i < 125; ++i)
      product.at[i / 25][i / 5 % 5] += a.at[i / 25][i % 5] * b.at[i % 5][i / 5 % 5];
    return product;
  });
}

TEST_CASE("long scan: small terms are not lost in a large sum") {
  // Added one at a time, no 1 would change 2^25.
  const size_t length = 1 << 22;
  const brook::stream ones = streamOf(std::vector<float>(length, 1));
  brook::exclusiveScan(ones, ones, add_floats, 1 << 25);
  const std::vector<float> sums = elementsOf<float>(ones);
  double worst = 0;
  for (size_t i = 0; i < length; ++i)
    worst = std::max(worst, std::abs(sums[i] - (0x1p25 + i)));
  CHECK(worst <= 32);
}

TEST_CASE("scan: a view is scanned in row-major order, and the rest is left alone") {
  const auto grid = brook::stream::create<int>(3, 4);
  grid.read(std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}.data());
  brook::inclusiveScan(grid.domain(int2(1, 0), int2(3, 2)), grid.domain(int2(2, 1), int2(4, 3)),
                       add);
  checkHolds<int>(grid, {1, 2, 3, 4, 5, 6, 2, 5, 9, 10, 11, 18});
}

TEST_CASE("scan: an operator may assert") {
  checkScans(std::vector(100, 2), add_positive, 1, std::plus());
  const auto result = recording<int>(3);
  brook::inclusiveScan(streamOf<int>({1, -2, 3}), result, add_positive);
  checkFails(result, "x > 0");
}

TEST_CASE("scan: an operator that asserts never sees the last element of an exclusive scan") {
  for (const int length : {1, 2, 3, 100, 128, 129}) {
    std::vector<int> values(length, 1), expected(length);
    values.back() = -1000;
    std::iota(expected.begin(), expected.end(), 1);
    const auto result = recording<int>(length);
    brook::exclusiveScan(streamOf(values), result, add_positive, 1);
    checkHolds(result, expected);
  }
}

TEST_CASE("scan: mistakes are named") {
  const auto ints = recording<int>(4), longer = recording<int>(5);
  const auto floats = recording<float>(4);
  brook::inclusiveScan(ints, longer, add);
  checkFails(longer, "the output (int<5>) must have the shape of the input (int<4>)");
  brook::inclusiveScan(ints, floats, add);
  checkFails(floats, "must have the element type of the input");
  brook::inclusiveScan(ints, ints, add_floats);
  checkFails(ints, "reduces float, not int");
  brook::inclusiveScan(ints, ints, add_capped);
  checkFails(ints, "is not a reduction of one input with no other parameter");
  brook::exclusiveScan(ints, ints, add, 0.5);
  checkFails(ints, "the first value, 0.5, does not fit in int");
  brook::exclusiveScan(ints, ints, add, int2());
  checkFails(ints, "the first value has type int2");
}
