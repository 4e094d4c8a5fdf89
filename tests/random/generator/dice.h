#pragma once

#include <initializer_list>
#include <random>
#include <vector>

namespace fuzz {

/// The same choices on every platform, which the standard distributions do not promise. Roll only
/// where C++ fixes the order of evaluation: in separate statements, or within braces.
class Dice {
public:
  explicit Dice(unsigned seed) : engine(seed) {}

  uint64_t bits() { return engine(); }
  int below(size_t count) { return static_cast<int>(engine() % count); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <class T> T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  template <class T> T pick(const std::vector<T> &items) { return items[below(items.size())]; }

  template <class T> void shuffle(std::vector<T> &items) {
    for (size_t i = 1; i < items.size(); i++)
      std::swap(items[i], items[below(i + 1)]);
  }

private:
  std::mt19937_64 engine;
};

} // namespace fuzz
