// Writes and reads a module's MessagePack values, one after another.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace brcc::ir {

/// In bytes. It is well above what the front end allows.
constexpr uint64_t largestType = 1 << 24;

class ValueWriter {
public:
  template <class Number> void number(Number value) { whole(static_cast<uint64_t>(value)); }
  void text(std::string_view value);
  template <class Items, class Write> void list(const Items &items, Write item) {
    number(items.size());
    for (const auto &each : items)
      item(each);
  }

  const std::string &bytes() const { return written; }
  /// For the packer.
  void write(const char *data, size_t size) { written.append(data, size); }

private:
  void whole(uint64_t value);

  std::string written;
};

/// Throws BadModule unless something that every module keeps to holds.
void requireOfModule(bool holds, std::string_view otherwise);

/// Each function throws BadModule if the next value is not what it reads.
class Values {
public:
  explicit Values(std::string_view bytes) : bytes(bytes) {}

  uint64_t number(uint64_t highest = UINT64_MAX);
  bool flag() { return number(1) != 0; }
  /// A place in a list of this size.
  uint64_t below(uint64_t size);
  /// The length of a list, each of whose items takes at least a byte.
  uint64_t length() { return number(bytes.size() - next); }
  std::string_view text();
  bool atEnd() const { return next == bytes.size(); }

private:
  std::string_view bytes;
  size_t next = 0;
};

} // namespace brcc::ir
