#pragma once

#include "codegen/schedule/Schedule.h"

namespace brcc {

/// What a fast schedule does, in a line for users.
std::string inWords(const Schedule &schedule);

} // namespace brcc
