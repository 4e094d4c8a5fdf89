#pragma once

#include "generator/dice.h"
#include "generator/node.h"

namespace fuzz::cxx {

/// Namespaces that declare one name many times. Adds to `probes` calls that tell which declaration
/// a use of it finds. Every name starts with `prefix`.
Node randomNamespaces(Dice &dice, const std::string &prefix, std::vector<std::string> &probes);

} // namespace fuzz::cxx
