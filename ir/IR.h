// The typed IR: structured statements over expression trees that have no side effects. Operands of
// an operation already have one type, and every conversion and clamp is a node of its own.
#pragma once

#include "ir/Operations.h"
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
  IndexOf,         ///< float4: the position read or written in the stream `source`
  Instance,        ///< int4: the position in the launch
  InstanceInGroup, ///< int4
  Shared,          ///< zeroed for each group
  VoutCursor,      ///< a uint output: where the next push to `source` goes; each push adds one
  VoutItems,       ///< a rank-1 scatter that receives the pushes to `source`
  /// A uint scatter, in a kernel whose elements can race. Its cursor then holds the element's
  /// number, and each push goes where an atomic counter says. Word 0 is that counter, word 1 is set
  /// if it wraps, and word 2 + i gets the cursor of item i.
  VoutTickets,
  // Parameters of an entry point.
  Buffer,    ///< device memory: rank 1, with no extent
  Arguments, ///< a struct of constants and sizes, laid out as on the host
};

const char *nameOf(Role role);

/// Each element reads one place of it.
constexpr bool isInput(Role role) { return role == Role::Input || role == Role::Iterator; }
/// Each element writes one place of it.
constexpr bool isOutput(Role role) { return role == Role::Output || role == Role::VoutCursor; }
constexpr bool isScatter(Role role) {
  return role == Role::Scatter || role == Role::VoutItems || role == Role::VoutTickets;
}
constexpr bool isPosition(Role role) { return role == Role::IndexOf || role == Role::Instance; }
constexpr bool isHidden(Role role) {
  return isPosition(role) || role == Role::InstanceInGroup || role == Role::Shared ||
         role == Role::VoutCursor || role == Role::VoutItems || role == Role::VoutTickets;
}

/// Global is for Arguments that are too large to pass by value.
enum class Space : uint8_t { Private, Constant, Group, Global };

struct Variable;
struct Function;
struct Fusion;
struct Intrinsic;

/// ir/Operations.def says what each operation takes.
struct Expr {
  Op op = Op::Zero;
  /// A pass proved that this operation needs no guard against overflow or a zero divisor.
  /// Arithmetic on an Index never has one. The printed IR marks it with a `!`.
  bool safe = false;
  uint16_t depth = 1;
  ExprPayload payload;
  Type type;
  std::vector<Expr> operands;
  const Variable *variable = nullptr;
  const Function *callee = nullptr;
  const Intrinsic *intrinsic = nullptr;
  /// A literal's value; an integer is extended to 64 bits.
  int64_t integer = 0;
  double real = 0;
  Range range;

  unsigned component(unsigned i) const { return std::get<Components>(payload)[i]; }
  uint32_t fieldNumber() const { return std::get<FieldNumber>(payload).number; }
  const Field &field() const { return operands[0].type.record->fields[fieldNumber()]; }
  unsigned axis() const { return std::get<Axis>(payload).number; }
  uint32_t site() const { return std::get<SiteNumber>(payload).number; }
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
  /// The parameter that an IndexOf, VoutCursor, VoutItems, VoutTickets or extent belongs to.
  const Variable *source = nullptr;
  /// The value of a table, or of a constant that is known at compile time.
  std::optional<Expr> value;
  /// The function assigns all of this output before it reads any of it.
  bool overwritten = false;
  /// A buffer whose elements no other parameter reaches, if either writes them.
  bool unaliased = false;
  /// A buffer whose accesses a driver may not drop or merge.
  bool isVolatile = false;
  /// An int constant that no caller spells: the extent of `source` along this axis, or with no
  /// source that of the launch.
  std::optional<unsigned> extentAxis;

  bool isIndexed() const { return rank > 0; }
  bool isHidden() const { return ir::isHidden(role) || extentAxis; }
  bool isInput() const { return ir::isInput(role); }
  bool isOutput() const { return ir::isOutput(role); }
  bool isReference() const { return isOutput() || role == Role::Reduce || role == Role::Vout; }
};

struct Stmt;
using Block = std::vector<Stmt>;

/// ir/Statements.def says what each kind takes.
struct Stmt {
  using Kind = StmtKind;

  Kind kind;
  std::vector<Expr> operands;
  Block body;
  Block other;
  const Variable *variable = nullptr;
  StmtPayload payload;
  Range range;

  template <class Payload> bool carries() const { return std::holds_alternative<Payload>(payload); }
  /// 0 unless it is a loop that is unrolled.
  uint32_t unrolledTurns() const {
    return carries<Unrolling>() ? std::get<Unrolling>(payload).turns : 0;
  }
  /// 0 for a Scope that nothing leaves.
  uint32_t label() const { return carries<Label>() ? std::get<Label>(payload).number : 0; }
  uint32_t site() const { return std::get<SiteNumber>(payload).number; }
  Atomic atomic() const { return std::get<Atomic>(payload); }
  /// A loop that stays a loop.
  bool isOpenLoop() const { return kind == Kind::Loop && unrolledTurns() == 0; }
  /// It gives one variable or place a value, which is its last operand.
  bool setsValue() const { return kind == Kind::Declare || kind == Kind::Assign; }
};

/// What a function does, with all that it calls.
struct Effects {
  bool reports = false;
  bool barrier = false;
  bool atomics = false;
  /// One of them adds floating-point numbers, so the order shows in the last bits.
  bool addsReals = false;
  /// It uses what one of the program's atomics returns, or has one that exchanges. Both depend on
  /// who wins a race.
  bool usesRace = false;
  /// A bit for each Atomic that it applies to 64 bits, and whether one of those must see both
  /// halves at once.
  unsigned wideAtomics = 0;
  bool needsBothHalves = false;
  bool writes = false; ///< to anything that its caller can see
  bool loops = false;
  /// It calls a math function that must round, such as exp.
  bool approximate = false;
  bool usesDouble = false;
  /// It drops an integer's high bits, so that a count may wrap round long before it overflows.
  bool truncates = false;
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
  /// Its parameters are too many or too wide to pass in a real call.
  bool inlined = false;
  /// It seldom runs, so copies of it would only slow a build.
  bool outlined = false;
  /// The intrinsic that a synthetic function computes, if any.
  const Intrinsic *implements = nullptr;
  /// Its clamps never branch, so that a driver can move them out of loops.
  bool branchlessClamps = false;
  /// Its gathers in lanes are real calls: many inlined ones take a driver very long to build.
  bool outlinesGathers = false;
  /// A device starts here. It takes only Buffers and Arguments.
  bool isEntry = false;
  /// The only size of group in which an entry point may run; zeros if any will do.
  std::array<unsigned, 3> requiredGroup{};

  const Variable *find(Role role) const {
    for (const Variable *parameter : parameters)
      if (parameter->role == role)
        return parameter;
    return nullptr;
  }
  /// Its place among the parameters.
  unsigned numberOf(const Variable *parameter) const {
    unsigned number = 0;
    while (parameters[number] != parameter)
      ++number;
    return number;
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
  /// The function with the reports of BRT_CHECK, once addChecks has made it.
  const Function *checked = nullptr;
  /// The calls that a fused kernel stands for, unless its function simply makes them.
  const Fusion *fusion = nullptr;
  /// A reduction to which each element contributes terms never runs itself. These kernels do its
  /// work; ir/Terms.h describes them.
  std::vector<Kernel> parts;

  bool isReduction() const { return function->find(Role::Reduce) != nullptr; }
  bool usesPosition() const {
    return function->find(Role::Instance) || function->find(Role::IndexOf);
  }
  bool hasGroups() const { return groupSize[0] != 0; }
  /// Its groups are runs of elements in row-major order, not tiles.
  bool hasLinearGroups() const { return groupSize[1] == 1 && groupSize[2] == 1; }
};

enum class SiteKind : uint8_t {
  GatherIndex,  ///< values: the index, the extent
  ScatterIndex, ///< the same
  ArrayIndex,   ///< the same, for a local, constant or shared array
  DivideByZero, ///< values: the dividend
  ScatterRace,  ///< values: the element of the buffer, and the launch's element that wrote it first
  NotANumber,   ///< values: up to three operands
  EndlessLoop,  ///< values: the turns
  Assert,
  Print
};

/// A place that can report at run time.
struct Site {
  SiteKind kind;
  Range range;
  /// The array, the operation, the asserted condition, or printf's format. A format holds only
  /// d i u o x X c e E f F g G a A and %%, with flags, width and precision, and no length modifier.
  std::string text;
  /// An integer is already extended to 64 bits as its conversion needs.
  std::vector<Scalar> values;
};

struct Position {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// Whose math functions a device runs.
enum class Math : uint8_t {
  Own,    ///< those of ir/math/
  Vendor, ///< the driver's
  Fast,   ///< the driver's, and it may also use its faster, looser arithmetic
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
  Math math = Math::Own;

  Variable &add(Variable variable) { return variables.emplace_back(std::move(variable)); }
  /// Also works out the function's effects.
  Function &add(Function function);
  uint32_t add(Site site) {
    sites.push_back(std::move(site));
    return sites.size() - 1;
  }
};

} // namespace brcc::ir
