// The functions of <brook/Ranks.h>.
#include "brook/Ranks.h"
#include "ranks/membership.h"

namespace brook::detail {

void distributeOverJob() {
  orExit("brook::distribute", [] { ranks::joinRanks(std::nullopt); });
}

void distributeOver(ompi_communicator_t *communicator) {
  orExit("brook::distribute", [&] { ranks::joinRanks(communicator); });
}

unsigned numberOfRank() {
  const ranks::Membership *member = orExit("brook::thisRank", ranks::membership);
  return member ? member->team.rank() : 0;
}

unsigned countOfRanks() {
  const ranks::Membership *member = orExit("brook::rankCount", ranks::membership);
  return member ? member->team.size() : 1;
}

} // namespace brook::detail
