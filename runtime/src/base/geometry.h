// Shapes, positions and views. All run x, y, z, w, where x is the fastest dimension.
#pragma once

#include <brook/abi.h>

#include <array>
#include <string>

namespace brook::detail {

using abi::View;
using abi::Word;
using Shape = std::array<Word, 4>;

inline constexpr Shape oneElement{1, 1, 1, 1};

constexpr Word divideUp(Word value, Word divisor) { return (value + divisor - 1) / divisor; }
constexpr Word roundUp(Word value, Word step) { return divideUp(value, step) * step; }

inline Shape shapeOf(const View &view) { return std::to_array(view.extent); }
inline Word countOf(const Shape &shape) { return shape[0] * shape[1] * shape[2] * shape[3]; }
inline Word countOf(const View &view) { return countOf(shapeOf(view)); }
inline Shape rowOf(Word count) { return {count, 1, 1, 1}; }

inline void store(Word (&destination)[4], const Shape &shape) {
  for (unsigned axis = 0; axis < 4; ++axis)
    destination[axis] = shape[axis];
}

inline View denseView(const Shape &shape) {
  const Word plane = shape[0] * shape[1];
  return {0, {shape[0], shape[1], shape[2], shape[3]}, {shape[0], plane, plane * shape[2]}, 0};
}

/// The element of the buffer at a position of the view.
inline Word elementAt(const View &view, const Shape &position) {
  return view.offset + position[0] + position[1] * view.stride[0] + position[2] * view.stride[1] +
         position[3] * view.stride[2];
}

/// One past the last element of the buffer that the view holds.
inline Word endOf(const View &view) {
  const Word *extent = view.extent;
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
Shape positionOf(Word number, const Shape &shape);
View subView(const View &view, const Shape &start, const Shape &shape);
/// Whether two views of a dense buffer of `shape` share an element.
bool overlap(const View &a, const View &b, const Shape &shape);
/// The position of an input that a position of the launch reads.
Word resized(Word position, Word inputExtent, Word launchExtent);
/// The dimensions up to the last whose extent is not 1; at least one.
unsigned leastRank(const Shape &shape);

/// "<4, 6>", as a program declares it.
std::string formatShape(const Shape &shape, unsigned rank = 0);
/// "[2][5]", as C would index it.
std::string formatPosition(const Shape &position, const Shape &shape);

} // namespace brook::detail
