// Runs whole vectors of elements along the rows that run together.
#pragma once

#include "codegen/lower/Elements.h"

namespace brcc::lowering {

/// `first` in the first lane, and one more in each of the others.
ir::Expr countingLanes(const Number &first);

/// New variables that are zero: a vector for each scalar of the type.
std::vector<ir::Expr> zeroLanes(Entry &entry, const std::string &name, const ir::Type &type);

class LaneRunner {
public:
  /// `column` is a variable: the x of the first lane.
  LaneRunner(Entry &entry, Elements &elements, Number column)
      : entry(entry), elements(elements), column(std::move(column)) {}

  void addRow(Position start);
  /// The body takes a parameter for each scalar, as lanes::runInLanes says, and then `more`.
  void runVector(const ir::Function &body, const std::vector<ir::Expr> &more = {});
  /// Of the vector that ran last.
  void storeOutputs();

private:
  /// Its maps are by parameter.
  struct Row {
    Element start;
    std::map<unsigned, Number> firsts, bypasses;
    std::map<unsigned, std::vector<ir::Expr>> values;
    /// The columns that a resized input reads.
    std::map<unsigned, ir::Expr> columns;
  };

  std::vector<ir::Expr> valuesOf(unsigned parameter, Row &row);
  std::vector<ir::Expr> positionOf(unsigned source, const Row &row, ir::Scalar scalar) const;
  void setAll(const std::vector<ir::Expr> &places, const std::vector<ir::Expr> &values);
  void loadResized(unsigned input, Row &row, const std::vector<ir::Expr> &values);

  Entry &entry;
  Elements &elements;
  Number column;
  ir::Expr columns;
  std::vector<Row> rows;
};

} // namespace brcc::lowering
