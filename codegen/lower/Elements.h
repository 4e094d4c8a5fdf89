// What the maps share: finding each stream's element for a position, and running the kernel there.
#pragma once

#include "codegen/lower/Entry.h"

namespace brcc::lowering {

using Position = std::array<Number, 4>;

/// One element of the launch.
struct Element {
  /// For each parameter, where it reads or writes: the launch's position unless it is resized.
  std::vector<Position> positions;
  /// For each input and output, its place: in its buffer, unless the caller has moved it.
  std::vector<ir::Expr> places;
};

class Elements {
public:
  explicit Elements(Entry &entry);

  /// The parameters that are inputs or outputs.
  const std::vector<unsigned> &streams() const { return streamNumbers; }

  /// How many columns, rows and planes the launch covers. A plane stands for both z and w.
  Number width() { return extent(0); }
  Number height() { return extent(1); }
  Number planes() { return extent(2) * extent(3); }
  /// Counted from the first position that the launch covers.
  Position positionAt(const Number &column, const Number &row, const Number &plane);
  Number extent(unsigned axis);
  Number origin(unsigned axis);
  Number shape(unsigned axis);
  /// The work-item's number in y or z, which is 0 if the launch is known to be one row.
  Number itemNumber(unsigned axis) { return isOneRow ? 0 : entry.itemNumber(axis); }

  Element locate(const Position &at);
  /// Where an input is read along one axis.
  Number resized(unsigned input, unsigned axis, const Number &at);
  /// The same along x, for each lane from `first` on.
  ir::Expr resizedLanes(unsigned input, const Number &first);

  /// Runs a body on one element, or on several if it is jammed. All loads come before all stores,
  /// so one stream can be an input and an output. The body takes `more` after the kernel's own.
  void run(const ir::Function &body, const std::vector<Element> &elements,
           const std::vector<ir::Expr> &more = {});
  /// The same, but the outputs stay as they are. Returns the statements that would store them.
  ir::Block runUnstored(const ir::Function &body, const std::vector<Element> &elements,
                        const std::vector<ir::Expr> &more);
  /// Runs a body on adjacent elements of dense streams, with wide loads and stores. The number of
  /// the first must be a multiple of `count`. `more` gives the further arguments of each.
  void runAdjacent(const ir::Function &body, const Element &first, unsigned count,
                   const std::function<std::vector<ir::Expr>(const Number &)> &more = {});
  /// Locates an element, and runs the kernel on it.
  void runAt(const Position &at);

  /// Declares and zeroes the kernel's shared variables.
  void startGroup();

private:
  /// 0, as an argument wherever a driver must not know it.
  Number hiddenZero();
  std::vector<ir::Expr> resizingArguments(unsigned input, unsigned axis, const Number &at);
  const ir::Function &resizing();
  ir::Expr argumentFor(unsigned parameter, const Element &element, ir::Block &stores);

  Entry &entry;
  const bool isOneRow;
  std::vector<unsigned> streamNumbers;
  std::vector<ir::Expr> shared;
  const ir::Function *resizer = nullptr, *laneResizer = nullptr;
};

/// As the kernel's instance() or indexof gives it.
ir::Expr vectorOf(const Position &position, ir::Scalar scalar);

/// The parameter whose position an IndexOf or Instance gives.
unsigned sourceOf(const ir::Function &kernel, unsigned position);

} // namespace brcc::lowering
