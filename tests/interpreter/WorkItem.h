// One work-item's way through an entry point. Values lie as on the host, with 8 bytes for an Index.
#pragma once

#include "tests/interpreter/Arithmetic.h"
#include "tests/interpreter/Memory.h"

#include <functional>
#include <memory>
#include <unordered_map>

namespace brcc::interpreter {

struct Place {
  Memory *memory = nullptr;
  int64_t offset = 0;
  /// For messages.
  const ir::Variable *variable = nullptr;
};

/// Where a variable lies. A gather or scatter also has its shape.
struct Slot {
  Place place;
  std::array<int64_t, 4> extent{}, stride{};
};

/// What the work-items of a dispatch share. Nothing recurses, so each variable has one place.
struct Layout {
  struct Home {
    size_t slot;
    /// In the memory of its space.
    uint64_t offset;
  };

  std::unordered_map<const ir::Variable *, Home> homes;
  /// The scalars of each struct.
  std::unordered_map<const ir::Record *, std::vector<ir::ScalarAt>> members;
  uint64_t privateBytes = 0, localBytes = 0, tableBytes = 0;
  std::vector<const ir::Variable *> tables;
};

class WorkItem {
public:
  /// `slots` holds the places of the entry point's parameters, the tables and the local memory.
  WorkItem(const Layout &layout, std::vector<Slot> slots, bool wide);

  void run(const ir::Function &entry) { block(entry.body); }
  void setTable(const ir::Variable &table);

  Actor actor{};
  std::function<uint64_t(ir::WorkItemQuery)> query;
  /// Returns when the whole group has come to this barrier.
  std::function<void(const ir::Stmt &)> waitAt;

private:
  using Value = const std::byte *;
  /// How a statement ends. It is the statement that jumps, or null.
  using Jump = const ir::Stmt *;

  // Expressions.cpp
  std::byte *temporary(uint64_t size);
  Slot &slotOf(const ir::Variable &variable) { return slots[layout.homes.at(&variable).slot]; }
  Bits scalar(const ir::Expr &expr) { return loadScalar(value(expr), expr.type.scalar); }
  int64_t integer(const ir::Expr &expr) { return static_cast<int64_t>(scalar(expr)); }
  Value read(const Place &place, const ir::Type &type, Use use = Use::Read);
  void write(const Place &place, Value value, uint64_t size);
  Place placeOf(const ir::Expr &expr);
  Place elementOf(const ir::Expr &access);
  std::array<Place, ir::laneCount> lanePlaces(const ir::Expr &load, Bits mask);
  Value value(const ir::Expr &expr);
  Value part(const ir::Expr &expr);
  Value byComponent(const ir::Expr &expr);
  Value assembled(const ir::Expr &expr);
  Value selected(const ir::Expr &expr);
  Value rearranged(const ir::Expr &expr);
  Value loaded(const ir::Expr &expr);
  Bits scalarResult(const ir::Expr &expr);

  // Statements.cpp
  Value call(const ir::Expr &expr);
  void declare(const ir::Variable &variable, const ir::Expr &first);
  void assign(const ir::Expr &place, Value given);
  void atomic(const ir::Stmt &stmt);
  void store(const ir::Stmt &stmt);
  void moveRun(const ir::Stmt &stmt);
  void storeLanes(const ir::Stmt &stmt);
  Jump loop(const ir::Stmt &stmt);
  Jump choice(const ir::Stmt &stmt);
  Jump statement(const ir::Stmt &stmt);
  Jump block(const ir::Block &statements);

  const Layout &layout;
  const bool wide;
  std::vector<Slot> slots;
  Buffer frame;
  Memory own;
  /// A stack of temporaries, which each statement leaves as it found it.
  std::unique_ptr<std::byte[]> stack;
  uint64_t stackUsed = 0;
  std::vector<std::byte> returned;
  uint64_t turns = 0;
};

} // namespace brcc::interpreter
