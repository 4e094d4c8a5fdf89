// What lets a program go on after a call has thrown a brook::Error.
#pragma once

#include "launch/call.h"

#include <set>

namespace brook::detail {

/// While one lives, a waiting call that fails on this thread does not stop the others: those that
/// depend on its results are skipped, and the rest run.
class HeldFailure {
public:
  HeldFailure();
  HeldFailure(const HeldFailure &) = delete;
  HeldFailure &operator=(const HeldFailure &) = delete;
  ~HeldFailure();

  /// False if the thread has none. Only one failure can be thrown, so any other is printed.
  static bool hold(const Call &call, const std::string &message);
  /// Whether the call reads what a failed one should have written.
  static bool spoils(const Call &call);
  /// If so, its own results are missing too.
  static void passOn(const Call &call);

  std::optional<std::string> message;

private:
  void spoilResultsOf(const Call &call);

  HeldFailure *outer_;
  std::set<const Storage *> spoiled_;
  std::set<std::string> printed_;
};

/// An assertion, a check or a comparison fails only after its kernel has written. This keeps copies
/// of the outputs meanwhile, if the program wants exceptions.
class Undo {
public:
  void save(const Call &call);
  void restore() const;

private:
  struct Copy {
    Region place, contents;
  };

  std::vector<Copy> copies_;
};

} // namespace brook::detail
