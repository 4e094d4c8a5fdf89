// Host data for workloads: aligned, and filled on all cores from a seed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace bench {

/// Slowest first, as in a stream's declaration.
using Extents = std::vector<int>;

inline size_t countOf(const Extents &extents) {
  size_t count = 1;
  for (const int extent : extents)
    count *= extent;
  return count;
}

/// Uninitialised memory that starts on a page.
std::shared_ptr<void> allocateOnHost(size_t bytes);

template <class T> class Array {
public:
  /// Element i, in row-major order, is make(i).
  template <class Make>
  Array(Extents extents, Make make)
      : extents(std::move(extents)), count(countOf(this->extents)),
        memory(allocateOnHost(bytes())) {
    T *items = data();
#pragma omp parallel for schedule(guided) if (count > 64)
    for (size_t i = 0; i < count; i++)
      items[i] = make(i);
  }
  template <class Make> Array(size_t count, Make make) : Array(Extents(1, count), make) {}

  T *data() const { return static_cast<T *>(memory.get()); }
  size_t size() const { return count; }
  size_t bytes() const { return count * sizeof(T); }
  T &operator[](size_t i) const { return data()[i]; }

  Extents extents;

private:
  size_t count;
  std::shared_ptr<void> memory;
};

/// SplitMix64, indexed.
inline uint32_t randomBits(uint32_t seed, size_t i) {
  uint64_t z = (i + (uint64_t{seed} << 40)) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return static_cast<uint32_t>(z >> 32);
}

/// An odd number from -7 to 7. Sums of these are exact in any order, and miss no term unnoticed.
inline float smallNumber(uint32_t seed, size_t i) {
  return static_cast<float>(randomBits(seed, i) % 8 * 2) - 7;
}

// `size` is a count or Extents.

template <class T> Array<T> randomIntegers(const auto &size, uint32_t seed) {
  return Array<T>(size, [=](size_t i) { return static_cast<T>(randomBits(seed, i)); });
}

Array<float> randomFloats(const auto &size, uint32_t seed, float low, float high) {
  return Array<float>(
      size, [=](size_t i) { return low + (high - low) * 0x1p-32f * randomBits(seed, i); });
}

Array<float> smallNumbers(const auto &size, uint32_t seed) {
  return Array<float>(size, [=](size_t i) { return smallNumber(seed, i); });
}

} // namespace bench
