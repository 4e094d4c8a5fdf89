#include "data.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace {

template <class T> std::vector<T> randomNumbers(size_t length) {
  std::vector<T> numbers = randomElements<T>(length);
  std::ranges::replace_if(numbers, [](T number) { return std::isnan(number); }, 1);
  return numbers;
}

template <class Key, class Value> void checkPairs(size_t length) {
  CAPTURE(length);
  // Few enough keys that many are equal.
  std::vector<Key> keys = randomNumbers<Key>(length);
  for (size_t i = 0; i < length; ++i)
    keys[i] = keys[i * i % (length / 8 + 1)];
  const std::vector<Value> values = randomElements<Value>(length);
  std::vector<size_t> order(length);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return keys[i]; });
  std::vector<Key> sortedKeys(length);
  std::vector<Value> sortedValues(length);
  for (size_t i = 0; i < length; ++i) {
    sortedKeys[i] = keys[order[i]];
    sortedValues[i] = values[order[i]];
  }
  const brook::stream keyStream = streamOf(keys), valueStream = streamOf(values);
  brook::sortByKey(keyStream, valueStream);
  checkHolds(keyStream, sortedKeys);
  checkHolds(valueStream, sortedValues);
}

template <class Value, class Flag> void checkCompaction(size_t length) {
  CAPTURE(length);
  const std::vector<Value> values = randomElements<Value>(length);
  std::vector<Flag> flags;
  std::vector<Value> expected;
  for (const signed char bits : randomElements<signed char>(length)) {
    // A floating-point flag may be minus zero.
    flags.push_back(static_cast<Flag>(bits) * static_cast<Flag>(bits % 3 == 0));
    if (flags.back() != 0)
      expected.push_back(values[flags.size() - 1]);
  }
  const brook::stream kept = streamOf(values);
  CHECK(brook::compact(kept, streamOf(flags), kept) == expected.size());
  checkHolds(kept, expected);
}

} // namespace

TEST_CASE_TEMPLATE("sort: keys", Key, uint, float, long) {
  for (const size_t length : lengths()) {
    CAPTURE(length);
    std::vector<Key> keys = randomNumbers<Key>(length);
    const brook::stream input = streamOf(keys), sorted = brook::stream::create<Key>(length);
    brook::sort(input, sorted);
    checkHolds(input, keys);
    std::ranges::sort(keys);
    checkHolds(sorted, keys);
  }
}

TEST_CASE("sort: pairs are stable") {
  for (const size_t length : lengths()) {
    checkPairs<int, uint>(length);
    checkPairs<double, uchar3>(length);
    checkPairs<signed char, float4>(length);
  }
}

TEST_CASE("sort: whole tiles, and several bands of them") {
  // The keys in a tile on a CPU, and on a GPU.
  for (const size_t tile : {4352, 11520}) {
    checkPairs<int, uint>(2 * tile);
    checkPairs<int, uint>(40 * tile + 1);
  }
}

TEST_CASE("sort: floats are in IEEE 754's total order") {
  const brook::stream keys =
      streamOf<float>({NAN, 0, 1e-42F, -INFINITY, -0.0F, -NAN, INFINITY, -1});
  brook::sort(keys);
  checkHolds<float>(keys, {-NAN, -INFINITY, -1, -0.0F, 0, 1e-42F, INFINITY, NAN});
}

TEST_CASE("sort: the greatest key is not taken for padding") {
  std::vector<int> keys(4000, INT32_MAX);
  std::vector<uint> values(keys.size());
  std::iota(values.begin(), values.end(), 0);
  const brook::stream valueStream = streamOf(values);
  brook::sortByKey(streamOf(keys), valueStream);
  checkHolds(valueStream, values);
}

TEST_CASE("sort: a view") {
  const brook::stream keys = streamOf<uint>({9, 7, 5, 3, 1});
  brook::sort(keys.domain(1, 4));
  checkHolds<uint>(keys, {9, 3, 5, 7, 1});
}

TEST_CASE("compact: keeps the flagged values in order") {
  for (const size_t length : lengths()) {
    checkCompaction<float3, int>(length);
    checkCompaction<uchar, float>(length);
  }
}

TEST_CASE("compact: none and all") {
  const std::vector<float3> values = randomElements<float3>(100);
  const auto kept = brook::stream::create<float3>(2, 2);
  CHECK(brook::compact(streamOf(values), streamOf(std::vector(100, 0)), kept) == 0);
  CHECK(kept.size() == 0);
  CHECK(brook::compact(streamOf(values), streamOf(std::vector(100, -1)), kept) == 100);
  CHECK(kept.rank() == 1);
  checkHolds(kept, values);
}

TEST_CASE("sort and compact: mistakes are named") {
  const auto ints = recording<int>(4), longer = recording<int>(5);
  const auto vectors = recording<float2>(4);
  brook::sort(vectors);
  checkFails(vectors, "sort: the keys (float2<4>) must be integer or floating-point scalars");
  brook::sortByKey(ints, longer);
  checkFails(ints, "the values (int<5>) must have the shape of the keys (int<4>)");
  checkFails(longer, "sortByKey");
  CHECK(brook::compact(ints, ints, vectors) == 0);
  checkFails(vectors, "must have the element type of the values");
  brook::compact(ints, ints, longer.domain(0, 4));
  checkFails(longer, "cannot be resized");
}

TEST_CASE("sort: an input's error reaches the result") {
  const auto keys = recording<int>(4), sorted = recording<int>(4);
  brook::sort(recording<int>(5), keys);
  brook::sort(keys, sorted);
  checkFails(sorted, "(int<5>)");
}
