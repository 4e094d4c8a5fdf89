// The typed IR: structured statements over expression trees that have no side effects. Operands of
// an operation already have one type, and every conversion and clamp is a node of its own.
#pragma once

#include "ir/Type.h"

#include <array>
#include <deque>
#include <optional>
#include <set>

namespace brcc::ir {

/// The first and last token of a construct. Token 0 is no place.
struct Range {
  uint32_t first = 0;
  uint32_t last = 0;
};

enum class Role : uint8_t {
  Local,
  Table, ///< a constant array or struct with static storage
  Constant,
  Input,
  Iterator,
  Output,
  Gather,
  Scatter,
  Reduce,
  Vout,
  Array, ///< a caller's local, constant or shared array, by reference
  // Parameters that no caller spells.
  IndexOf,
  Instance,
  InstanceInGroup,
  Shared,
  VoutCursor,
  VoutItems,
  VoutTickets,
};

enum class Space : uint8_t { Private, Constant, Group };

enum class Op : uint8_t {
  Literal,
  Zero,
  Variable,
  Field,   ///< `index` is the field's
  Swizzle, ///< `index` holds four bits for each component, the first lowest
  Element, ///< array, Index
  Access,  ///< an element of a gather or scatter; one Index for each dimension, outermost first
  Extent,  ///< of a gather or scatter; `index` is the dimension, x first
  Clamp,   ///< any integer, extent: the nearest Index inside the extent
  InRange, ///< any integer, extent
  Convert,
  Splat,
  Construct, ///< a vector from scalars, or a struct or array whose missing members are zero
  Negate,
  Not,
  Complement,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Fma,
  Select,
  Intrinsic,
  Call,
  // Made by passes.
  TurnLimit, ///< `index` is 1 for a loop that holds a barrier
  Claim,     ///< the operands of an Access; reports to the site `index` if another element wrote it
  Word,      ///< a uchar4 as one uint, x lowest
  AnyLane,
  Permute, ///< 32-bit values in lanes, then the lane that each takes, modulo their number
  Load,    ///< one scalar: the operands of an Access, then its byte offset within the element
  Stride,  ///< like Extent
  /// The element's offset, then the byte offset. One offset for many lanes means adjacent elements.
  LoadLanes,
};

struct Variable;
struct Function;
struct Intrinsic;

struct Expr {
  Op op = Op::Zero;
  /// A pass proved that this operation needs no guard against overflow or a zero divisor.
  bool safe = false;
  uint16_t depth = 1;
  uint32_t index = 0;
  Type type;
  std::vector<Expr> operands;
  const Variable *variable = nullptr;
  const Function *callee = nullptr;
  const Intrinsic *intrinsic = nullptr;
  /// A literal's value; an integer is extended to 64 bits.
  int64_t integer = 0;
  double real = 0;
  Range range;

  unsigned component(unsigned i) const { return index >> (4 * i) & 15; }
};

struct Variable {
  std::string name;
  /// For a stream, gather or scatter: the type of one element.
  Type type;
  Role role = Role::Local;
  Range range;
  Space space = Space::Private;
  bool writable = true;
  /// The number of indices of a gather or scatter, and their extents if it declares them.
  unsigned rank = 0;
  std::vector<uint32_t> declaredExtents;
  /// The parameter that an IndexOf, VoutCursor, VoutItems or VoutTickets belongs to.
  const Variable *source = nullptr;
  /// The value of a table, or of a constant that is known at compile time.
  std::optional<Expr> value;
  /// The function assigns all of this output before it reads any of it.
  bool overwritten = false;

  bool isIndexed() const { return rank > 0; }
  bool isHidden() const { return role >= Role::IndexOf; }
  bool isInput() const { return role == Role::Input || role == Role::Iterator; }
  bool isOutput() const { return role == Role::Output || role == Role::VoutCursor; }
  bool isReference() const { return isOutput() || role == Role::Reduce || role == Role::Vout; }
};

struct Stmt;
using Block = std::vector<Stmt>;

enum class Atomic : uint8_t { Add, Min, Max };

struct Stmt {
  enum class Kind : uint8_t {
    Declare,  ///< `variable` = operand 0
    Assign,   ///< place, value
    Evaluate, ///< a call for its effects
    If,       ///< condition, `body`, `other`
    Loop,     ///< while the condition holds: `body`, then `other`, where Continue also goes
    Switch,   ///< value; `body` holds Cases, which fall through
    Case,     ///< its literals, and `body`; `index` is 1 if it is also the default
    Break,
    Continue,
    Return,
    Scope, ///< `body`; `index` is its label, or 0
    Leave, ///< goes to the end of the Scope labelled `index`
    Barrier,
    Atomic, ///< place, value; `index` is the Atomic; `variable`, if any, gets the old value
    Print,  ///< values; `index` is the site
    Report, ///< the site, then up to three values; `index` is 1 if it ends all loops
    Store,  ///< a Load or LoadLanes as the place, value, and in lanes the mask
  };

  Kind kind;
  std::vector<Expr> operands;
  Block body;
  Block other;
  const Variable *variable = nullptr;
  uint32_t index = 0;
  Range range;
};

/// What a function does, with all that it calls.
struct Effects {
  bool reports = false;
  bool barrier = false;
  bool atomics = false;
  /// It uses what one of the program's atomics returns, which depends on who wins a race.
  bool usesRace = false;
  bool writes = false; ///< to anything that its caller can see
  bool loops = false;
  bool approximate = false;
  bool looselyRounded = false;
  bool usesDouble = false;
  /// On a device it copies structs that need not lie at multiples of 4 bytes.
  bool narrowStructs = false;
  /// It has structs with gaps; it has arrays of its own, or such structs with structs in them.
  bool paddedStructs = false;
  bool aggregates = false;
  unsigned callDepth = 0;
  /// Nodes after inlining, saturating.
  uint64_t size = 0;
  uint64_t privateBytes = 0;
  std::set<const Variable *> tables;
};

struct Function {
  std::string name;
  Range range;
  Type result = Type::none();
  std::vector<const Variable *> parameters;
  Block body;
  Effects effects;
  /// brcc wrote it, so it has no place in the source.
  bool synthetic = false;
  /// What C++ calls a kernel: its own name, with `_` after it if that is taken.
  std::string hostName;
  /// Its parameters are too many or too wide to pass in a real call.
  bool inlined = false;

  const Variable *find(Role role) const {
    for (const Variable *parameter : parameters)
      if (parameter->role == role)
        return parameter;
    return nullptr;
  }
};

/// What a launch must keep to, so that whole groups reach each barrier.
struct GroupLayout {
  /// No group may run on from one row into the next.
  bool withinRows = false;
  /// No group may straddle a multiple of this in x; 0 if any may.
  uint64_t step = 0;
};

/// A function that host code can launch.
struct Kernel {
  const Function *function;
  std::array<unsigned, 3> groupSize{};
  GroupLayout groupLayout;
  bool notAssociative = false;
};

enum class SiteKind : uint8_t {
  GatherIndex,
  ScatterIndex,
  ArrayIndex,
  DivideByZero,
  ScatterRace,
  NotANumber,
  EndlessLoop,
  Assert,
  Print
};

/// A place that can report at run time.
struct Site {
  SiteKind kind;
  Range range;
  std::string text;
  std::vector<Scalar> values;
};

struct Position {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// Owns all that the nodes point to. A pass adds new functions and leaves the old ones as they are.
struct Module {
  std::deque<Record> records;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::vector<Kernel> kernels;
  std::vector<Site> sites;
  std::vector<std::string> files;
  /// One for each token.
  std::vector<Position> positions;

  Variable &add(Variable variable) { return variables.emplace_back(std::move(variable)); }
  /// Also works out the function's effects.
  Function &add(Function function);
  uint32_t add(Site site) {
    sites.push_back(std::move(site));
    return sites.size() - 1;
  }
};

} // namespace brcc::ir
