#include "ranks/team.h"
#include "base/profile.h"
#include "base/settings.h"
#include "base/shutdown.h"
#include "ranks/mpi.h"

#include <algorithm>
#include <thread>

namespace brook::detail::ranks {
namespace {

/// Ranks that never communicate still vote after so many calls.
constexpr size_t longestJournal = 1024;
/// MPI counts in ints.
constexpr int64_t largestMessage = 1 << 30;

} // namespace

Team::Team(MPI_Comm communicator) {
  int rank = 0, size = 0;
  requireMpi(mpi().Comm_dup(communicator, &communicator_));
  requireMpi(mpi().Comm_set_errhandler(communicator_, mpi().errorsReturn));
  requireMpi(mpi().Comm_rank(communicator_, &rank));
  requireMpi(mpi().Comm_size(communicator_, &size));
  rank_ = rank;
  size_ = size;
}

void Team::begin(Entry entry) {
  refuseInForkedChild();
  if (hasEnded())
    fatal(lost_);
  hasWritten_ = false;
  if (journal_.size() >= longestJournal)
    agree();
  journal_.add(std::move(entry));
}

std::span<std::byte> Team::stage(Word bytes) {
  const auto block =
      spare_.contains(bytes)
          ? staging_.insert(spare_.extract(bytes))
          : staging_.emplace(bytes, std::make_unique_for_overwrite<std::byte[]>(bytes));
  return {block->second.get(), bytes};
}

void Team::releaseStaging() {
  constexpr Word mostSpareBytes = 32 << 20;
  constexpr size_t mostSpareBlocks = 256;
  Word bytes = 0;
  for (const auto *blocks : {&spare_, &staging_})
    for (const auto &[size, block] : *blocks)
      bytes += size;
  spare_.merge(staging_);
  if (bytes > mostSpareBytes || spare_.size() > mostSpareBlocks)
    spare_.clear();
}

void Team::postVote(bool hasFailed, bool hasMessages) {
  ++rounds_;
  own_ = {journal_.hash(), INT64_MAX - journal_.hash(), hasFailed, hasWritten_ || hasMessages};
  requireNetwork(mpi().Iallreduce(&own_, &result_, sizeof(Vote) / sizeof(Word), mpi().word,
                                  mpi().max, communicator_, &vote_.emplace_back()));
}

void Team::post(const std::vector<Message> &sends, const std::vector<Message> &receives) {
  postVote(false, !sends.empty() || !receives.empty());
  const auto postAll = [&](const std::vector<Message> &messages, auto function) {
    for (const auto &[peer, bytes] : messages)
      for (size_t done = 0; done < bytes.size(); done += largestMessage)
        requireNetwork(function(&bytes[done], std::min<size_t>(bytes.size() - done, largestMessage),
                                mpi().byte, peer, 0, communicator_, &messages_.emplace_back()));
  };
  postAll(receives, mpi().Irecv);
  postAll(sends, mpi().Isend);
}

void Team::complete(Fence *work) {
  wait(vote_, work);
  judge("");
  wait(messages_, work);
}

void Team::shareFailure(const std::string &cause) {
  if (!vote_.empty())
    complete();
  postVote(true, false);
  wait(vote_);
  judge(cause);
  throw SharedError(cause);
}

void Team::judge(const std::string &ownCause) {
  const bool isSameCall = result_.hash == INT64_MAX - result_.negatedHash;
  if (!isSameCall && !result_.hasFailed)
    stop(Journal::describeDifference(gatherNow(journal_.serialised())));
  const bool isUndone = isSameCall && !result_.isPastUndoing;
  hasWritten_ = false;
  journal_.clear();
  if (!result_.hasFailed)
    return;

  const std::vector<std::string> causes = gatherNow(
      isUndone || ownCause.empty() ? ownCause
                                   : text("as it ", journal_.describeLast(), ": ", ownCause));
  const auto first = std::ranges::find_if_not(causes, &std::string::empty);
  const size_t culprit = first - causes.begin();
  if (!isUndone)
    stop(text("rank ", culprit, " failed ", *first));
  ++epoch_;
  throw SharedError(culprit == 0 ? *first : text("on rank ", culprit, ": ", *first));
}

void Team::stop(const std::string &message) {
  end(message);
  if (throwsErrors())
    fatal(message);
  say("error: " + message);
  // The first rank to exit ends the others.
  gatherNow("");
  exitWithFailure();
}

void Team::abandon(const std::string &cause) const {
  std::fflush(nullptr);
  std::fprintf(stderr, "brook: error: rank %u gives up as it %s: %s\n", rank_,
               journal_.describeLast().c_str(), cause.c_str());
  std::_Exit(EXIT_FAILURE);
}

void Team::requireNetwork(int status) const {
  try {
    requireMpi(status);
  } catch (const Error &error) {
    abandon(error.what());
  }
}

void Team::noteLongWait(double seconds) {
  constexpr unsigned worthSaying = 120;
  const unsigned limit = settings().rankTimeout;
  if (limit != 0 && seconds > limit)
    abandon(text("it has waited ", counted(limit, "second", "seconds"),
                 " for the others; if they are only busy, raise BRT_TIMEOUT"));
  if (limit == 0 && seconds > worthSaying && !std::exchange(hasWarned_, true))
    std::fprintf(stderr,
                 "brook: warning: rank %u has waited %u seconds for the others as it %s; "
                 "BRT_TIMEOUT sets a limit\n",
                 rank_, worthSaying, journal_.describeLast().c_str());
}

// MPI's own waits spin, and would take the core from a device that shares it.
void Team::wait(std::vector<MPI_Request> &requests, Fence *work) {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds restless{0.002}, nap{50e-6}, longNap{200e-6};
  constexpr unsigned pollsBetweenNaps = 32;
  if (requests.empty())
    return;
  const profile::Waiting waiting("the other ranks");
  const auto start = profile::Clock::now();
  for (unsigned polls = 1;; ++polls) {
    int isDone = 0;
    requireNetwork(mpi().Testall(requests.size(), requests.data(), &isDone, MPI_STATUSES_IGNORE));
    const Seconds waited = profile::Clock::now() - start;
    if (isDone) {
      secondsWaited_ += waited.count();
      return requests.clear();
    }
    noteLongWait(waited.count());
    const bool isBusy = work && !work->reached();
    if (polls % pollsBetweenNaps == 0 && (isBusy || waited > restless))
      std::this_thread::sleep_for(isBusy ? longNap : nap);
    else if (!isBusy)
      std::this_thread::yield();
  }
}

Spans Team::equalParts(int64_t bytes) const {
  Spans parts(size_);
  for (unsigned rank = 0; rank < size_; ++rank)
    parts[rank] = Span{0, bytes} + rank * bytes;
  return parts;
}

void Team::gatherParts(std::byte *bytes, const Spans &parts) {
  const Span all = hullOf(parts);
  for (int64_t start = all.start; start < all.end; start += largestMessage) {
    std::vector<int> counts, places;
    for (const Span part : parts) {
      const Span within = (part - start) & Span{0, largestMessage};
      counts.push_back(within.size());
      places.push_back(within.empty() ? 0 : within.start);
    }
    std::vector<MPI_Request> request(1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is MPI_IN_PLACE.
    requireNetwork(mpi().Iallgatherv(MPI_IN_PLACE, 0, mpi().byte, bytes + start, counts.data(),
                                     places.data(), mpi().byte, communicator_, request.data()));
    wait(request);
  }
}

std::vector<std::string> Team::gatherNow(const std::string &own) {
  std::vector<int64_t> sizes(size_, own.size());
  gatherParts(reinterpret_cast<std::byte *>(sizes.data()), equalParts(sizeof(int64_t)));
  Spans parts;
  for (const int64_t size : sizes)
    parts.push_back(Span{0, size} + (parts.empty() ? 0 : parts.back().end));
  std::string all(parts.back().end, '\0');
  all.replace(parts[rank_].start, own.size(), own);
  gatherParts(reinterpret_cast<std::byte *>(all.data()), parts);
  std::vector<std::string> texts;
  for (const Span part : parts)
    texts.push_back(all.substr(part.start, part.size()));
  return texts;
}

std::vector<std::string> Team::gather(const std::string &own) {
  agree();
  return gatherNow(own);
}

} // namespace brook::detail::ranks
