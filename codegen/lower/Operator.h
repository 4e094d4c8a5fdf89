// A reduction's operator, and the trees of codegen/schedule/Trees.h made of it.
#pragma once

#include "codegen/lower/Producer.h"

#include <span>

namespace brcc::lowering {

class Operator {
public:
  using Load = std::function<Value(const Number &)>;
  using LoadFixed = std::function<Value(unsigned)>;

  explicit Operator(Entry &entry);

  /// New variables that hold the value.
  Value saved(const std::string &name, Value value);
  Value unset(const std::string &name, const Value &like);
  void set(const Value &places, const Value &value);
  /// Applies the operator to each element or lane, and gives new variables.
  Value combine(const Value &left, const Value &right);
  /// `right` alone unless `hasLeft`.
  Value combineIf(const Number &hasLeft, const Value &left, const Value &right);

  /// Folds values in straight-line code.
  Value foldFixed(unsigned count, const LoadFixed &load, unsigned first = 0);
  /// The same, of those values that are present. The first is, and none follows one that is not.
  Value foldPresent(unsigned count, const std::function<Number(unsigned)> &isPresent,
                    const LoadFixed &load, unsigned first = 0);
  /// The same without branches, so that a GPU starts all loads at once. Any element stands in for a
  /// value that is not present.
  Value foldPadded(std::span<const Value> values, const std::function<Number(unsigned)> &isPresent,
                   unsigned first = 0);
  /// Folds from 1 to `most` values in a loop. `like` has their types.
  Value foldInLoop(const Number &count, unsigned most, const Value &like, const Load &load);
  /// The same for the `run` values from `first`, or for as many of them as lie below `count`.
  Value foldRun(const Number &first, unsigned run, const Number &count, const Value &like,
                const Load &load);

  /// Makes item k the fold of the run that ends there, whose length is the lowest set bit of k + 1.
  void sweepUp(std::vector<Value> &values);
  /// From that, the scan of what lies before each item. The first is `carry`, which may be missing.
  std::vector<Value> sweepDown(const std::vector<Value> &swept, const Value &carry,
                               const Number &isCarried);

  // Offsets count the schedule's tuples, each of which is one value.
  Value element(unsigned operand, const Number &offset);
  /// 16 adjacent ones of the input.
  Value lanesAt(const Number &first);
  void storeLanes(const Number &first, const Value &lanes, const Number &bypassesCache);
  /// Asks for `count` elements of the input that lie so many bytes past this one.
  void prefetch(const Number &first, unsigned count, const Number &bytes);
  Value loadLanes(const Number &first);
  /// Adjacent elements side by side. `first` must be a multiple of their number.
  Value loadRun(const Number &first, unsigned count);
  void storeRun(const Number &first, const Value &values);
  /// The element in one lane, and the reverse: one element in all lanes.
  Value fromLane(const Value &lanes, unsigned lane);
  Value inAllLanes(const Value &one);

  Entry &entry;
  /// The parameters, which are also the operands.
  const unsigned input, result;
  const unsigned tuple;
  const uint64_t tupleBytes;
  /// One element, and 16 in lanes, as models of their types.
  const Value oneElement, oneVector;
  /// Combines each even lane of the two with the one after it.
  Value neighbours(const Value &a, const Value &b);
  /// Takes from `a` the lanes whose `rank` is below `limit`, and the others from `b`.
  Value blended(const std::function<unsigned(unsigned)> &rank, const Number &limit, const Value &a,
                const Value &b);

private:
  /// Whether a run of so many elements gains by moving as one.
  bool movesWiderWords(size_t elements) const;
  /// Lane k of the result is lane `source(k)` of the vectors, taken end to end.
  Value picked(const std::vector<Value> &vectors, const std::function<unsigned(unsigned)> &source);
  void call(const ir::Function &body, const Value &left, const Value &right);

  /// Stands in for the input's buffer, if the schedule computes the input.
  std::optional<Producer> producer;
};

/// The subtrees that wait for their right halves while values arrive in order. Bit n of the count
/// so far says whether level n holds one, which is the fold of 2^n values.
class Subtrees {
public:
  /// It holds `slots` such trees, of up to `most` values each.
  Subtrees(Operator &op, const Value &like, unsigned most, unsigned slots = 1);

  Value get(const Number &level, const Number &slot = 0);
  void put(const Number &level, const Value &value, const Number &slot = 0);
  /// Takes in value number `number`, which is in variables. After the last, those hold the fold.
  void push(const Number &number, const Number &isLast, const Value &value, const Number &slot = 0);

private:
  Operator &op;
  unsigned levels, slots;
  /// One value of arrays, or else a value for each level.
  std::vector<Value> storage;
  bool inArrays;
};

/// Elements in local memory. A gap after each row of banks spreads strided accesses over all banks.
class GroupElements {
public:
  GroupElements(Entry &entry, const std::string &name, const ir::Type &type, unsigned count);
  GroupElements(Operator &op, const std::string &name, unsigned count)
      : GroupElements(op.entry, name, op.oneElement[0].type, count) {}

  Value operator[](const Number &number) const;

private:
  unsigned perRow;
  ir::Expr storage;
};

/// Lanes of two values, where the second's count on from the first's.
Value shuffled(const Value &a, const Value &b, const std::function<unsigned(unsigned)> &source);
/// The even lanes of the two, or the odd ones if `first` is 1.
Value everyOther(const Value &a, const Value &b, unsigned first);
/// One of `count` equal parts of a value.
Value partOf(const Value &value, size_t part, size_t count);

/// The sizes of a step that folds or scans.
struct Cut {
  explicit Cut(Entry &entry) : entry(entry) {}

  Number length() {
    return entry.argument("length", [](const Step &step) { return step.fold.length; });
  }
  Number inner() {
    return entry.argument("inner", [](const Step &step) { return step.fold.inner; });
  }
  Number piece() {
    return entry.argument("piece", [](const Step &step) { return step.piece; });
  }
  Number parts() {
    return entry.argument("parts", [](const Step &step) { return step.parts; });
  }
  /// The pieces of all rows.
  Number pieces() {
    return entry.argument("pieces", [](const Step &step) { return step.fold.outer * step.parts; });
  }

  struct Piece {
    /// Its first element along the folded axis, counted through all of `outer`.
    Number start;
    Number size;
  };
  Piece pieceAt(const Number &number);

  Entry &entry;
};

} // namespace brcc::lowering
