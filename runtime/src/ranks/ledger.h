// What a rank has sent, and why, for BRT_PROFILE.
#pragma once

#include "ranks/team.h"

#include <map>

namespace brook::detail::ranks {

/// Reads as "halos of 'u' for step, because ...". The last two may be null.
struct Purpose {
  const char *what;
  const char *operation;
  const char *stream = nullptr;
  const char *reason = nullptr;
};

class Ledger {
public:
  /// Every rank counts each occasion, whether or not it sends.
  void countOccasion(const Purpose &purpose);
  void countMessages(const Purpose &purpose, Word messages, Word bytesOfEach);
  void countOverlap() { ++overlaps_; }
  /// Memory on a device that holds parts of streams.
  void countMemory(int64_t bytes);
  void noteDevice(const std::string &name);

  /// A round. Gives the lines of the report on all ranks.
  std::string report(Team &team) const;

private:
  struct Totals {
    Word occasions = 0, messages = 0, bytes = 0;
  };

  std::map<std::string, Totals> rows_;
  std::string devices_;
  Word overlaps_ = 0;
  std::atomic<int64_t> held_ = 0, mostHeld_ = 0;
};

} // namespace brook::detail::ranks
