// The ranks of a program, and how they keep in step.
//
// All communication happens in rounds, and each round has a vote on the ranks' journals. Any two
// ranks' nth votes match, whatever their programs do. So a rank that has failed, has ended or has
// made another call meets the others at their next round, and none waits for a message in vain.
#pragma once

#include "base/error.h"
#include "base/interrupt.h"
#include "ranks/journal.h"
#include "support/Span.h"

#include <map>
#include <mutex>
#include <span>

struct ompi_communicator_t;
struct ompi_request_t;

namespace brook::detail::ranks {

using brcc::Span;
using brcc::Spans;

struct Message {
  unsigned peer;
  std::span<std::byte> bytes;
};

class Team {
public:
  /// It works on a copy of the communicator.
  explicit Team(ompi_communicator_t *communicator);

  unsigned rank() const { return rank_; }
  unsigned size() const { return size_; }

  /// Notes a call of the program's, and does its work. If any rank throws, all do: at once if that
  /// rank's next vote belongs to the same call, and otherwise at this and every later call.
  template <class Action> auto perform(Entry entry, Action action) {
    const std::lock_guard lock(mutex_);
    const Committed committed;
    begin(std::move(entry));
    std::string cause;
    try {
      return action();
    } catch (const SharedError &) {
      throw;
    } catch (const std::exception &) {
      cause = currentCause();
    }
    shareFailure(cause);
  }
  void note(Entry entry) {
    perform(std::move(entry), [] {});
  }

  // The rest is for use within `perform`.

  /// It has changed a stream since the last vote, so a failure on another rank cannot be undone.
  void noteWrite(bool matters = true) { hasWritten_ = matters; }
  /// Counts the failures that the ranks came through. Each leaves what they know of each other's
  /// copies in doubt.
  unsigned epoch() const { return epoch_; }
  Word hash() const { return journal_.hash(); }

  /// Memory for messages. It outlasts a round that fails.
  std::span<std::byte> stage(Word bytes);
  void releaseStaging();

  /// Starts a round. Messages between two ranks arrive in their order.
  void post(const std::vector<Message> &sends, const std::vector<Message> &receives);
  /// `work` marks what the device is doing meanwhile, which may need this core.
  void complete(Fence *work = nullptr);
  void agree() {
    post({}, {});
    complete();
  }
  /// Right after a round: gives every rank the part of `bytes` that each holds.
  void gatherParts(std::byte *bytes, const Spans &parts);
  /// A round that gives every rank each one's text.
  std::vector<std::string> gather(const std::string &own);
  template <class T> std::vector<T> gatherValues(const T &own) {
    agree();
    std::vector<T> all(size_);
    all[rank_] = own;
    gatherParts(reinterpret_cast<std::byte *>(all.data()), equalParts(sizeof(T)));
    return all;
  }

  /// Makes every later call fail.
  void end(std::string reason) { lost_ = std::move(reason); }
  bool hasEnded() const { return !lost_.empty(); }
  Word rounds() const { return rounds_; }
  double secondsWaited() const { return secondsWaited_; }

private:
  /// Every rank is throwing it.
  class SharedError : public Error {
    using Error::Error;
  };

  /// Each word is the greatest of the ranks'.
  struct Vote {
    Word hash, negatedHash, hasFailed, isPastUndoing;
  };

  void begin(Entry entry);
  void postVote(bool hasFailed, bool hasMessages);
  [[noreturn]] void shareFailure(const std::string &cause);
  void judge(const std::string &ownCause);
  [[noreturn]] void stop(const std::string &message);
  void wait(std::vector<ompi_request_t *> &requests, Fence *work = nullptr);
  /// A lost machine and a busy one look the same from here.
  void noteLongWait(double seconds);
  /// After a fault of the network, no other rank can be told.
  void requireNetwork(int status) const;
  [[noreturn]] void abandon(const std::string &cause) const;
  Spans equalParts(int64_t bytes) const;
  std::vector<std::string> gatherNow(const std::string &own);

  ompi_communicator_t *communicator_ = nullptr;
  unsigned rank_ = 0, size_ = 1;
  std::recursive_mutex mutex_;
  Journal journal_;
  Vote own_{}, result_{};
  std::vector<ompi_request_t *> vote_, messages_;
  /// By size: blocks in use, and those of earlier rounds, whose pages cost nothing more.
  std::multimap<Word, std::unique_ptr<std::byte[]>> staging_, spare_;
  bool hasWritten_ = false, hasWarned_ = false;
  unsigned epoch_ = 0;
  Word rounds_ = 0;
  double secondsWaited_ = 0;
  std::string lost_;
};

} // namespace brook::detail::ranks
