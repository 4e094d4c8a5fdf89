// The calls that wait in a queue, and what is remembered of their kernels.
#pragma once

#include "codegen/fuse/Sequence.h"
#include "launch/call.h"
#include "queue/habit.h"

#include <deque>
#include <unordered_map>

namespace brook::detail {

namespace fusion = brcc::fusion;

/// One kernel on one device.
struct KernelHistory {
  explicit KernelHistory(const Kernel &kernel)
      : kernel(kernel), stencils(kernel.code, kernel.loopBounds) {}

  /// Runs the passes when it is first called.
  const fusion::Callee &callee();

  const Kernel &kernel;
  fusion::Stencils stencils;
  /// It has run in any launch, and in one of its own, which built it.
  bool hasRun = false, hasRunAlone = false;
  /// The fused kernels that were built in the hope of sparing its own build.
  unsigned buildsSpared = 0;
  Habit habit;

private:
  std::optional<fusion::Callee> callee_;
};

struct WaitingCall : CheckedCall {
  KernelHistory *history;
  /// The runtime added it. It runs only if it is fused.
  bool isOptional = false;
};

struct Window {
  std::deque<WaitingCall> calls;
  /// So many at the front have been fused into a later call, but have not stored their outputs.
  /// They run again only if those are needed.
  size_t kept = 0;
  /// As in fusion::Sequence.
  bool mayKeepProducers = false;
  const Storage *wanted = nullptr;
  /// An awaited call that was not fused. Its caller runs it, so that no other thread waits too.
  std::optional<CheckedCall> handedBack;
};

/// Numbers the streams of a window. It keeps its memory from one window to the next.
class WindowReader {
public:
  /// All that fusion depends on, as bytes: equal for each turn of a loop, whatever its constants
  /// and whichever streams take its roles. It lasts until the next call.
  std::string_view signatureOf(const Window &window);
  /// For the window whose signature was taken last.
  fusion::Sequence sequenceOf(const Window &window) const;

private:
  struct Handle {
    const StreamState *state;
    unsigned stream;
    size_t uses;
  };

  unsigned handleNumberOf(const StreamState &state);
  void findSurvivors(const Window &window);

  std::vector<Word> words_;
  std::unordered_map<const void *, unsigned> numbers_;
  std::vector<Handle> handles_;
  std::vector<fusion::Stream> streams_;
  /// For each stream, how many of the handles are its.
  std::vector<long> handleCounts_;
  std::vector<const fusion::Stencil *> stencils_;
  bool mayKeepProducers_ = false;
};

} // namespace brook::detail
