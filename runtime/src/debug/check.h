// BRT_CHECK's reports, and failed assertions.
#pragma once

#include "base/backend.h"

namespace brook::detail {

/// Arranges the closing line, if checking is on.
void startChecking();

/// Prints each site's first error and keeps its notes for the end. Throws for a failed assertion or
/// an endless loop, since the launch's results mean nothing then.
void reportFindings(const Kernel &kernel, const Shape &shape, const std::vector<Finding> &findings);

/// Prints a legal but suspect thing, unless it has been printed. The exit status stays.
void reportWarning(const Kernel &kernel, const std::string &message);
/// Reports a mistake of host code.
void reportHostError(const std::string &message);

// These report a read of a stream that was never written, if checking is on.
void reportUnwritten(const Kernel &kernel, unsigned parameter, const std::string &stream);
void reportUnwritten(const char *reader, const std::string &stream);

} // namespace brook::detail
