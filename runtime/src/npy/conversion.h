// From one layout of an element's numbers to another.
#pragma once

#include "npy/element.h"

#include <cstddef>

namespace brook::detail::npy {

class Conversion {
public:
  /// Matches fields by their names. Throws unless the file's items hold just the element's numbers;
  /// for a vector, those of one component.
  Conversion(const Dtype &stored, const Element &wanted);

  /// Whether the bytes of an item are right as they are.
  bool isIdentity() const;
  /// Converts `count` adjacent items to places `stride` bytes apart. It writes no padding.
  void run(const std::byte *from, std::byte *to, Word count, Word stride) const;

private:
  enum class Change { None, Reverse2, Reverse4, Reverse8, ToBool };

  /// Adjacent numbers that change in the same way.
  struct Move {
    Word from, to, bytes;
    Change change;
  };

  void add(const Dtype &stored, Word from, const Dtype &wanted, Word to, Word count);

  Word storedSize_, wantedSize_;
  std::vector<Move> moves_;
};

} // namespace brook::detail::npy
