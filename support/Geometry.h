// Shapes, positions and views. All run x, y, z, w, where x is the fastest dimension.
#pragma once

#include <array>
#include <cstddef>

namespace brcc::geometry {

using Word = unsigned long long;
using Shape = std::array<Word, 4>;

/// Where a stream's elements lie in its buffer, counted in elements.
struct View {
  Word offset;
  Shape extent;
  /// Of y, z and w. That of x is 1.
  std::array<Word, 3> stride;

  bool operator==(const View &) const = default;
};

/// A launch covers `extent` positions from `origin` within `shape`.
struct Domain {
  Shape extent;
  Shape origin;
  Shape shape;

  bool operator==(const Domain &) const = default;
};

using Size3 = std::array<size_t, 3>;

/// The work-items of a dispatch, which are rounded up to whole groups.
struct Range {
  Size3 items;
  Size3 group;
};

inline constexpr Shape oneElement{1, 1, 1, 1};

constexpr Word divideUp(Word value, Word divisor) { return (value + divisor - 1) / divisor; }
constexpr Word roundUp(Word value, Word step) { return divideUp(value, step) * step; }

inline Word countOf(const Shape &shape) { return shape[0] * shape[1] * shape[2] * shape[3]; }
inline Word countOf(const View &view) { return countOf(view.extent); }
inline Shape rowOf(Word count) { return {count, 1, 1, 1}; }

inline View denseView(const Shape &shape) {
  const Word plane = shape[0] * shape[1];
  return {0, shape, {shape[0], plane, plane * shape[2]}};
}

/// The element of the buffer at a position of the view.
inline Word elementAt(const View &view, const Shape &position) {
  return view.offset + position[0] + position[1] * view.stride[0] + position[2] * view.stride[1] +
         position[3] * view.stride[2];
}

/// One past the last element of the buffer that the view holds.
inline Word endOf(const View &view) {
  const Shape &extent = view.extent;
  if (countOf(view) == 0)
    return view.offset;
  return elementAt(view, {extent[0], extent[1] - 1, extent[2] - 1, extent[3] - 1});
}

inline bool isContiguous(const View &view) { return endOf(view) - view.offset == countOf(view); }
inline bool startsDenseBuffer(const View &view) { return endOf(view) == countOf(view); }

/// Moves to the next position in row-major order. Returns false after the last.
inline bool advance(Shape &position, const Shape &shape) {
  for (unsigned axis = 0; axis < 4; ++axis) {
    if (++position[axis] < shape[axis])
      return true;
    position[axis] = 0;
  }
  return false;
}

/// The position with a row-major number. The shape must not be empty.
inline Shape positionOf(Word number, const Shape &shape) {
  Shape position;
  for (unsigned axis = 0; axis < 4; ++axis) {
    position[axis] = number % shape[axis];
    number /= shape[axis];
  }
  return position;
}

inline View subView(const View &view, const Shape &start, const Shape &shape) {
  return {countOf(shape) == 0 ? 0 : elementAt(view, start), shape, view.stride};
}

/// Whether two views of a dense buffer of `shape` share an element.
inline bool overlap(const View &a, const View &b, const Shape &shape) {
  if (countOf(a) == 0 || countOf(b) == 0)
    return false;
  const Shape startA = positionOf(a.offset, shape);
  const Shape startB = positionOf(b.offset, shape);
  for (unsigned axis = 0; axis < 4; ++axis)
    if (startA[axis] >= startB[axis] + b.extent[axis] ||
        startB[axis] >= startA[axis] + a.extent[axis])
      return false;
  return true;
}

} // namespace brcc::geometry
