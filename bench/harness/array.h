// Host data for workloads: aligned, and filled on all cores from a seed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace bench {

/// Uninitialised memory that starts on a page.
std::shared_ptr<void> allocateOnHost(size_t bytes);

template <class T> class Array {
public:
  /// Element i is make(i).
  template <class Make>
  Array(size_t count, Make make) : memory(allocateOnHost(count * sizeof(T))), count(count) {
    T *items = data();
#pragma omp parallel for schedule(guided)
    for (size_t i = 0; i < count; i++)
      items[i] = make(i);
  }

  T *data() const { return static_cast<T *>(memory.get()); }
  size_t size() const { return count; }
  size_t bytes() const { return count * sizeof(T); }
  T &operator[](size_t i) const { return data()[i]; }

private:
  std::shared_ptr<void> memory;
  size_t count;
};

/// SplitMix64, indexed.
inline uint32_t randomBits(uint32_t seed, size_t i) {
  uint64_t z = (i + (uint64_t{seed} << 40)) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return static_cast<uint32_t>(z >> 32);
}

template <class T> Array<T> randomIntegers(size_t count, uint32_t seed) {
  return {count, [=](size_t i) { return static_cast<T>(randomBits(seed, i)); }};
}

inline Array<float> randomFloats(size_t count, uint32_t seed, float low, float high) {
  return {count, [=](size_t i) { return low + (high - low) * 0x1p-32f * randomBits(seed, i); }};
}

/// Odd numbers from -7 to 7. Their sums are exact in any order, and miss no element unnoticed.
inline Array<float> smallNumbers(size_t count, uint32_t seed) {
  return {count, [=](size_t i) { return static_cast<float>(randomBits(seed, i) % 8 * 2) - 7; }};
}

} // namespace bench
