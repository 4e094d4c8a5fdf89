#pragma once

#include "base/backend.h"

namespace brook::detail {

/// Writes the lines that a launch's printf calls made to stdout, in the order of its elements.
void printLines(const Kernel &kernel, const Log &log);

/// Has each thread keep its lines, until it takes them.
void capturePrinting(bool captures);
std::string takePrinted();

/// A logged value as a double. `letter` is its entry in Site::values.
double floatingValue(char letter, Word bits);

} // namespace brook::detail
