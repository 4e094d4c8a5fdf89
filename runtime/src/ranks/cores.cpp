#include "ranks/cores.h"
#include "ranks/mpi.h"

#include <algorithm>
#include <sched.h>
#include <unistd.h>

namespace brook::detail::ranks {
namespace {

struct Seat {
  std::array<char, MPI_MAX_PROCESSOR_NAME> machine;
  cpu_set_t cores;
};

/// Unless it is told otherwise, mpirun binds each of two ranks to one core, and leaves the rest
/// idle.
bool wasBoundUnasked() {
  for (char **each = environ; *each; ++each)
    for (const char *choice : {"OMPI_MCA_hwloc_base_", "OMPI_MCA_rmaps_base_mapping",
                               "OMPI_MCA_rmaps_base_cpus", "OMPI_MCA_orte_rankfile"})
      if (std::string_view(*each).starts_with(choice))
        return false;
  return std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr;
}

cpu_set_t shareOf(const cpu_set_t &cores, int number, int sharers) {
  const int count = CPU_COUNT(&cores), first = count * number / sharers,
            end = std::max(count * (number + 1) / sharers, first + 1);
  cpu_set_t share{};
  for (int core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &cores))
      continue;
    if (seen >= first && seen < end)
      CPU_SET(core, &share);
    ++seen;
  }
  return share;
}

} // namespace

unsigned shareMachine(Team &team) {
  Seat own{};
  int length = 0;
  requireMpi(mpi().Get_processor_name(own.machine.data(), &length));
  const bool knowsCores = sched_getaffinity(team.size() == 2 && wasBoundUnasked() ? getppid() : 0,
                                            sizeof own.cores, &own.cores) == 0;
  const std::vector<Seat> seats = team.gatherValues(own);
  const auto countAmong = [&](unsigned ranks, bool sharesCores) {
    return std::count_if(seats.begin(), seats.begin() + ranks, [&](const Seat &other) {
      return other.machine == own.machine && (!sharesCores || CPU_EQUAL(&other.cores, &own.cores));
    });
  };
  if (const int sharers = countAmong(team.size(), true); knowsCores) {
    const cpu_set_t share = shareOf(own.cores, countAmong(team.rank(), true), sharers);
    // The system balances ranks that outnumber their cores better than a fixed choice would.
    sched_setaffinity(0, sizeof share, sharers > CPU_COUNT(&own.cores) ? &own.cores : &share);
    // PoCL starts a thread for each of the machine's cores. Version 4 renamed its variable.
    for (const char *name : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"})
      setenv(name, text(CPU_COUNT(&share)).c_str(), 0);
  }
  return countAmong(team.rank(), false);
}

} // namespace brook::detail::ranks
