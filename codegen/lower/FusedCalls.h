// Runs the calls of a fusion on one element, or on a vector of them.
#pragma once

#include "codegen/lower/Elements.h"
#include "ir/Fusion.h"

namespace brcc::lowering {

/// One or more elements side by side, or else a vector for each scalar of the elements in lanes.
using Value = std::vector<ir::Expr>;

/// What is known of one element, or of adjacent ones in lanes.
struct Cell {
  bool inLanes = false;
  /// Of the first lane.
  Position at{0, 0, 0, 0};
  /// By number.
  std::map<unsigned, Value> values;
};

class FusedCalls {
public:
  using Call = ir::Fusion::Call;
  using Link = ir::Fusion::Link;
  /// Gives what a link reads, if the cell does not hold that.
  using Fetch = std::function<Value(const Link &)>;

  /// Calls the functions as they are. `operand` gives the argument for one.
  FusedCalls(Builder &builder, const ir::Fusion &fusion, std::function<ir::Expr(unsigned)> operand)
      : fusion(fusion), builder(builder), operand(std::move(operand)) {}
  /// Runs the passes on each function, if the schedule asks for them.
  explicit FusedCalls(Entry &entry);

  /// Adds what a map makes to the cell.
  void run(const Call &call, Cell &cell, const Fetch &fetch = {});
  /// Runs the maps of one stage, either those of each element or those of each row.
  void runStage(unsigned stage, bool perRow, Cell &cell, const Fetch &fetch = {});
  /// Applies a reduction's operator, and gives new variables.
  Value combine(const Call &fold, const Value &left, const Value &right, bool inLanes);

  /// One element as another type with the same scalars, such as a struct of another file.
  ir::Expr converted(const ir::Expr &element, const ir::Type &type);
  const ir::Type &typeOf(unsigned value) const { return fusion.values[value].model->type; }
  const std::string &nameOf(unsigned value) const { return fusion.values[value].model->name; }
  /// New variables that hold the value.
  Value saved(const std::string &name, Value value);

  /// The values of elements, or of rows, that pass a test.
  template <class Test> std::vector<unsigned> valuesWhere(bool perRow, Test test) const {
    std::vector<unsigned> found;
    for (unsigned i = 0; i < fusion.values.size(); ++i)
      if (fusion.values[i].perRow == perRow && test(fusion.values[i]))
        found.push_back(i);
    return found;
  }
  std::vector<unsigned> loadedIn(unsigned stage, bool perRow) const;
  std::vector<unsigned> stored(bool perRow) const;

  const ir::Fusion &fusion;

private:
  const ir::Function &bodyOf(const ir::Function &function, bool inLanes);
  Value argumentFor(const ir::Variable &parameter, const Link &link, Cell &cell,
                    const Fetch &fetch);

  Builder &builder;
  std::function<ir::Expr(unsigned)> operand;
  bool optimises = false;
  std::map<std::pair<const ir::Function *, bool>, const ir::Function *> bodies;
};

} // namespace brcc::lowering
