#include "data.h"
#include "kernels.h"

#include <cmath>
#include <compare>
#include <numeric>

namespace {

/// Runs whose lengths are about `mean`. The same keys come back, but not next to each other.
template <class Key> std::vector<Key> runsOf(size_t length, unsigned mean) {
  std::mt19937 engine(length + mean);
  std::vector<Key> keys(length);
  unsigned run = 0;
  for (Key &key : keys)
    key = Key((run += engine() % mean == 0) % 3);
  return keys;
}

/// `kernel` is missing for the sum.
template <class Key, class T, class Fold, class... Kernel>
void checkFolds(const std::vector<Key> &keys, const std::vector<T> &values, Fold fold,
                const Kernel &...kernel) {
  CAPTURE(keys.size());
  std::vector<Key> firsts;
  std::vector<T> totals, scanned;
  for (size_t i = 0; i < keys.size(); ++i) {
    bool continues = i > 0;
    if constexpr (std::is_class_v<Key>)
      continues = continues && keys[i].x == keys[i - 1].x && keys[i].y == keys[i - 1].y;
    else
      continues = continues && keys[i] == keys[i - 1];
    if (continues) {
      totals.back() = fold(totals.back(), values[i]);
    } else {
      firsts.push_back(keys[i]);
      totals.push_back(values[i]);
    }
    scanned.push_back(totals.back());
  }
  const auto keyStream = streamOf(keys), valueStream = streamOf(values),
             output = brook::stream::create<T>(keys.size());
  brook::inclusiveScanByKey(keyStream, valueStream, output, kernel...);
  checkHolds(output, scanned);
  CHECK(brook::reduceByKey(keyStream, valueStream, keyStream, valueStream, kernel...) ==
        firsts.size());
  checkHolds(keyStream, firsts);
  checkHolds(valueStream, totals);
}

int wrappingSum(uint a, uint b) { return static_cast<int>(a + b); }

/// What lies before each item, as the manual groups it.
std::vector<float> carriesOf(const std::vector<float> &items, const std::vector<bool> &heads) {
  std::vector<float> totals, before;
  std::vector<bool> blockHeads;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i % 16 == 0) {
      totals.push_back(0);
      blockHeads.push_back(false);
    }
    totals.back() = heads[i] ? items[i] : totals.back() + items[i];
    blockHeads.back() = blockHeads.back() || heads[i];
  }
  const std::vector<float> carries = totals.size() > 1 ? carriesOf(totals, blockHeads) : totals;
  for (size_t i = 0; i < items.size(); ++i)
    before.push_back(i % 16 == 0    ? carries[i / 16]
                     : heads[i - 1] ? items[i - 1]
                                    : before.back() + items[i - 1]);
  return before;
}

template <class T> bool sortsBefore(T a, T b) { return std::is_lt(std::strong_order(a, b)); }

} // namespace

TEST_CASE("by key: sums of runs of many lengths") {
  for (const size_t length : lengths())
    for (const unsigned mean : {1, 3, 100, 10000, 1000000})
      checkFolds(runsOf<int>(length, mean), randomElements<int>(length), wrappingSum);
}

TEST_CASE("by key: runs that end where blocks and tiles do") {
  for (const size_t run : {16, 256, 4096}) {
    std::vector<int> keys(3 * 4096);
    for (size_t i = 0; i < keys.size(); ++i)
      keys[i] = static_cast<int>(i / run);
    checkFolds(keys, randomElements<int>(keys.size()), wrappingSum, add);
  }
}

TEST_CASE("by key: an operator that does not commute") {
  for (const size_t length : lengths())
    for (const unsigned mean : {1, 3000}) {
      std::vector<Affine> maps = randomElements<Affine>(length);
      for (Affine &map : maps)
        map.scale |= 1;
      checkFolds(
          runsOf<long>(length, mean), maps,
          [](Affine a, Affine b) {
            return Affine{a.scale * b.scale, b.scale * a.offset + b.offset};
          },
          compose);
    }
}

TEST_CASE("by key: bytes") {
  for (const unsigned mean : {2, 500})
    checkFolds(runsOf<uchar>(9000, mean), randomElements<uchar>(9000), std::plus<uchar>());
}

TEST_CASE("by key: vectors as keys and values") {
  for (const unsigned mean : {1, 40}) {
    std::vector<int2> keys;
    std::vector<float3> points;
    for (const int key : runsOf<int>(9000, mean)) {
      keys.emplace_back(key / 2, key % 2);
      points.emplace_back(points.size() % 7, key, 1);
    }
    checkFolds(keys, points,
               [](float3 a, float3 b) { return float3(a.x + b.x, a.y + b.y, a.z + b.z); });
  }
}

TEST_CASE("by key: large elements") {
  checkFolds(
      runsOf<short>(1100, 5), randomElements<Matrix>(1100),
      [](const Matrix &a, const Matrix &b) {
        Matrix product{};
        for (int i = 0; i < 125; ++i)
          product.at[i / 25][i / 5 % 5] += a.at[i / 25][i % 5] * b.at[i % 5][i / 5 % 5];
        return product;
      },
      multiply);
}

TEST_CASE_TEMPLATE("by key: zeros are equal keys, and NaNs are not", T, float, double) {
  const T tiny = std::numeric_limits<T>::denorm_min(), nan = NAN, infinity = INFINITY;
  const std::vector<T> pattern{-0.0, 0, tiny, nan, nan, infinity, infinity, -infinity, 2, 2, nan};
  std::vector<T> keys;
  while (keys.size() < 9000)
    keys.insert(keys.end(), pattern.begin(), pattern.end());
  checkFolds(keys, randomElements<int>(keys.size()), wrappingSum);
  checkFolds(std::vector(9000, nan), randomElements<int>(9000), wrappingSum);
}

TEST_CASE("by key: floats are grouped by the keys alone") {
  for (const unsigned mean : {30, 20000}) {
    const std::vector<int> keys = runsOf<int>(70001, mean);
    const std::vector<float> values = randomReals<float>(keys.size());
    std::vector<bool> heads(keys.size());
    for (size_t i = 0; i < keys.size(); ++i)
      heads[i] = i == 0 || keys[i] != keys[i - 1];
    const std::vector<float> before = carriesOf(values, heads);
    std::vector<float> scanned, totals;
    for (size_t i = 0; i < keys.size(); ++i) {
      scanned.push_back(heads[i] ? values[i] : before[i] + values[i]);
      if (i > 0 && heads[i])
        totals.push_back(before[i]);
    }
    totals.push_back(scanned.back());
    const auto output = streamOf(values), firsts = brook::stream::create<int>(1);
    brook::inclusiveScanByKey(streamOf(keys), output, output, add_floats);
    checkHolds(output, scanned);
    brook::reduceByKey(streamOf(keys), streamOf(values), firsts, output);
    checkHolds(output, totals);
  }
}

TEST_CASE("long by key: more tiles than a tile has elements") {
  const size_t length = (1 << 24) + 5000;
  std::vector<uchar> keys(length);
  std::fill(keys.begin() + 77, keys.end() - 100, 1);
  const auto firsts = brook::stream::create<uchar>(1), ones = streamOf(std::vector(length, 1));
  CHECK(brook::reduceByKey(streamOf(keys), ones, firsts, ones) == 3);
  checkHolds<int>(ones, {77, length - 177, 100});
}

TEST_CASE("by key: views are read and written in row-major order") {
  const auto keys = brook::stream::create<int>(2, 3), grid = brook::stream::create<int>(3, 4);
  keys.read(std::vector{7, 7, 8, 8, 8, 7}.data());
  grid.read(std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}.data());
  brook::inclusiveScanByKey(keys, grid.domain(int2(0, 0), int2(3, 2)),
                            grid.domain(int2(1, 1), int2(4, 3)));
  checkHolds<int>(grid, {1, 2, 3, 4, 5, 1, 3, 3, 9, 8, 14, 7});
}

TEST_CASE("by key: an operator that asserts sees only its runs") {
  std::vector<int> keys = runsOf<int>(100, 20), values(100, 2);
  keys[50] = 9;
  values[50] = -1;
  checkFolds(keys, values, std::plus(), add_positive);
  const auto result = recording<int>(3);
  brook::inclusiveScanByKey(streamOf<int>({4, 4, 4}), streamOf<int>({1, -2, 3}), result,
                            add_positive);
  checkFails(result, "x > 0");
}

TEST_CASE("by key: mistakes are named") {
  const auto ints = recording<int>(4), other = recording<int>(4), longer = recording<int>(5);
  const auto maps = recording<Affine>(4);
  brook::inclusiveScanByKey(longer, ints, other);
  checkFails(other, "the values (int<4>) must have the shape of the keys (int<5>)");
  brook::inclusiveScanByKey(ints, ints, other, add_floats);
  checkFails(other, "reduces float, not int");
  brook::inclusiveScanByKey(maps, ints, other);
  checkFails(other, "must be numbers or vectors");
  brook::inclusiveScanByKey(ints, maps, maps);
  checkFails(maps, "pass a reduce kernel");
  CHECK(brook::reduceByKey(ints, ints, other, other) == 0);
  checkFails(other, "the unique keys and the totals are the same stream");
  brook::reduceByKey(ints, ints, other, longer.domain(0, 4));
  checkFails(other, "the result for the totals is a domain()");
  checkFails(longer, "cannot be resized");
  CHECK(other.size() == 4);
}

TEST_CASE_TEMPLATE("lower bound: in the order of a sort", T, signed char, ushort, int, ulong, float,
                   double) {
  for (const size_t length : {0, 1, 2, 17, 1024, 9000}) {
    CAPTURE(length);
    std::vector<T> keys = randomElements<T>(length), queries = randomElements<T>(3001);
    if (length > 2) {
      keys[0] = keys[1] = 0;
      keys[2] = -keys[0];
    }
    queries.insert(queries.end(), keys.begin(), keys.end());
    const auto indices = streamOf(std::vector(queries.size(), -1));
    std::sort(keys.begin(), keys.end(), sortsBefore<T>);
    std::vector<int> expected;
    expected.reserve(queries.size());
    for (const T query : queries)
      expected.push_back(std::lower_bound(keys.begin(), keys.end(), query, sortsBefore<T>) -
                         keys.begin());
    brook::lowerBound(streamOf(keys), streamOf(queries), indices);
    checkHolds(indices, expected);
  }
}

TEST_CASE("lower bound: any rank, in place") {
  const auto grid = brook::stream::create<uint>(2, 3), wide = brook::stream::create<long>(2, 2);
  grid.read(std::vector<uint>{1, 3, 3, 3, 8, 9}.data());
  brook::lowerBound(grid.domain(int2(1, 0), int2(3, 2)), grid.domain(int2(0, 0), int2(2, 2)), wide);
  checkHolds<long>(wide, {0, 0, 0, 2});
  brook::lowerBound(grid, grid, grid);
  checkHolds<uint>(grid, {0, 1, 1, 1, 4, 5});
}

TEST_CASE("lower bound: mistakes are named") {
  const auto ints = recording<int>(256);
  const auto floats = recording<float>(256);
  const auto bytes = recording<uchar>(256);
  brook::lowerBound(ints, floats, ints);
  checkFails(ints, "the queries (float<256>) must have the element type of the sorted keys");
  brook::lowerBound(ints, ints, floats);
  checkFails(floats, "the indices must have an integer type, not float");
  brook::lowerBound(ints, ints, bytes);
  checkFails(bytes, "the indices must have a type that holds 256, not uchar");
  brook::lowerBound(ints, recording<int>(3), ints);
  checkFails(ints, "must have the shape of the queries");
}

// It needs 12 GB on the device, so it runs only with --no-skip.
TEST_CASE("huge: positions past 2^31" * doctest::skip()) {
  const size_t length = (3UL << 30) + 5, step = length - 1000;
  std::vector<uchar> bytes(length, 1);
  std::fill(bytes.begin() + step, bytes.end(), 2);
  const auto x = streamOf(bytes), index = brook::stream::create<uint>(1);
  CHECK(brook::sum<ulong>(x) == length + 1000);
  CHECK(brook::maximum<uchar>(x) == 2);
  CHECK(brook::argmax(x) == step);
  brook::lowerBound(x, streamOf<uchar>({2}), index);
  checkHolds<uint>(index, {step});
  const auto firsts = brook::stream::create<uchar>(1), totals = brook::stream::create<uchar>(1);
  CHECK(brook::reduceByKey(x, x, firsts, totals) == 2);
  checkHolds<uchar>(totals, {step % 256, 2000 % 256});
  brook::inclusiveScanByKey(x, x, x);
  checkHolds<uchar>(x.domain(step - 1, step + 2), {step % 256, 2, 4});
}
