// What a launch that takes tickets has pushed. ir::Role::VoutTickets describes their words.
#pragma once

#include "base/backend.h"

#include <climits>

namespace brook::detail {

/// The counter, and the word that is set if it wraps.
inline constexpr Word ticketHeaderWords = 2;
inline constexpr Word mostPushes = UINT_MAX - 1;

Word pushesTo(const Launch &launch, unsigned vout);
/// What a run pushed to a vout; nothing if that did not all fit.
std::optional<Region> itemsInOrder(const Launch &launch, unsigned vout);

[[noreturn]] void refusePushes(const Parameter &vout);

} // namespace brook::detail
