#pragma once

#include "generator/node.h"

#include <functional>

namespace fuzz {

/// Makes `root` shorter, a step at a time, for as long as some step leaves it failing.
void shrink(Node &root, const std::function<bool(const Node &)> &stillFails);

} // namespace fuzz
