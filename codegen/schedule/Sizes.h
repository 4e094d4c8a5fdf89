// The sizes that a dispatch takes as arguments, and so may follow its shape without a new build.
#pragma once

#include "codegen/schedule/Schedule.h"
#include "codegen/schedule/Target.h"

#include <utility>

namespace brcc::sizes {

/// An output of this size would not stay in a CPU's cache.
constexpr geometry::Word uncachedBytes = 16 << 20;

/// For a schedule that leaves the size of its groups free.
geometry::Range freeRange(const Target &target, const Schedule &schedule,
                          const geometry::Size3 &items);

/// The columns and rows that one work-item of a chunked map takes.
std::pair<geometry::Word, geometry::Word> chunkOf(const Target &target, const Schedule &schedule,
                                                  const geometry::Shape &extent);

} // namespace brcc::sizes
