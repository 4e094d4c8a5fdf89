// Brings together what several ranks have written to the same part of a scatter.
#pragma once

#include "ranks/exchange.h"
#include "ranks/windows.h"

namespace brook::detail::ranks {

class ScatterMerge {
public:
  /// The window's ranks meet by their changes, or combine. `bytes` are those that each touches.
  ScatterMerge(const Context &context, const Window &window, const abi::ElementType &type,
               Spans bytes, const Purpose &purpose);

  /// Asks for what the rank's elements must find.
  const Holding &hold(Exchange &exchange, SplitBuffer &buffer);
  /// Once that has arrived, and before the rank runs.
  void prepare();
  /// A round of its own.
  void merge();

private:
  /// A part of this rank's share that others touch.
  struct Contested {
    Span bytes;
    /// Before and after this rank ran, if they meet by their changes; and the outcome.
    Bytes before{}, own{}, result{};
  };

  void findContested();
  /// Other ranks start from nothing, and the owner adds their sums.
  bool addsUp() const;
  void take(std::byte *result, const std::byte *theirs, const std::byte *before,
            const std::byte *own) const;

  const Context &context_;
  const Window &window_;
  const std::vector<Component> components_;
  const Spans bytes_;
  const Purpose purpose_;
  /// An element that adds nothing.
  Bytes neutral_;
  Holding holding_;
  std::vector<Contested> contested_;
};

} // namespace brook::detail::ranks
