#include "base/error.h"

#include "base/shutdown.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <iomanip>
#include <memory>
#include <mutex>

namespace brook::detail {
namespace {

std::atomic<bool> throwing, silenced;
std::atomic<void (*)(const std::string &)> listener;
/// It owns the string.
std::atomic<std::string *> keptFailure;

std::unique_ptr<std::string> takeKeptFailure() {
  return std::unique_ptr<std::string>(keptFailure.load() ? keptFailure.exchange(nullptr) : nullptr);
}

void printKeptFailure() {
  if (const auto message = takeKeptFailure()) {
    say("error: " + *message);
    failAtExit();
  }
}

} // namespace

std::string currentCause() {
  try {
    throw;
  } catch (const brook::Error &) {
    throw;
  } catch (const std::bad_alloc &) {
    return "the host is out of memory";
  } catch (const std::exception &error) {
    return error.what();
  }
}

void listenToMessages(void (*listen)(const std::string &), bool quiet) {
  listener = listen;
  silenced = quiet;
}

bool isQuiet() { return silenced; }

void say(const std::string &line) {
  if (const auto listen = listener.load(); listen && !isForkedChild())
    listen(line);
  if (isQuiet() && !isForkedChild())
    return;
  std::fflush(stdout);
  std::fprintf(stderr, "brook: %s\n", line.c_str());
}

bool throwsErrors() { return throwing.load(std::memory_order_relaxed); }

void fatal(const std::string &message) {
  if (throwsErrors())
    throw brook::Error(message.c_str());
  say("error: " + message);
  exitWithFailure();
}

void reportFinding(const std::string &line, bool isNew) {
  if (throwsErrors())
    fatal(line);
  failAtExit();
  if (isNew)
    say(line);
}

void keepForNextCall(const std::string &message) {
  static std::once_flag once;
  std::call_once(once, reportAtExit, printKeptFailure);
  auto kept = std::make_unique<std::string>(message);
  if (std::string *none = nullptr; keptFailure.compare_exchange_strong(none, kept.get()))
    std::ignore = kept.release();
  else
    say("error: " + message);
}

void throwKeptFailure() {
  // What a forked child finds here is its parent's.
  if (const auto message = takeKeptFailure(); message && !isForkedChild())
    fatal(*message);
}

std::string counted(unsigned long long count, const char *one, const char *many) {
  return text(count, ' ', count == 1 ? one : many);
}

std::string formatBytes(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  return text(std::setprecision(4), bytes, ' ', units[unit]);
}

std::string needsGraphics(const std::string &feature) {
  return feature + " needs Direct3D or OpenGL interoperation, which brcc does not support";
}

} // namespace brook::detail

namespace brook {

Error::Error(const char *message) {
  const auto shared = std::make_shared<const std::string>(message);
  owner_ = std::make_exception_ptr(shared);
  message_ = shared->c_str();
}

const char *Error::what() const noexcept { return message_; }

bool throwErrors(bool throws) noexcept { return detail::throwing.exchange(throws); }

} // namespace brook
