// Shapes in braces, transfers of ranges, toVector() and fill().
#include "kernels.h"
#include "streams.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <span>

namespace {

enum class Wall : short { None, Sticky = -3 };

struct Odd {
  unsigned char bytes[7];
  bool operator==(const Odd &) const = default;
};

struct Body {
  float mass;
  int id;
  bool operator==(const Body &) const = default;
};

/// Fills random boxes of a stream of rank 4, and the same boxes of a vector.
template <class T, class Make> void fillBoxes(const int4 shape, Make make) {
  std::mt19937 dice(shape.x);
  const brook::Stream<T> s({shape.w, shape.z, shape.y, shape.x});
  std::vector<T> expected(s.size());
  for (int round = 0; round < 16; ++round) {
    int4 start, end = shape;
    // Each round narrows other axes, so that rows merge in every way.
    for (int axis = 0; axis < 4; ++axis)
      if ((round >> axis & 1) != 0) {
        start[axis] = static_cast<int>(dice() % (shape[axis] / 4 + 1));
        end[axis] -= 1 + static_cast<int>(dice() % (shape[axis] / 4 + 1));
      }
    const T value = make(round + 1);
    s.domain(start, end).fill(value);
    for (int w = start.w; w < end.w; ++w)
      for (int z = start.z; z < end.z; ++z)
        for (int y = start.y; y < end.y; ++y)
          std::fill_n(&expected[((w * shape.z + z) * shape.y + y) * shape.x + start.x],
                      end.x - start.x, value);
    const std::vector<T> actual = s.toVector();
    REQUIRE(s.error() == BR_NO_ERROR);
    CHECK(memcmp(actual.data(), expected.data(), sizeof(T) * expected.size()) == 0);
  }
}

template <class T, class Value> T filledWith(const Value &value) {
  const Stream<T> s({2});
  s.fill(value);
  REQUIRE(s.error() == BR_NO_ERROR);
  return s.toVector()[1];
}

template <class T, class Value> bool refuses(const Value &value, const char *words) {
  const Stream<T> s({2});
  s.fill(value);
  return failedWith(s, BR_ERROR_ASSIGN, words);
}

} // namespace

TEST_CASE("extents in braces run slowest first, and may have any integer types") {
  const Stream<float> s({size_t{2}, 3, short{4}, 5ULL});
  CHECK(s.rank() == 4);
  CHECK(std::array{s.extent(0), s.extent(1), s.extent(2), s.extent(3)} ==
        std::array{5ULL, 4ULL, 3ULL, 2ULL});
  CHECK(Stream<int>({7}).size() == 7);
  CHECK(Stream<int>({0, 5}).extent(0) == 5);
  CHECK(Stream<int>{2, 0}.error() == BR_NO_ERROR);
  const unsigned old[] = {6, 4};
  CHECK(Stream<int>{2, old}.extent(0) == 6);
  CHECK(Stream<float>{s}.size() == 120);

  CHECK(failedWith(Stream<int>({4, -1}), BR_ERROR_DECLARATION, "<4, -1>: an extent is negative"));
  CHECK(failedWith(Stream<int>({SIZE_MAX}), BR_ERROR_DECLARATION, "an extent is too large"));
  CHECK(failedWith(Stream<int>({1L << 40, 1L << 40}), BR_ERROR_DECLARATION, "does not fit"));
  CHECK(failedWith(Stream<int>({1, 1, 1, 1, 1}), BR_ERROR_DECLARATION, "it has 5 dimensions"));
  const Stream<int> vast({1L << 50});
  CHECK(vast.toVector().empty());
  CHECK(vast.error() == BR_ERROR_DECLARATION);
}

TEST_CASE("read and write take any contiguous range, on any handle") {
  const Stream<int> s({2, 3});
  s.read(counting(6));
  std::array<int, 6> all{};
  s.write(all);
  CHECK(all == std::array{0, 1, 2, 3, 4, 5});

  const brook::stream corner = s.domain(int2(1, 0), int2(3, 2));
  const int values[] = {9, 10, 11, 12, 13};
  corner.read(std::span(values).subspan(1));
  CHECK(s.toVector() == Ints{0, 10, 11, 3, 12, 13});
  corner.write(std::span(all).first(4), "async");
  corner.finish();
  CHECK(all == std::array{10, 11, 12, 13, 4, 5});
  CHECK(corner.toVector<int>() == Ints{10, 11, 12, 13});
  CHECK(s.domain(int2(0, 1), int2(2, 2)).toVector() == Ints{3, 12});
  Ints converted = corner.toVector();
  CHECK(converted == Ints{10, 11, 12, 13});
  streamRead(corner, counting(4));
  streamWrite(corner, converted);
  CHECK(converted == counting(4));

  const Stream<char> letters({5});
  letters.read(std::string_view("brook"));
  std::string word(5, ' ');
  letters.write(word);
  CHECK(word == "brook");

  const Stream<int> none({0});
  none.read(Ints());
  CHECK(none.toVector().empty());
  CHECK(none.error() == BR_NO_ERROR);
}

TEST_CASE("a range of another type or size is refused, and both sides stay as they were") {
  const auto s = streamOf(counting(4));
  s.read(std::vector<float>(4));
  CHECK(failedWith(s, BR_ERROR_READ, "has elements of type float, but the stream's are int"));
  s.read(std::vector<unsigned>(4));
  CHECK(failedWith(s, BR_ERROR_READ, "type uint, but"));
  s.read(Ints(5));
  CHECK(failedWith(s, BR_ERROR_READ, "has 5 elements, but the stream has 4"));
  Ints few(1, 7);
  s.domain(0, 2).write(few);
  CHECK(failedWith(s, BR_ERROR_WRITE, "has 1 element, but the stream has 2"));
  CHECK(few == Ints{7});
  CHECK(s.toVector<double>().empty());
  CHECK(failedWith(s, BR_ERROR_WRITE, "the vector has elements of type double"));
  CHECK(s.toVector() == counting(4));
}

TEST_CASE(
    "pointers, arrays of another type and classes that convert to pointers still copy bytes") {
  struct Padded {
    float values[12] = {1, 2, 3, 4, 5, 6, 7, 8};
    const float *data() const { return values; }
    size_t size() const { return 12; }
    operator const float *() const { return values; }
  };
  const Stream<float4> s({2});
  s.read(Padded());
  float rows[3][4] = {};
  s.write(rows[1], "nocopy");
  CHECK(s.error() == BR_NO_ERROR);
  CHECK(rows[2][3] == 8);
  void (*const old)(const brook::stream &, const void *) = streamRead;
  old(s, rows);
  CHECK(s.toVector()[1].x == 1);
}

TEST_CASE("a bool is a byte of 0 or 1, and an enum is its integer") {
  const Stream<bool> flags({3});
  flags.read(std::vector<bool>{true, false, true});
  unsigned char bytes[3];
  flags.write(bytes);
  CHECK(std::to_array(bytes) == std::array<unsigned char, 3>{1, 0, 1});
  flags.domain(1, 2).fill(uchar{200});
  flags.domain(2, 3).fill(false);
  CHECK(flags.toVector() == std::vector<bool>{true, true, false});
  flags.write(bytes);
  CHECK(bytes[1] == 1);
  flags.read(std::vector<unsigned char>{2, 2, 2});
  CHECK(failedWith(flags, BR_ERROR_READ, "type uchar, but the stream's are bool"));

  const Stream<Wall> walls({2});
  walls.fill(Wall::Sticky);
  CHECK(walls.toVector() == std::vector{Wall::Sticky, Wall::Sticky});
  enum Colour { Red, Green };
  const Stream<Colour> colours({1});
  fill(Green, colours);
  CHECK(colours.toVector() == std::vector{Green});
  CHECK(Stream<short>(walls).toVector() == std::vector<short>{-3, -3});
}

TEST_CASE("fill converts a number to every component, unless it does not fit") {
  CHECK(filledWith<float>(3) == 3);
  CHECK(filledWith<double>(0.1L) == 0.1);
  CHECK(filledWith<int>(-2.9) == -2);
  CHECK(filledWith<unsigned>(-1) == UINT_MAX);
  CHECK(filledWith<long>(LONG_MAX - 1) == LONG_MAX - 1);
  CHECK(filledWith<bool>(0.25));
  CHECK(filledWith<fixed2>(0.2).y == 51);
  CHECK(all(filledWith<float3>(1.5) == float3(1.5F, 1.5F, 1.5F)));
  CHECK(all(filledWith<float2>(int2(1, 2)) == float2(1, 2)));
  CHECK(filledWith<Body>(0) == Body{});
  const Stream<Body> bodies({1});
  bodies.fill({2.5F, 7});
  CHECK(bodies.toVector()[0] == Body{2.5F, 7});

  CHECK(refuses<uchar>(256, "the value 256 does not fit in uchar"));
  CHECK(refuses<int>(NAN, "does not fit in int"));
  CHECK(refuses<long>(0x1p63, "does not fit in long"));
  CHECK(refuses<unsigned>(-1.0, "does not fit in uint"));
  CHECK(refuses<float3>(float2(), "the value has type float2, but the elements have type float3"));
  CHECK(refuses<Body>(
      1, "the value has type int, but the elements have type {anonymous}::Body (8 bytes)"));
}

TEST_CASE("fill covers just its view, for elements of any size") {
  for (const int4 shape : {int4(5, 4, 3, 3), int4(1301, 13, 7, 5), int4(3, 331, 41, 11)}) {
    fillBoxes<uchar>(shape, [](int n) { return static_cast<uchar>(n); });
    fillBoxes<int3>(shape, [](int n) { return int3(n, -n, n << 20); });
    fillBoxes<Odd>(shape, [](int n) { return Odd{{static_cast<uchar>(n), 2, 3, 4, 5, 6, 7}}; });
  }
}

TEST_CASE("fill comes between the calls before it and those after") {
  for (const int count : {10, 100'000}) {
    const Stream<int> a({count}), sums({count});
    for (int turn = 1; turn <= 20; ++turn) {
      fill(1000, a);
      accumulate(a, sums);
      a.fill(turn);
      accumulate(a, sums);
    }
    CHECK(sums.toVector() == Ints(count, 20'210));
  }
}
