#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace brcc {

/// The numbers from `start` up to `end`, such as rows or bytes.
struct Span {
  int64_t start = 0, end = 0;

  int64_t size() const { return std::max<int64_t>(end - start, 0); }
  bool empty() const { return end <= start; }
  bool contains(Span other) const {
    return other.empty() || (start <= other.start && other.end <= end);
  }
  bool touches(Span other) const { return start <= other.end && other.start <= end; }

  Span operator+(int64_t shift) const { return {start + shift, end + shift}; }
  Span operator-(int64_t shift) const { return *this + -shift; }
  Span operator&(Span other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }
  /// The least that holds both.
  Span operator|(Span other) const {
    return other.empty() ? *this
           : empty()     ? other
                         : Span{std::min(start, other.start), std::max(end, other.end)};
  }
  /// The parts before and after `other`, of which either may be empty.
  std::pair<Span, Span> without(Span other) const {
    if (other.empty())
      return {*this, {}};
    return {{start, std::min(end, other.start)}, {std::max(start, other.end), end}};
  }

  auto operator<=>(const Span &) const = default;
};

using Spans = std::vector<Span>;

inline Span hullOf(const Spans &spans) {
  Span hull;
  for (const Span span : spans)
    hull = hull | span;
  return hull;
}

} // namespace brcc
