// The state of the flatten pass, which FlattenValues.cpp and Flatten.cpp share.
#pragma once

#include "codegen/passes/lanes/Lanes.h"

#include <functional>

namespace brcc::lanes {

struct TooLarge {};

class Flattener {
public:
  explicit Flattener(ir::Module &module) : module(module) {}
  ir::Function run(const ir::Function &kernel);

private:
  using Scalars = std::vector<ir::Expr>;
  using ScalarAt = ir::ScalarAt;

  /// A variable, split into one scalar or flat array for each leaf of its type.
  struct Storage {
    std::vector<ir::Leaf> leaves;
    std::vector<const ir::Variable *> variables;
  };

  /// A part of some storage, or of an element of a gather or scatter.
  struct Place {
    const Storage *storage = nullptr;
    const ir::Variable *indexed = nullptr;
    Scalars indices;
    uint64_t offset = 0;
    /// Array indices that are not literals, each with its stride in bytes.
    std::vector<std::pair<ir::Expr, uint64_t>> steps;
  };

  /// One inlined call.
  struct Frame {
    std::unordered_map<const ir::Variable *, Place> places;
    Place result;
    uint32_t returnLabel = 0, breakLabel = 0, continueLabel = 0;
  };

  // FlattenValues.cpp
  ir::Expr saved(ir::Expr value);
  /// Without values, it starts as zero.
  Place declare(const std::string &name, const ir::Type &type, Scalars values);
  Place declare(const std::string &name, const ir::Expr &value);
  Place placeOfTable(const ir::Variable &table);
  Place placeOf(const ir::Expr &expr);
  ir::Expr scalarAt(const Place &place, ScalarAt where);
  std::vector<ScalarAt> membersOf(const ir::Expr &expr);
  Scalars read(const Place &place, const std::vector<ScalarAt> &members);
  void write(const Place &place, const std::vector<ScalarAt> &members, Scalars values);
  Scalars lazily(const ir::Expr &expr);
  Scalars value(const ir::Expr &expr);
  ir::Expr index(const ir::Expr &expr);

  // Flatten.cpp
  void emit(ir::Stmt stmt);
  ir::Block capture(const std::function<void()> &lowering);
  void labelled(uint32_t &label, const std::function<void()> &lowering);
  void leave(uint32_t label);
  Place inlineCall(const ir::Expr &call);
  void body(const ir::Block &statements);
  void block(const ir::Block &statements);
  void statement(const ir::Stmt &stmt);
  void loop(const ir::Stmt &stmt, const ir::Block &before);
  void switchStatement(const ir::Stmt &stmt);
  void parameter(const ir::Variable &original, ir::Function &flat,
                 std::vector<std::function<void()>> &epilogue);

  ir::Module &module;
  std::deque<Storage> storages;
  std::unordered_map<const ir::Variable *, Place> tables;
  std::unordered_set<uint32_t> usedLabels;
  Frame *frame = nullptr;
  ir::Block *out = nullptr;
  uint32_t labels = 0;
  uint64_t emitted = 0;
};

} // namespace brcc::lanes
