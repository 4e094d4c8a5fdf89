#include "data.h"
#include "kernels.h"

#include <cmath>
#include <limits>
#include <numeric>

namespace {

template <class T> bool haveSameBits(const T &a, const T &b) {
  return std::memcmp(&a, &b, sizeof(T)) == 0; // NOLINT(bugprone-suspicious-memory-comparison)
}

template <class T> brook::Stream<T> typed(const std::vector<T> &elements) {
  auto stream = recording<T>(elements.size());
  if (!elements.empty())
    stream.read(elements.data());
  return stream;
}

/// The tree of a reduction, from the manual.
template <class T, class Term> T sumInPairs(const Term *first, size_t count) {
  if (count == 1)
    return *first;
  size_t half = 1;
  while (2 * half < count)
    half *= 2;
  return sumInPairs<T>(first, half) + sumInPairs<T>(first + half, count - half);
}

template <class T> void checkExtremes(const std::vector<T> &x) {
  const brook::Stream<T> stream = streamOf(x);
  const auto largest = std::max_element(x.begin(), x.end());
  CHECK(brook::minimum(stream) == *std::min_element(x.begin(), x.end()));
  CHECK(brook::maximum(stream) == *largest);
  CHECK(brook::argmax(stream) == largest - x.begin());
}

constexpr size_t someLengths[] = {1, 17, 3841, 70001};

} // namespace

TEST_CASE_TEMPLATE("totals: integers", T, signed char, uchar, short, ushort, int, uint, long,
                   ulong) {
  using Wide = std::conditional_t<std::is_signed_v<T>, long, ulong>;
  static_assert(std::is_same_v<decltype(brook::sum(brook::Stream<T>())),
                               std::conditional_t<sizeof(T) < 4, Wide, T>>);
  for (const size_t length : someLengths) {
    CAPTURE(length);
    const std::vector<T> x = randomElements<T>(length);
    ulong total = 0;
    for (const T term : x)
      total += static_cast<Wide>(term);
    const brook::Stream<T> stream = streamOf(x);
    CHECK(brook::sum<Wide>(stream) == static_cast<Wide>(total));
    CHECK(brook::sum<T>(stream) == static_cast<T>(total));
    checkExtremes(x);
  }
}

TEST_CASE_TEMPLATE("totals: real numbers add in pairs", T, float, double) {
  for (const size_t length : lengths()) {
    CAPTURE(length);
    const std::vector<T> x = randomReals<T>(length);
    const brook::Stream<T> stream = streamOf(x);
    CHECK(brook::sum(stream) == (length == 0 ? 0 : sumInPairs<T>(x.data(), length)));
    if (length != 0)
      checkExtremes(x);
  }
}

TEST_CASE("totals: floats add as doubles if the result is one") {
  const std::vector<float> x = randomReals<float>(70001);
  double total = 0;
  brook::sum(streamOf(x), total);
  CHECK(total == sumInPairs<double>(x.data(), x.size()));
}

TEST_CASE("totals: the first NaN wins, and so does the first of two zeros") {
  for (const size_t length : {9, 3841, 70001}) {
    CAPTURE(length);
    std::vector<float> x(length, -1);
    x[length / 3] = -0.0F;
    x[length / 2] = 0;
    CHECK(std::signbit(brook::maximum(typed(x))));
    CHECK(brook::argmax(typed(x)) == length / 3);
    x[0] = INFINITY;
    x[length - 3] = std::nanf("5");
    x[length - 2] = -std::nanf("7");
    CHECK(haveSameBits(brook::maximum(typed(x)), x[length - 3]));
    CHECK(haveSameBits(brook::minimum(typed(x)), x[length - 3]));
    CHECK(brook::argmax(typed(x)) == length - 3);
    CHECK(std::isnan(brook::sum(typed(x))));
    CHECK(brook::argmax(typed(std::vector(length, -INFINITY))) == 0);
  }
}

TEST_CASE("totals: vectors go by component") {
  const auto points = typed<float3>({{1, -2, 3}, {4, 5, -6}, {-7, 8, 0}});
  CHECK(haveSameBits(brook::sum(points), float3(-2, 11, -3)));
  CHECK(haveSameBits(brook::minimum(points), float3(-7, -2, -6)));
  CHECK(haveSameBits(brook::maximum(points), float3(4, 8, 3)));
}

TEST_CASE("totals: narrow vectors and fixed-point numbers") {
  const auto pixels = typed(std::vector(1000, uchar4(255, 1, 0, 7)));
  CHECK(haveSameBits(brook::sum(pixels), ulong4(255000, 1000, 0, 7000)));
  CHECK(haveSameBits(brook::maximum(pixels), uchar4(255, 1, 0, 7)));
  const auto shades = typed<fixed>({uchar{51}, uchar{255}, uchar{3}, uchar{255}});
  CHECK(brook::sum(shades) == (51 / 255.0F + 1) + (3 / 255.0F + 1));
  CHECK(brook::minimum(shades).x == 3);
  CHECK(brook::argmax(shades) == 1);
}

TEST_CASE("totals: a plain handle gives a double") {
  CHECK(brook::sum(streamOf<float>({1.5, 2})) == 3.5);
  CHECK(brook::sum(streamOf<uchar>({200, 200})) == 400);
  CHECK(brook::minimum(streamOf<int>({4, -9, 2})) == -9);
}

TEST_CASE("totals: results take a reduction's shapes") {
  const auto grid = brook::stream::create<short>(2, 4);
  grid.read(std::vector<short>{1, 30000, 3, 30000, 9, 30000, 9, -8}.data());
  const auto rows = brook::stream::create<int>(2), columns = brook::stream::create<int>(1, 4),
             halves = brook::stream::create<int>(1, 2), one = brook::stream::create<int>(1);
  brook::sum(grid, rows);
  checkHolds<int>(rows, {60004, 30010});
  brook::argmax(grid, rows);
  checkHolds<int>(rows, {1, 1});
  brook::argmax(grid, columns);
  checkHolds<int>(columns, {1, 0, 1, 0});
  brook::argmax(grid.domain(int2(2, 0), int2(3, 2)), one);
  checkHolds<int>(one, {1});
  brook::argmax(grid, halves);
  checkHolds<int>(halves, {1, 1});
  brook::minimum(grid.domain(int2(0, 0), int2(4, 2)), grid.domain(int2(0, 1), int2(4, 2)));
  checkHolds<short>(grid, {1, 30000, 3, 30000, 1, 30000, 3, -8});
}

TEST_CASE("totals: an index is row-major within a view") {
  const std::vector<int> x = randomElements<int>(5 * 60 * 70);
  const auto box = brook::stream::create<int>(5, 60, 70);
  box.read(x.data());
  CHECK(brook::argmax(box) == std::max_element(x.begin(), x.end()) - x.begin());
  const brook::stream part = box.domain(int3(3, 7, 1), int3(50, 41, 4));
  const std::vector<int> inside = elementsOf<int>(part);
  CHECK(brook::argmax(part) == std::max_element(inside.begin(), inside.end()) - inside.begin());
  CHECK(brook::sum<long>(part) == std::accumulate(inside.begin(), inside.end(), 0L));
}

TEST_CASE("totals: they follow the kernel that makes their input") {
  const auto x = streamOf<float>({1, -5, 3, 5}), squares = brook::stream::create<float>(4);
  for (int turn = 0; turn < 3; ++turn) {
    square(x, squares);
    CHECK(brook::sum<float>(squares) == 60);
    square(x, squares);
    CHECK(brook::argmax(squares) == 1);
  }
  checkHolds<float>(squares, {1, 25, 9, 25});
}

TEST_CASE("long totals: a stream may be taken in pieces") {
  std::vector<uchar> x((1 << 25) + 1000, 200);
  x[(1 << 25) + 7] = x[(1 << 25) + 9] = 201;
  const brook::Stream<uchar> stream = streamOf(x);
  CHECK(brook::sum(stream) == 200 * x.size() + 2);
  CHECK(brook::argmax(stream) == (1 << 25) + 7);
}

TEST_CASE_TEMPLATE("long totals: small integers are added a word at a time", T, signed char,
                   ushort) {
  for (const size_t length : {1 << 22, (1 << 22) + 7}) {
    const std::vector<T> x = randomElements<T>(length);
    const auto total = brook::stream::create<long>(1);
    brook::sum(streamOf(x), total);
    checkHolds<long>(total, {std::accumulate(x.begin(), x.end(), 0L)});
  }
}

TEST_CASE("totals: mistakes are named") {
  const auto none = recording<int>(0), ints = typed<int>({1, 2, 3}), two = typed<int>({1, 2});
  brook::sum(none, two);
  checkHolds<int>(two, {0, 0});
  CHECK(brook::minimum(none) == 0);
  checkFails(none, "minimum: argument 'x' (int<0>) is empty");
  CHECK(brook::argmax(none) == 0);
  checkFails(none, "argmax: argument 'x' (int<0>) is empty");
  brook::sum<float>(ints);
  checkFails(ints, "the result has type float, but the input (int<3>) needs its own, or a wider");
  brook::maximum<long>(ints);
  checkFails(ints, "the result has type long");
  brook::sum(ints, two);
  checkFails(two, "must divide that of");

  const auto points = recording<float2>(3);
  brook::argmax(points);
  checkFails(points, "must be integer or floating-point scalars");
  brook::sum(brook::stream(points));
  checkFails(points, "holds vectors; write brook::sum<TYPE>(stream)");
  const auto large = typed<long>({(1L << 60) + 1});
  brook::maximum(brook::stream(large));
  checkFails(large, "1152921504606846977, does not fit in a double");
  const auto bytes = recording<uchar>(1);
  brook::argmax(recording<int>(257), bytes);
  checkFails(bytes, "must have a type that holds 256");
  brook::sum(recording<Affine>(3), two);
  checkFails(two, "for a struct, write a reduce kernel");
}
