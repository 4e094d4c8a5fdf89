// The contract between generated code and the runtime. brcc writes the tables below as constants;
// the runtime reads them to check arguments and to dispatch. Programs do not use this header.
//
// It includes nothing, so that no library macro can collide with a name in a user's kernel.
// Extents, positions and strides run x, y, z, w, where x is the fastest dimension.
#ifndef BROOK_ABI_H
#define BROOK_ABI_H

namespace brook {
class stream;
}

namespace brook::abi {

using Word = unsigned long long;

template <class T> struct List {
  const T *items = nullptr;
  unsigned size = 0;

  constexpr List() = default;
  template <unsigned N> constexpr List(const T (&array)[N]) : items(array), size(N) {}
  constexpr const T *begin() const { return items; }
  constexpr const T *end() const { return items + size; }
  constexpr const T &operator[](unsigned index) const { return items[index]; }
};

enum class Scalar : unsigned char {
  Char,
  UChar,
  Short,
  UShort,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double,
  Fixed,
  ShortFixed,
  Struct
};

/// `count` adjacent scalars, `offset` bytes into an element.
struct Run {
  Scalar scalar;
  unsigned offset;
  unsigned count;
};

struct ElementType {
  const char *name;
  Scalar scalar;
  unsigned width;
  unsigned size;
  /// Every scalar of a parameter's type. Empty for a struct that only C++ has seen.
  List<Run> runs;
};

enum class Role : unsigned char {
  // The caller passes these, in order.
  Constant,
  Input,
  Iterator,
  Output,
  Gather,
  Scatter,
  Reduce,
  Vout,
  // The runtime or the entry point supplies these. They follow the others.
  IndexOf,         ///< float4: the position read or written in stream `source`
  Instance,        ///< int4: the position in the launch
  InstanceInGroup, ///< int4
  Shared,          ///< a zeroed array of `type.size` bytes for each group
  VoutCursor,      ///< a uint output: where the next push to `source` goes; each push adds one
  VoutItems,       ///< a rank-1 scatter that receives the pushes to `source`
  /// A uint scatter, in a kernel whose elements can race. Its cursor then holds the element's
  /// number, and each push goes where an atomic counter says. Word 0 is that counter, word 1 is set
  /// if it wraps, and word 2 + i gets the cursor of item i.
  VoutTickets,
};

struct Parameter {
  const char *name;
  Role role;
  ElementType type;
  /// The number of indices of a gather or scatter.
  unsigned rank;
  /// The extents of a gather declared as `T g[3][2]`, which also takes a host array; else zeros.
  unsigned declaredExtent[4];
  unsigned source;
  /// Where a constant's value or a gather's or scatter's View lies in the arguments block, or an
  /// input's InputView or an output's View in the views block.
  unsigned offset;
  /// Every element assigns all of this output before it reads any of it.
  bool overwritten;
  /// Some element may write this scatter at a place that follows from its position alone.
  bool placedByPosition;
};

/// Where a stream's elements lie in its buffer, counted in elements. The stride of x is 1.
struct View {
  Word offset;
  Word extent[4];
  Word stride[3];
  /// Checked launches only: the word of the log where this scatter's owners start. There is one
  /// zeroed word for each element of the buffer.
  Word owners;
};

/// Position i of the launch reads i * extent / shape, which is i * whole + high(i * fraction), less
/// one where that overshoots. `fraction` is 2^64 * (extent % shape) / shape, rounded up.
struct InputView {
  View view;
  Word whole[4];
  Word fraction[4];
};

/// Starts the arguments block. The launch covers `extent` positions from `origin` within `shape`.
struct Domain {
  Word extent[4];
  Word origin[4];
  Word shape[4];
  /// The columns and rows that one work-item of a Lanes, Runs or LaneBands entry covers.
  Word chunk[2];
};

/// Takes the place of the views block in a reduction. One pass cuts each run of `length` elements
/// into `parts` pieces of `chunk` elements (the last may be shorter; none is empty) and folds each.
struct Fold {
  Word count; ///< results of this pass
  Word length;
  Word chunk;
  Word parts;
  Word inner;     ///< Columns entries: the length of a row
  Word team;      ///< Rows entries: work-items for each result; a power of two within the group
  View input;     ///< Any entries
  Word block[4];  ///< Any entries: the elements behind one final result
  Word blocks[4]; ///< Any entries: the shape of the final result
};

/// Takes the place of the views block in a scan. One pass cuts `length` dense elements into `count`
/// pieces of `chunk`, and writes either each piece's total or its scan. That scan starts from an
/// element of a further buffer, which holds the same kind of scan of the totals.
struct ScanPass {
  Word count;
  Word length;
  Word chunk;
  unsigned totals;
  unsigned exclusive;
};

/// An entry point takes the arguments block, the views block or Fold, one buffer for each stream
/// parameter in order (those that belong to a Vout too, but not the Vout), and the log if it
/// `logs`. Built with -DBROOK_LIMITED_TURNS, an Any, Plain or Checked entry, of a scan too, also
/// takes two zeroed words, and sets the first if the driver cut a loop short. Work-items past the
/// end do nothing, so a range may be rounded up. It may be split by global offsets in y and z.
enum class EntryKind : unsigned char {
  /// Inputs and outputs all have the launch's shape and start their dense buffers. No views block.
  /// Unless the kernel `usesPosition`, the domain is flattened to one row.
  /// Range: (x / columns, y / rows, z * w).
  Same,
  /// Any views and shapes. Range: (x, y, z * w).
  /// With a group size of (n, 1, 1): (x * y * z * w), and n must divide it. With another group
  /// size: the usual range, and the group must divide each dimension.
  /// In a reduction, result `block * parts + part` folds a piece of a block, in row-major order.
  /// Range: (count).
  Any,
  /// As Any, without brcc's optimising passes.
  Plain,
  /// As Plain, and reports to the log.
  Checked,
  /// For CPUs. Any views and shapes; dense equal shapes may be flattened as for Same.
  /// Range: exactly (x / chunk[0], y / chunk[1], z * w) in groups of one. `columns` divides
  /// chunk[0].
  Lanes,
  /// As Lanes, one element at a time. A kernel has it if lanes would slow it down.
  Runs,
  /// As Lanes, `rows` rows at a time. Fewer rows take as long.
  LaneBands,
  /// For GPUs. Folds a dense [rows][length] into [rows][parts].
  /// Range: (count * team) in groups of a power of two up to 256. A full chunk is
  /// team * columns elements; a shorter one works too.
  Rows,
  /// For GPUs. Folds a dense [outer][length][inner] into [outer][parts][inner].
  /// Range: (inner / columns, parts, outer).
  Columns,
  /// For CPUs, as Rows. Range: (count) in groups of one. Any chunk works; it is folded as a tree.
  LaneRows,
  /// For CPUs, as Columns. Range: (inner / columns, parts, outer) in groups of one.
  LaneColumns,
  /// Scans with a reduction that has no other parameters; these three are as Any, Plain and
  /// Checked.
  /// Range: (count).
  ScanAny,
  ScanPlain,
  ScanChecked,
  /// For CPUs, as ScanAny.
  ScanLanes,
  /// For GPUs. Range: a group for each piece, of a power of two up to 256 work-items, each of which
  /// takes `columns` elements of a chunk.
  ScanTiles,
};

/// A part of a file's OpenCL C. An entry point's source is its piece and all that it needs, in the
/// order of the table. Build it with -DBROOK_WIDE unless every position and byte offset (element
/// offset will do outside the lane entries) is below 2^31 - 2^16.
struct Piece {
  const char *text;
  List<unsigned> needs;
};

struct Entry {
  EntryKind kind;
  const char *name;
  unsigned piece;
  unsigned columns;
  unsigned rows;
  bool logs;
  /// Worth building only for much work.
  bool slowToBuild;
};

enum class SiteKind : unsigned char {
  GatherIndex,  ///< values: the index, the extent
  ScatterIndex, ///< the same
  ArrayIndex,   ///< the same, for a local, constant or shared array
  DivideByZero, ///< values: the dividend
  ScatterRace,  ///< values: the element of the buffer, and the launch's element that wrote it first
  NotANumber,   ///< values: up to three operands
  EndlessLoop,  ///< values: the turns
  Assert,
  Print,
};

/// A place in the source that can report.
struct Site {
  SiteKind kind;
  const char *file;
  unsigned line;
  unsigned column;
  /// The array, the operation, the asserted condition, or printf's format.
  const char *text;
  /// One letter for each value: i (signed), u (unsigned), f (a float's bits), d (a double's bits).
  /// A format holds only d i u o x X c e E f F g G a A and %%, with flags, width and precision. It
  /// has no length modifier; each integer is already extended to 64 bits as its conversion needs.
  const char *values;
};

/// The log of an OpenCL launch is a buffer of 32-bit words: this header, then a SiteRecord for each
/// of the kernel's sites, then whatever the header and the views point to.
struct LogHeader {
  unsigned turnLimit;      ///< the first loop to pass it zeroes it, which ends the others
  unsigned groupTurnLimit; ///< the same limit, never changed, for loops that hold a syncGroup()
  unsigned firstSite;
  unsigned printStart;    ///< the word where lines start
  unsigned printCapacity; ///< in words
  /// Words taken. A line is its site plus one, its element, and its values; all but the first take
  /// two words, low half first. A line that does not fit is not written, and counts as dropped.
  unsigned printUsed;
  unsigned printDropped;
  unsigned unused;
};

struct SiteRecord {
  unsigned countLow;
  unsigned countHigh;
  int lowest;  ///< of the first value, saturated; starts as INT_MAX
  int highest; ///< starts as INT_MIN
  /// From the first report to arrive. An element is its row-major number within Domain::shape.
  Word element;
  Word values[3];
};

struct Module {
  List<Piece> pieces;
  List<Site> sites;
  bool fastMath;
};

struct Block {
  unsigned size;
  /// Too large for a kernel argument, so the entry point takes a buffer that holds it.
  bool inBuffer;
};

/// What the reference back end passes for a gather or scatter.
struct Array {
  void *data; ///< the start of the buffer
  View view;
};

/// What a kernel asks of a launch and of a device.
struct Demands {
  /// The positions in each dimension that its uses of instance() can tell apart.
  Word positions[4];
  /// Whole groups reach each syncGroup() only if none straddles a multiple of this in x. May be 0.
  Word groupStep;
  /// Its shared variables and its constant tables, as OpenCL C lays them out.
  Word localBytes;
  Word tableBytes;
  unsigned tables;
  /// The same, if no group runs on from one row into the next.
  bool groupsWithinRows;
  /// An element's loops may take tens of thousands of turns.
  bool manyTurns;
  /// It copies structs that need not lie at multiples of 4 bytes.
  bool narrowStructs;
  /// It has structs with gaps between or after their members.
  bool paddedStructs;
  /// It has arrays of its own, or has such structs nested or as constants.
  bool aggregates;
};

struct Kernel {
  const Module *module;
  const char *name;
  const char *file;
  unsigned line;
  List<Parameter> parameters;
  List<Entry> entries;
  /// Runs one element on the reference back end. Slot i points to parameter i: its value, its
  /// element (for Vout, a zeroed one), its Array or its shared array. Inputs are read before any
  /// output is written. In a reduction it folds the input's element into the result's.
  void (*reference)(void *const *slots);
  Block arguments;
  Block views;
  unsigned groupSize[3]; ///< zeros without Attribute[GroupSize]
  unsigned firstSite;
  unsigned endSite;
  Demands demands;
  bool usesPosition;
  bool usesDouble;
  bool usesBarrier;
  bool usesAtomics;
  /// Uses what an atomic returns, which depends on who wins a race.
  bool usesRace;
  /// Calls a math function whose last bits may differ between back ends.
  bool approximate;
  /// Divides floats or takes their square root, which not every device rounds correctly.
  bool looselyRounded;
  /// Holds no loop, so its cost is about that of its loads and stores.
  bool light;
  /// brcc saw that this reduction's operator is not associative.
  bool notAssociative;
};

/// A stream, or else a constant, a host array or a reduction's host variable.
struct Argument {
  const stream *handle;
  const void *data;
};

/// Runs a kernel or a reduction on one Argument for each parameter that the caller passes.
void launch(const Kernel &kernel, const Argument *arguments);

// The reference back end's code calls these while the runtime runs it.

/// Does nothing unless checking is on or the site is an Assert.
void report(unsigned site, Word first = 0, Word second = 0, Word third = 0);
void print(unsigned site, const Word *values);
/// Marks an element of a scatter's buffer as written by the current element of the launch. Returns
/// one more than the other element that wrote it before, or 0. Always 0 unless checking is on.
Word claim(const Array &scatter, Word element);
/// Runs the group's other elements up to their own call.
void barrier();
/// As in LogHeader; all ones unless checking is on. Reporting an EndlessLoop zeroes the first.
extern __thread Word turnLimit;
extern __thread Word groupTurnLimit;
/// Not 0 while BRT_VERIFY finds out how much a kernel magnifies the rounding of math functions.
extern __thread unsigned nudge;
/// The nudge also applies to quotients and square roots of floats.
extern __thread bool nudgesQuotients;
/// A math function's result, moved by a few times `epsilon` in a direction that `nudge` chooses.
double nudged(double value, double epsilon);

} // namespace brook::abi

#endif
