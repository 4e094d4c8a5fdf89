// What a rank has been asked to do since the ranks last agreed.
#pragma once

#include "base/backend.h"

#include <functional>
#include <utility>

namespace brook::detail::ranks {

/// One call, with all that must be the same on every rank.
class Entry {
public:
  /// `action` follows the words "rank 2", as in "fills a stream".
  explicit Entry(std::string action) : action_(std::move(action)) {}
  Entry(const char *action, const Shape &shape) : action_(action), shape_(shape) { add(shape); }
  /// `dataOf` gives a parameter's constant or host array, if it has one.
  Entry(const Kernel &kernel, const Domain &domain,
        const std::function<const void *(unsigned)> &dataOf);

  template <class T> Entry &add(const T &value) {
    static_assert(std::has_unique_object_representations_v<T>);
    details_.append(reinterpret_cast<const char *>(&value), sizeof value);
    return *this;
  }
  /// Leaves out padding, and so all of a struct whose fields are not known.
  Entry &addElements(const abi::ElementType &type, const void *data, Word count);

  /// For messages alone.
  Entry &withNote(std::string note) {
    note_ = std::move(note);
    return *this;
  }

  /// It is never above INT64_MAX.
  Word hash(Word before) const;
  std::string describe() const;

private:
  std::string action_, details_, note_;
  std::optional<Shape> shape_;
  const Kernel *kernel_ = nullptr;
  std::vector<std::pair<unsigned, Bytes>> constants_;
};

class Journal {
public:
  void add(Entry entry);
  void clear();
  size_t size() const { return entries_.size(); }
  /// Of all entries ever.
  Word hash() const { return hash_; }
  std::string describeLast() const;

  std::string serialised() const;
  /// Names the first call in which the serialised journals of the ranks differ.
  static std::string describeDifference(const std::vector<std::string> &journals);

private:
  std::vector<std::pair<Word, Entry>> entries_;
  /// The last one that was cleared.
  Entry last_{"starts"};
  Word hash_ = 0;
};

} // namespace brook::detail::ranks
