// The way of one call: check it, bind it, run it, commit its results, or deliver its error.
#pragma once

#include "launch/domain.h"

namespace brook::detail {

/// An error that no stream keeps. Whoever catches it ends the program.
struct Unhandled {
  std::string message;
};

/// Throws if the call is wrong.
CheckedCall check(Call &call, const DomainRequest &request);

bool readsStreamWithError(const Call &call);

// These throw Unhandled.
/// Runs the call by itself, unless an input has an error, which its results then have too.
void runAlone(const CheckedCall &checked);
void propagateErrors(const Call &call);
/// Gives the exception that is being handled to the streams that the call should have written, or
/// else to those that it reads.
void deliverCurrentError(const Call &call);

} // namespace brook::detail
