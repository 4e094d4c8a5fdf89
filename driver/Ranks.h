#pragma once

#include "driver/Processes.h"

namespace brcc {

/// The command that has mpirun start a program on so many ranks. `command` starts with the name
/// that the program is to see.
Words commandForRanks(unsigned ranks, const std::string &program, const Words &command);

} // namespace brcc
