// How the runtime fails and speaks. An Error never leaves a public function.
#pragma once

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

/// The message of the exception that is being handled.
std::string currentCause();

/// Writes "brook: " and a line to stderr, after what the program has written to stdout.
void say(const std::string &line);

/// Prints an error and exits with status 1.
[[noreturn]] void fatal(const std::string &message);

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
