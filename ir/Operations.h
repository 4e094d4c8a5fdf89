// The operations and statements of the IR, what each carries besides its operands, and its traits.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

namespace brcc::ir {

enum class Op : uint8_t {
#define OPERATION(enumerator, ...) enumerator,
#include "ir/Operations.def"
};

enum class StmtKind : uint8_t {
#define STATEMENT(enumerator, ...) enumerator,
#include "ir/Statements.def"
};

/// The elements in one vector of a function that runs in lanes.
constexpr unsigned laneCount = 16;

using NoPayload = std::monostate;

struct FieldNumber {
  uint32_t number;
  bool operator==(const FieldNumber &) const = default;
};

/// For each component of the result, the one that it takes. The rest are 0.
using Components = std::array<uint8_t, laneCount>;

/// 0 is x, the fastest.
struct Axis {
  unsigned number;
  bool operator==(const Axis &) const = default;
};

/// A place in Module::sites.
struct SiteNumber {
  uint32_t number;
  bool operator==(const SiteNumber &) const = default;
};

enum class TurnLimitKind : uint8_t {
  Current, ///< 0 once any loop of the launch has been stopped
  Fixed,   ///< never changes, so that a whole group stops on the same turn
};

struct WorkItemQuery {
  enum class What : uint8_t { InLaunch, InGroup, Group, GroupSize } what;
  unsigned axis;
  bool operator==(const WorkItemQuery &) const = default;
};

using ExprPayload = std::variant<NoPayload, FieldNumber, Components, Axis, SiteNumber,
                                 TurnLimitKind, WorkItemQuery>;

struct Unrolling {
  /// How many turns the loop has, all of which are unrolled; 0 forbids any unrolling.
  uint32_t turns;
};

/// Unique within a function, and never 0.
struct Label {
  uint32_t number;
};

enum class Atomic : uint8_t { Add, Min, Max, And, Or, Xor, Exchange, CompareExchange };
const char *nameOf(Atomic atomic);

/// The first element's address is a multiple of this, and so is the size of the run.
struct Alignment {
  uint32_t bytes;
};

struct DefaultCase {};
struct LocalMemoryOnly {};
struct EndsAllLoops {};
/// The first element's address is a multiple of the size of each vector.
struct BypassesCache {};

using StmtPayload = std::variant<NoPayload, Unrolling, Label, Atomic, SiteNumber, Alignment,
                                 DefaultCase, LocalMemoryOnly, EndsAllLoops, BypassesCache>;

namespace trait {
enum : uint32_t {
  /// One of C's unary or binary operators. Its operands have one type.
  Operator = 1 << 0,
  /// On integers it wraps round, unless the node is `safe`.
  Wraps = 1 << 1,
  /// On integers it gives 0 for a divisor of 0, unless the node is `safe`.
  Divides = 1 << 2,
  /// The count is taken modulo the number of bits.
  Shifts = 1 << 3,
  Bitwise = 1 << 4,
  Logical = 1 << 5,
  Compares = 1 << 6,
  /// A comparison other than == and !=.
  Orders = 1 << 7,
  Commutes = 1 << 8,
  PartOfOperand = 1 << 9,
  NamesVariable = 1 << 10,
  /// Only a pass or lowering makes it, so no module holds it.
  Late = 1 << 11,
  /// A statement that changes its first operand.
  Writes = 1 << 12,
  Jumps = 1 << 13,
  HasBlocks = 1 << 14,
  MayLackPayload = 1 << 15,
};
} // namespace trait

struct Traits {
  /// Stands for a number of operands that depends on the node.
  static constexpr int many = -1;

  const char *name;
  /// Empty unless it is an operator.
  const char *token;
  int operands;
  uint32_t flags;
  /// The alternative of ExprPayload or StmtPayload that it carries.
  size_t payload;
};

const Traits &traitsOf(Op op);
const Traits &traitsOf(StmtKind kind);
std::span<const Op> allOperations();
std::span<const StmtKind> allStatementKinds();

/// Whether an Op or a StmtKind has any of these traits.
template <class Kind> bool has(Kind kind, uint32_t traits) {
  return (traitsOf(kind).flags & traits) != 0;
}

inline bool isComparison(Op op) { return has(op, trait::Compares); }
inline bool isUnary(Op op) { return has(op, trait::Operator) && traitsOf(op).operands == 1; }
inline bool isBinary(Op op) { return has(op, trait::Operator) && traitsOf(op).operands == 2; }
inline const char *spellingOf(Op op) { return traitsOf(op).token; }

} // namespace brcc::ir
