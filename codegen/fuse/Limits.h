// Where fusing would lose, or would not fit a device. Both functions throw Declined.
#pragma once

#include "codegen/fuse/Footprint.h"

namespace brcc::fusion {

/// A reduction of more elements takes a second dispatch.
constexpr geometry::Word longestInOneStep = 8192;

/// Also sets the group's `sharing`. `facts` has one for each member.
void checkLimits(Group &group, std::span<const CallFacts> facts, const Target &target);

/// Chooses the piece of a group of Kind::Rows.
void cutRows(Group &group, const Target &target);

} // namespace brcc::fusion
