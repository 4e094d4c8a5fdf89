// The devices of all ranks as one back end. Every rank makes the same calls of it.
#pragma once

#include "base/backend.h"

#include <functional>

namespace brook::detail::ranks {

struct Context;
struct Membership;

/// It is never destroyed.
Backend &distributedOver(Membership &member, Backend &local);
const Context &contextOf(const Backend &distributed);

// These tell the ranks of a call as the program made it, so that a difference can be named.
void noteCall(const Kernel &kernel, const Domain &domain,
              const std::function<const void *(unsigned)> &dataOf);
/// `action` reads as in an Entry.
void noteHostData(const char *action, const Shape &shape, const abi::ElementType &type,
                  const void *elements, Word count);

} // namespace brook::detail::ranks
