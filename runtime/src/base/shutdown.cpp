#include "base/shutdown.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace brook::detail {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<std::function<void()>> drains;
  std::vector<void (*)()> reports;
};

Registry &registry() {
  static auto &instance = *new Registry;
  return instance;
}

template <class List> void runAll(const List &list) {
  const auto snapshot = [&] {
    const std::lock_guard lock(registry().mutex);
    return list;
  };
  for (const auto &action : snapshot())
    action();
}

std::atomic<bool> failed;
std::atomic<bool> exiting;
thread_local bool drained;

struct ThreadDrain {
  ~ThreadDrain() {
    drained = true;
    runAll(registry().drains);
  }
};

[[gnu::destructor]] void afterStaticDestructors() {
  runAll(registry().reports);
  if (failed) {
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  }
}

} // namespace

void drainAtExit(std::function<void()> drain) {
  const std::lock_guard lock(registry().mutex);
  registry().drains.push_back(std::move(drain));
  drainBeforeExistingStatics();
}

void drainBeforeExistingStatics() {
  std::atexit([] {
    exiting = true;
    runAll(registry().drains);
  });
}

bool threadIsExiting() {
  if (drained || exiting)
    return true;
  thread_local const ThreadDrain drain;
  return false;
}

void reportAtExit(void (*report)()) {
  const std::lock_guard lock(registry().mutex);
  registry().reports.push_back(report);
}

void failAtExit() { failed = true; }

void exitWithFailure() {
  // exit() may run only once, and another thread may be failing too.
  const bool late = threadIsExiting();
  if (!exiting.exchange(true) && !late)
    std::exit(EXIT_FAILURE);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

} // namespace brook::detail
