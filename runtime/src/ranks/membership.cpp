#include "ranks/membership.h"
#include "base/files.h"
#include "base/profile.h"
#include "base/settings.h"
#include "base/shutdown.h"
#include "opencl/binary_cache.h"
#include "ranks/cores.h"
#include "ranks/mpi.h"

#include <fcntl.h>
#include <set>
#include <unistd.h>

namespace brook::detail::ranks {
namespace {

struct Process {
  std::recursive_mutex mutex;
  /// BRT_DISTRIBUTE was 1, and the launcher's number for this process.
  bool isRequested = false;
  int launchedAs = 0;
  /// A device may have been opened.
  bool isSettled = false;
  bool hasJoined = false, startedMpi = false;
  Membership *member = nullptr;

  /// What it has said, or on a quiet rank would have.
  std::mutex linesMutex;
  std::set<std::string> lines;
  std::string lastError, report;
};

Process &process() {
  static auto &instance = *new Process;
  return instance;
}

// MPI starts only when a device is needed, since the program may start it too. By then the program
// may have printed, so this comes first.
[[gnu::constructor(101)]] void readRequest() {
  const char *request = std::getenv("BRT_DISTRIBUTE");
  if (!request || std::string_view(request) != "1")
    return;
  process().isRequested = true;
  // Programs that this one starts are no ranks.
  unsetenv("BRT_DISTRIBUTE");
  for (const char *name : {"SLURM_PROCID", "PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK"})
    if (const char *number = std::getenv(name))
      process().launchedAs = static_cast<int>(std::strtol(number, nullptr, 10));
  if (process().launchedAs != 0)
    dup2(File(open("/dev/null", O_WRONLY | O_CLOEXEC)).descriptor(), STDOUT_FILENO);
}

void keepLine(const std::string &line) {
  constexpr size_t mostLines = 1000;
  const std::lock_guard lock(process().linesMutex);
  if (process().lines.size() < mostLines)
    process().lines.insert(line);
  if (line.starts_with("error: "))
    process().lastError = line;
}

/// Rank 0 says what only others would have said.
void sayOthersLines(Team &team) {
  std::unique_lock lock(process().linesMutex);
  std::set<std::string> said = process().lines;
  lock.unlock();
  std::string own;
  for (const std::string &line : said)
    own += line + '\0';
  const std::vector<std::string> all = team.gather(own);
  for (unsigned rank = 1; rank < team.size(); ++rank) {
    std::istringstream in(all[rank]);
    for (std::string line; std::getline(in, line, '\0');)
      if (said.insert(line).second)
        say(text("on rank ", rank, ": ", line));
  }
}

void leave() {
  Membership &member = *process().member;
  const std::lock_guard lock(process().mutex);
  try {
    for (Backend *backend : member.backends)
      if (!member.team.hasEnded())
        backend->flush(FlushCause::Exit);
    if (member.team.hasEnded())
      return;
    const std::string &error = process().lastError;
    member.team.perform(Entry("ends").withNote(error.empty() ? "" : " after this " + error), [&] {
      sayOthersLines(member.team);
      if (settings().profile)
        process().report = member.ledger.report(member.team);
    });
  } catch (const std::exception &error) {
    say(text("error: ", error.what()));
    failAtExit();
  }
  member.team.end("the ranks have parted, so streams cannot be used after MPI_Finalize()");
}

void startMpi() {
  int hasStarted = 0, hasEnded = 0, threads = 0;
  requireMpi(mpi().Initialized(&hasStarted));
  requireMpi(mpi().Finalized(&hasEnded));
  if (hasEnded)
    fail("MPI_Finalize() has been called");
  if (hasStarted)
    return;
  requireMpi(mpi().Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threads));
  watchForForks();
  endWith([] {
    int isOver = 0;
    std::fflush(nullptr);
    if (mpi().Finalized(&isOver); !isOver)
      mpi().Finalize();
  });
}

/// MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF.
void leaveWhenMpiEnds() {
  const auto copy = [](MPI_Comm, int, void *, void *, void *, int *isCopied) {
    *isCopied = 0;
    return MPI_SUCCESS;
  };
  const auto remove = [](MPI_Comm, int, void *, void *) {
    leave();
    return MPI_SUCCESS;
  };
  int key = 0;
  requireMpi(mpi().Comm_create_keyval(copy, remove, &key, nullptr));
  requireMpi(mpi().Comm_set_attr(mpi().self, key, nullptr));
}

std::string describeSettings() {
  const Settings &options = settings();
  return text("starts with BRT_CHECK=", options.check, " BRT_VERIFY=", options.verify,
              " BRT_PROFILE=", options.profile, " BRT_OPT=", options.optimisation,
              " BRT_FUSE=", options.fuses, " BRT_REPLICATE=", options.replicatedBytes);
}

void join(MPI_Comm communicator) {
  const std::string options = describeSettings();
  auto made = std::make_unique<Membership>(communicator);
  process().hasJoined = true;
  if (made->team.size() == 1)
    return;
  Membership &member = *(process().member = made.release());
  buildsInTurn = true;
  watchForForks();
  listenToMessages(keepLine, member.team.rank() != 0);
  reportAtExit(leave);
  leaveWhenMpiEnds();
  member.rankOnMachine =
      member.team.perform(Entry(options), [&] { return shareMachine(member.team); });
  if (settings().profile)
    profile::addSection(text("communication among ", member.team.size(), " ranks"),
                        [] { return process().report; });
}

} // namespace

Membership *membership() {
  const std::lock_guard lock(process().mutex);
  if (process().isRequested && !process().hasJoined) {
    startMpi();
    join(mpi().world);
  }
  if (process().launchedAs != 0 && !process().member)
    fail("this process was started as rank ", process().launchedAs,
         ", but Open MPI finds no other; use its mpirun, or srun --mpi=pmix");
  process().isSettled = true;
  return process().member;
}

void joinRanks(std::optional<MPI_Comm> communicator) {
  const std::lock_guard lock(process().mutex);
  if (process().hasJoined && process().isRequested &&
      communicator.value_or(mpi().world) == mpi().world)
    return;
  if (process().hasJoined || process().isSettled)
    fail(process().hasJoined
             ? "the program is distributed already"
             : "it must come before the first stream, and the first use of a device");
  if (int hasStarted = 0; communicator && (mpi().Initialized(&hasStarted), !hasStarted))
    fail("call MPI_Init() first");
  startMpi();
  const MPI_Comm chosen = communicator.value_or(mpi().world);
  if (int joinsTwo = 0; !chosen || chosen == mpi().noCommunicator ||
                        (mpi().Comm_test_inter(chosen, &joinsTwo), joinsTwo))
    fail("the communicator is null, or joins two groups");
  process().launchedAs = 0;
  join(chosen);
}

MPI_Comm communicatorOfFortran(int handle) {
  int hasStarted = 0;
  mpi().Initialized(&hasStarted);
  return hasStarted ? mpi().Comm_f2c(handle) : nullptr;
}

} // namespace brook::detail::ranks
