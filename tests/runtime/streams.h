// Short ways to make and read streams in tests.
#pragma once

#include <brook/brook.h>

#include <doctest/doctest.h>

#include <numeric>
#include <string>
#include <vector>

using Ints = std::vector<int>;

/// A stream that records its errors. The extents run slowest first.
template <class T> brook::Stream<T> typedStream(std::vector<unsigned> extents) {
  const std::vector<unsigned> dimensions(extents.rbegin(), extents.rend());
  return {static_cast<unsigned short>(dimensions.size()), dimensions.data()};
}

template <class T = int>
brook::Stream<T> streamOf(const std::vector<T> &values, std::vector<unsigned> extents = {}) {
  if (extents.empty())
    extents.push_back(values.size());
  brook::Stream<T> result = typedStream<T>(extents);
  REQUIRE(result.size() == values.size());
  result.read(values.data());
  return result;
}

template <class T = int> std::vector<T> contents(const brook::stream &source) {
  std::vector<T> values(source.size());
  source.write(values.data());
  INFO(std::string(source.errorLog()));
  REQUIRE(source.error() == brook::BR_NO_ERROR);
  return values;
}

inline Ints counting(size_t count, int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline bool failedWith(const brook::stream &source, brook::BRerror code, const char *words) {
  const std::string log = source.errorLog();
  const bool found = source.error() == code && log.find(words) != std::string::npos;
  if (!found)
    MESSAGE("the log is: ", log);
  return found;
}
