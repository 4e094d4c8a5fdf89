// Moves vectors to and from streams, and fills them from a seed.
#pragma once

#include <brook/brook.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

template <class T> brook::stream streamOf(const std::vector<T> &elements) {
  auto stream = brook::stream::create<T>(elements.size());
  if (!elements.empty())
    stream.read(elements.data());
  return stream;
}

template <class T> std::vector<T> elementsOf(const brook::stream &stream) {
  std::vector<T> elements(stream.size());
  if (!elements.empty())
    stream.write(elements.data());
  return elements;
}

/// Elements whose every byte is random.
template <class T> std::vector<T> randomElements(size_t count) {
  std::mt19937 engine(count);
  std::vector<T> elements(count);
  auto *bytes = reinterpret_cast<unsigned char *>(elements.data());
  for (size_t i = 0; i < count * sizeof(T); ++i)
    bytes[i] = engine();
  return elements;
}

/// Numbers of many sizes, whose sum depends on its grouping.
template <class T> std::vector<T> randomReals(size_t count) {
  std::vector<T> reals;
  reals.reserve(count);
  for (const int bits : randomElements<int>(count))
    reals.push_back(static_cast<T>(bits) / (3 << (bits & 15)));
  return reals;
}

/// Bit for bit, so that NaNs and the signs of zeros count.
template <class T> void checkHolds(const brook::stream &stream, const std::vector<T> &expected) {
  const std::vector<T> actual = elementsOf<T>(stream);
  REQUIRE(actual.size() == expected.size());
  const auto *got = reinterpret_cast<const unsigned char *>(actual.data());
  const auto *wanted = reinterpret_cast<const unsigned char *>(expected.data());
  const size_t bytes = actual.size() * sizeof(T);
  const size_t rightBytes = std::mismatch(got, got + bytes, wanted).first - got;
  const size_t rightElements = rightBytes / sizeof(T);
  CHECK(rightElements == expected.size());
}

/// Around the sizes of vectors, runs and tiles. A simulator sets LONGEST_STREAM to save time.
inline std::vector<size_t> lengths() {
  std::vector<size_t> all{0,    1,    2,    15,   16,   17,    33,    1000,  1792,
                          3840, 3841, 8192, 8193, 9000, 16385, 70001, 300007};
  if (const char *longest = std::getenv("LONGEST_STREAM"))
    std::erase_if(all, [&](size_t length) { return length > std::stoul(longest); });
  return all;
}

/// A stream whose errors wait to be read.
template <class T> brook::Stream<T> recording(unsigned length) { return {1, &length}; }

inline void checkFails(const brook::stream &stream, const char *cause) {
  CHECK(stream.error() == BR_ERROR_KERNEL);
  CHECK(stream.errorLog() == doctest::Contains(cause));
}
