// What toVector() needs. BROOK_LEAN leaves it out, and brcc adds it to a file that calls
// toVector().
#ifndef BROOK_TO_VECTOR_H
#define BROOK_TO_VECTOR_H

#include <vector>

namespace brook::detail {

template <class T> struct StdVector {
  using Type = std::vector<T>;
};

} // namespace brook::detail

#endif
