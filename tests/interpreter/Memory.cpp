#include "tests/interpreter/Memory.h"

#include <cstring>

namespace brcc::interpreter {

bool Memory::Users::raceWith(const Actor &actor, uint32_t now) const {
  return group != none && (group != actor.group || (epoch == now && member != actor.member));
}

void Memory::Users::add(const Actor &actor, uint32_t now) {
  if (group == none || (group == actor.group && epoch != now))
    *this = {actor.group, actor.member, now};
  else if (group != actor.group)
    group = several;
  else if (member != actor.member)
    member = several;
}

void Memory::noteUse(Use use, History &byte, const Actor &actor, const std::string &name) const {
  uint32_t now = space == ir::Space::Group ? actor.localEpoch : actor.globalEpoch;
  if (byte.writers.raceWith(actor, now) ||
      (use != Use::Read && byte.readers.raceWith(actor, now)) ||
      (use != Use::Atomic && byte.atomics.raceWith(actor, now)))
    stop("work-items race on '", name, '\'');
  (use == Use::Read    ? byte.readers
   : use == Use::Write ? byte.writers
                       : byte.atomics)
      .add(actor, now);
}

std::byte *Memory::use(Use use, int64_t offset, uint64_t size, const Actor &actor,
                       const std::string &name) {
  if (offset < 0 || offset + size > buffer.bytes.size())
    stop("an access to '", name, "' is out of range");
  if (use != Use::Peek && (space == ir::Space::Group || space == ir::Space::Global)) {
    history.resize(buffer.bytes.size());
    for (History &byte : std::span(history).subspan(offset, size))
      noteUse(use, byte, actor, name);
  }
  if (use == Use::Write)
    std::memset(&buffer.isSet[offset], 1, size);
  return &buffer.bytes[offset];
}

void Memory::requireSet(uint64_t offset, uint64_t size, const std::string &name) const {
  if (std::memchr(&buffer.isSet[offset], 0, size))
    stop('\'', name, "' is read before it is set");
}

void Memory::unset(uint64_t offset, uint64_t size) { std::memset(&buffer.isSet[offset], 0, size); }

} // namespace brcc::interpreter
