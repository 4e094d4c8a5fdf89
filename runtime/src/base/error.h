// How the runtime fails and speaks. A detail::Error is a cause, and never leaves a public function.
// A brook::Error is a whole message on its way to the program.
#pragma once

#include <brook/Error.h>
#include <brook/ErrorCodes.h>

#include <sstream>
#include <stdexcept>
#include <string>

namespace brook::detail {

template <class... Parts> std::string text(const Parts &...parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

template <class... Parts> [[noreturn, gnu::cold]] void fail(const Parts &...parts) {
  throw Error(text(parts...));
}

/// The message of the exception that is being handled. A brook::Error is thrown on instead.
std::string currentCause();

/// Writes "brook: " and a line to stderr, after what the program has written to stdout.
void say(const std::string &line);

/// Shows `listen` each line from here on. A quiet process writes none, and no reports.
void listenToMessages(void (*listen)(const std::string &), bool quiet);
bool isQuiet();

/// Whether the program has called throwErrors(true).
bool throwsErrors();

/// Throws a brook::Error if the program wants that. Else prints the error and exits with status 1.
[[noreturn]] void fatal(const std::string &message);

/// A finding of BRT_CHECK or BRT_VERIFY. Throws it if the program wants that. Else the program goes
/// on and will exit with status 1, and the line is printed if it is new.
void reportFinding(const std::string &line, bool isNew = true);

/// For a failure where nothing may throw. The program's next call throws it, or else it is printed
/// at exit. While one is kept, any other is printed at once.
void keepForNextCall(const std::string &message);
void throwKeptFailure();

/// Runs a public function that has no stream to leave an error in.
template <class Action> auto orExit(const char *function, Action action) {
  std::string cause;
  try {
    return action();
  } catch (const std::exception &) {
    cause = currentCause();
  }
  fatal(text(function, ": ", cause));
}

/// "3 launches" or "1 launch".
std::string counted(unsigned long long count, const char *one, const char *many);
std::string formatBytes(double bytes);
/// Why a feature that rests on a graphics interface is refused.
std::string needsGraphics(const std::string &feature);

} // namespace brook::detail
