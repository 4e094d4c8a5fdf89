// Calls that are legal, but seldom what was meant.
#pragma once

#include "launch/domain.h"

namespace brook::detail {

/// Warns once of each. Some are looked for only under BRT_CHECK.
void warnAboutShapes(const Call &call, const Domain &domain, const DomainRequest &request);

} // namespace brook::detail
