#include "base/shutdown.h"

#include "base/error.h"

#include <pthread.h>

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
  std::vector<void (*)()> reports, endings;
};

Registry &registry() {
  static auto &instance = *new Registry;
  return instance;
}

std::atomic<bool> forked;

template <class List> void runAll(const List &list) {
  // The work and the reports are the parent's.
  if (forked)
    return;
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
  runAll(registry().endings);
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

void watchForForks() {
  pthread_atfork(nullptr, nullptr, [] {
    forked = true;
    failed = false;
  });
}

bool isForkedChild() { return forked.load(std::memory_order_relaxed); }

void refuseInForkedChild() {
  if (isForkedChild())
    fail("an OpenCL device cannot be used after fork(); fork before the first stream is made, or "
         "exec a new program");
}

void reportAtExit(void (*report)()) {
  const std::lock_guard lock(registry().mutex);
  registry().reports.push_back(report);
}

void endWith(void (*last)()) {
  const std::lock_guard lock(registry().mutex);
  registry().endings.push_back(last);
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
