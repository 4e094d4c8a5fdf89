// Which part of each gather and scatter each rank needs for its rows of a launch.
#pragma once

#include "ranks/division.h"

#include <deque>
#include <unordered_map>

namespace brook::detail::ranks {

struct Window {
  /// How the ranks' writes to a scatter come together.
  enum class Meeting : uint8_t {
    Apart,    ///< no two write one row
    Changes,  ///< the owner takes the scalars that a rank has changed
    Combined, ///< the owner applies `atomic` to the ranks' values
    InTurn,   ///< one rank runs after the other
  };

  bool isUntouched(unsigned rank) const { return boxes[rank][axis].empty(); }

  unsigned parameter;
  /// The stream's slowest.
  unsigned axis;
  /// For each rank. Along `axis`, a gather's may run past the end and into the start.
  std::vector<Box> boxes;
  /// They are so much smaller than their rows that the ranks exchange blocks.
  bool inBlocks = false;
  /// A bit for each axis along which some rank has only a part.
  unsigned partialAxes = 0;
  /// Why a rank needs all of it; null if none does.
  const char *reason = nullptr;
  Meeting meeting = Meeting::Apart;
  ir::Atomic atomic{};
  /// For each rank, the rows of a scatter that it may write.
  Spans written{};
};

struct WindowPlan {
  std::vector<Window> windows;
  /// This rank's rows that gather only from its own shares, and for each window their rows of it.
  Span interior;
  Spans interiorRows;
};

/// Whether a parameter is a gather or scatter with a window.
bool hasWindow(const Launch &launch, const Division &division, unsigned parameter);

/// Remembers the plans of each kernel's recent launches. Every rank remembers the same.
class WindowPlanner {
public:
  explicit WindowPlanner(const Context &context) : context_(context) {}

  /// `isNew` tells whether such a launch has yet to succeed.
  std::shared_ptr<const WindowPlan> planFor(const Launch &launch, const Division &division,
                                            const Mode &mode, bool &isNew);

private:
  struct Known {
    Domain domain;
    std::vector<View> views;
    Spans rows;
    std::vector<Spans> shares;
    bool check;
    std::map<unsigned, Bytes> constants;
    std::shared_ptr<const WindowPlan> plan;
  };

  const Context &context_;
  std::unordered_map<const Kernel *, std::deque<Known>> known_;
  unsigned epoch_ = 0;
};

} // namespace brook::detail::ranks
