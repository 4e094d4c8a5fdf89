// Sizes that govern buffers, transfers and the queue.
#pragma once

#include <cstddef>

namespace brook::detail::tuning {

inline constexpr size_t KiB = 1024;
inline constexpr size_t MiB = 1024 * KiB;

/// The host runs at most twice this many commands ahead of the device.
inline constexpr unsigned backlogCommands = 4096;
/// Enough for a kernel that swaps two streams back and forth.
inline constexpr size_t readyArgumentSets = 4;
/// A launch of this many work-items is sent to the device at once.
inline constexpr size_t flushItems = 1 << 14;
/// After so many smaller ones in a row, a GPU gets the next from another thread.
inline constexpr unsigned launchesBeforeCourier = 32;

/// Buffers above this size are rounded up by at most 1/32, so that near sizes share a pool entry.
inline constexpr size_t exactBufferBytes = 64 * KiB;
/// Idle buffers that may stay in the pool while new ones are made.
inline constexpr size_t idleAllowanceBytes = 16 * MiB;
inline constexpr size_t mostIdleBuffers = 256;
/// The pool keeps at most this fraction of the device's memory idle.
inline constexpr size_t idleMemoryDivisor = 4;

inline constexpr size_t hugePageBytes = 2 * MiB;
/// Successive buffers on a CPU start this far apart, so that their elements use different cache
/// sets.
inline constexpr size_t staggerBytes = 4 * KiB + 384;
inline constexpr size_t staggerSteps = 8;

/// An upload up to this size is copied aside, so the host need not wait for the queue.
inline constexpr size_t deferredUploadBytes = 256 * KiB;
inline constexpr size_t deferredTotalBytes = 16 * MiB;
/// A download up to this size comes from a GPU through pinned memory. NVIDIA's driver takes 30
/// microseconds longer over one into ordinary memory.
inline constexpr size_t pinnedDownloadBytes = 64 * KiB;
/// A transfer from this size is shared among threads, and on a GPU goes through pinned memory.
inline constexpr size_t parallelTransferBytes = 4 * MiB;
inline constexpr size_t stagingChunkBytes = 2 * MiB;
inline constexpr unsigned mostTransferThreads = 8;

} // namespace brook::detail::tuning
