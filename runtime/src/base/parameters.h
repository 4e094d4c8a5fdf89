// Questions about a kernel's descriptor.
#pragma once

#include "base/geometry.h"

#include <optional>
#include <string>

namespace brook::detail {

using abi::Role;

/// Each element reads one place of it.
constexpr bool isInput(Role role) { return role == Role::Input || role == Role::Iterator; }
/// Each element writes one place of it.
constexpr bool isOutput(Role role) { return role == Role::Output || role == Role::VoutCursor; }
constexpr bool isScatter(Role role) {
  return role == Role::Scatter || role == Role::VoutItems || role == Role::VoutTickets;
}
constexpr bool isRead(Role role) { return isInput(role) || role == Role::Gather; }
constexpr bool isWritten(Role role) {
  return isOutput(role) || isScatter(role) || role == Role::Reduce;
}
constexpr bool isPassedByCaller(Role role) { return role <= Role::Vout; }

inline std::optional<unsigned> findParameter(const abi::Kernel &kernel, Role role) {
  for (unsigned i = 0; i < kernel.parameters.size; ++i)
    if (kernel.parameters[i].role == role)
      return i;
  return std::nullopt;
}

/// The hidden parameter with this role that belongs to a vout.
inline std::optional<unsigned> findPart(const abi::Kernel &kernel, unsigned vout, Role role) {
  for (unsigned i = 0; i < kernel.parameters.size; ++i)
    if (kernel.parameters[i].role == role && kernel.parameters[i].source == vout)
      return i;
  return std::nullopt;
}

inline bool isReduction(const abi::Kernel &kernel) {
  return findParameter(kernel, Role::Reduce).has_value();
}

inline Word groupSizeOf(const abi::Kernel &kernel) {
  return Word{kernel.groupSize[0]} * kernel.groupSize[1] * kernel.groupSize[2];
}

/// Its groups are runs of elements in row-major order, not tiles.
inline bool hasLinearGroups(const abi::Kernel &kernel) {
  return kernel.groupSize[1] == 1 && kernel.groupSize[2] == 1;
}

inline std::string formatKernel(const abi::Kernel &kernel) {
  return std::string("kernel '") + kernel.name + "' (" + kernel.file + ':' +
         std::to_string(kernel.line) + ')';
}

} // namespace brook::detail
