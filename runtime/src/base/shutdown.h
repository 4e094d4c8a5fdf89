// The order of events at exit. Devices are never destroyed, so static streams may die at any time.
#pragma once

#include <functional>

namespace brook::detail {

/// Registers a wait for a device's queue. Drivers crash if their own static objects are destroyed
/// while they compile or run a kernel, so this runs before any static destructor.
void drainAtExit(std::function<void()> drain);

/// An exit() from a thread that never used a device can drain only in an atexit handler, and those
/// run newest first. Call this after a driver may have made static objects.
void drainBeforeExistingStatics();

/// Call before enqueuing work. Returns true if the thread's drain has already run, so that nothing
/// may be left in flight.
bool threadIsExiting();

/// Call before a driver is loaded. Its threads do not survive a fork.
void watchForForks();
/// Whether this process was forked after that, so that it must leave the drivers alone.
bool isForkedChild();
void refuseInForkedChild();

/// Registers a report to print after the program's static destructors.
void reportAtExit(void (*report)());

/// Registers what comes after all reports.
void endWith(void (*last)());

/// Makes the exit status 1, whatever the program returns.
void failAtExit();

[[noreturn]] void exitWithFailure();

} // namespace brook::detail
