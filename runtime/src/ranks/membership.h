// A process joins its team before it opens a device, and leaves at exit or when MPI ends.
#pragma once

#include "ranks/ledger.h"

namespace brook::detail::ranks {

struct Membership {
  explicit Membership(ompi_communicator_t *communicator) : team(communicator) {}

  Team team;
  Ledger ledger;
  unsigned rankOnMachine = 0;
  /// Those whose calls must run before it leaves.
  std::vector<Backend *> backends;
};

/// Joins if BRT_DISTRIBUTE asks for that, and throws if it cannot. Null unless there are other
/// ranks. From the first call on, the answer stays.
Membership *membership();

/// Joins the ranks of a communicator, or with none those of the whole job. Throws if it is too
/// late.
void joinRanks(std::optional<ompi_communicator_t *> communicator);
ompi_communicator_t *communicatorOfFortran(int handle);

} // namespace brook::detail::ranks
