// Compares a stream with what plain C++ computes for each element.
#pragma once

#include <brook/brook.h>

#include <cstdio>
#include <cstring>
#include <vector>

inline unsigned nextRandom() {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return static_cast<unsigned>(state >> 33);
}

template <class T, class Make> std::vector<T> fill(const brook::stream &stream, Make make) {
  std::vector<T> data(stream.size());
  for (size_t i = 0; i < data.size(); ++i)
    data[i] = make(static_cast<int>(i));
  streamRead(stream, data.data());
  return data;
}

/// Prints how many elements have exactly the expected bits.
template <class T, class Expect>
void compare(const char *what, const brook::stream &stream, Expect expect) {
  std::vector<T> data(stream.size());
  streamWrite(stream, data.data());
  size_t equal = 0;
  for (size_t i = 0; i < data.size(); ++i) {
    const T expected = expect(static_cast<int>(i));
    equal += std::memcmp(static_cast<const void *>(&expected), &data[i], sizeof(T)) == 0;
  }
  std::printf("%s: %zu of %zu\n", what, equal, data.size());
}
