// Spreading a program over the ranks of an MPI job. This header needs no MPI.
#ifndef BROOK_RANKS_H
#define BROOK_RANKS_H

/// What Open MPI's MPI_Comm points to.
struct ompi_communicator_t;

namespace brook {
namespace detail {

void distributeOverJob();
void distributeOver(ompi_communicator_t *communicator);
unsigned numberOfRank();
unsigned countOfRanks();

} // namespace detail

// As in Algorithms.h, these give way to a program's own names.
namespace brook_library {

#ifndef distribute
/// Spreads all streams and calls over the ranks of a communicator, which must each call this
/// before their first stream, and then make the same calls.
template <int &...> void distribute(ompi_communicator_t *communicator) {
  detail::distributeOver(communicator);
}
/// The same for all ranks of the job. It starts MPI, unless the program has.
template <int &...> void distribute() { detail::distributeOverJob(); }
#endif

#ifndef thisRank
/// From 0, which is also the answer if the program is not distributed.
template <int &...> unsigned thisRank() { return detail::numberOfRank(); }
#endif
#ifndef rankCount
template <int &...> unsigned rankCount() { return detail::countOfRanks(); }
#endif

} // namespace brook_library

using namespace brook_library;

} // namespace brook

#endif
