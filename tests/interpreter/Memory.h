// Bytes that know whether they are set, and who has touched them.
#pragma once

#include "support/Text.h"
#include "tests/interpreter/Interpreter.h"

namespace brcc::interpreter {

template <class... Parts> [[noreturn]] void stop(const Parts &...parts) {
  throw Fault(cat(parts...));
}

/// A work-item, between two barriers.
struct Actor {
  uint32_t group, member;
  /// The barriers so far that order local memory, and global memory.
  uint32_t localEpoch = 0, globalEpoch = 0;
};

enum class Use : uint8_t {
  Read,
  /// A load in lanes from a scatter. Lanes that are masked off read what others write, and drop it.
  Peek,
  Write,
  Atomic,
};

class Memory {
public:
  Memory(Buffer &buffer, ir::Space space) : buffer(buffer), space(space) {}

  /// Checks the range and the races, and marks what is written as set.
  std::byte *use(Use use, int64_t offset, uint64_t size, const Actor &actor,
                 const std::string &name);
  void requireSet(uint64_t offset, uint64_t size, const std::string &name) const;
  void unset(uint64_t offset, uint64_t size);
  /// For the next group.
  void forgetUses() { history.clear(); }

private:
  /// Those who have used a byte in one way, since it was last ordered.
  struct Users {
    static constexpr uint32_t none = ~0U, several = ~1U;
    uint32_t group = none, member = none, epoch = 0;

    bool raceWith(const Actor &actor, uint32_t now) const;
    void add(const Actor &actor, uint32_t now);
  };
  struct History {
    Users readers, writers, atomics;
  };

  void noteUse(Use use, History &byte, const Actor &actor, const std::string &name) const;

  Buffer &buffer;
  const ir::Space space;
  std::vector<History> history;
};

} // namespace brcc::interpreter
