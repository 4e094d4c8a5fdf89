#pragma once

#include "ir/Type.h"

namespace brcc {

/// One line of C++ for namespace scope. It defines the object `objectName`, which tells the runtime
/// the names and places of a struct's fields.
std::string describeFields(const ir::Record &record, const std::string &objectName);

} // namespace brcc
