// Which positions a launch covers.
#pragma once

#include "launch/call.h"

namespace brook::detail {

/// What domainOffset() and domainSize() asked for.
struct DomainRequest {
  std::optional<Shape> offset;
  std::optional<Shape> size;
};

/// Returns the calling thread's request for a kernel and forgets it.
DomainRequest takeDomainRequest(const Kernel &kernel);

/// The stream whose shape the launch takes.
std::optional<unsigned> shapeSource(const Call &call);

/// Throws if the shapes of the arguments, the request and the kernel's groups do not fit together.
Domain domainOf(const Call &call, const DomainRequest &request);

/// A reduction's positions have the largest extent among its inputs in each dimension.
Domain reductionDomain(const Call &call);

/// The shape of one of a reduction's results, in the dimensions of its positions.
Shape reductionBlocks(const Call &call, const Shape &shape, unsigned result);

} // namespace brook::detail
