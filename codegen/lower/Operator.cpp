#include "codegen/lower/Operator.h"

#include <algorithm>
#include <bit>

namespace brcc::lowering {
namespace {

using namespace ir;

unsigned numberOf(const Entry &entry, Role role) {
  return entry.kernel.function->numberOf(entry.kernel.function->find(role));
}

bool isInLanes(const Value &value) { return value[0].type.width == laneCount; }

Value joined(const std::vector<Value> &parts) {
  Value whole;
  for (const Value &part : parts)
    whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

/// Up to this many levels stay in registers. Each costs a test wherever a level is chosen.
constexpr unsigned mostLevelsInRegisters = 3;

} // namespace

Value partOf(const Value &value, size_t part, size_t count) {
  std::span<const Expr> all = value,
                        some = all.subspan(part * all.size() / count, all.size() / count);
  return {some.begin(), some.end()};
}

Operator::Operator(Entry &entry)
    : entry(entry), input(numberOf(entry, Role::Input)), result(numberOf(entry, Role::Reduce)),
      tuple(entry.schedule.tuple), tupleBytes(tuple * entry.parameters[input]->type.size()),
      oneElement(tuple, entry.element(input, 0)),
      oneVector(entry.schedule.lanes > 1 ? joined({tuple, entry.lanesAt(input, Number(0))})
                                         : Value()) {
  if (entry.schedule.computesInput)
    producer.emplace(entry);
}

Value Operator::saved(const std::string &name, Value value) {
  for (Expr &part : value)
    part = entry.variable(name, std::move(part));
  return value;
}

Value Operator::unset(const std::string &name, const Value &like) {
  Value value;
  for (const Expr &part : like)
    value.push_back(entry.unset(name, part.type));
  return value;
}

void Operator::set(const Value &places, const Value &value) {
  for (size_t i = 0; i < places.size(); ++i)
    entry.set(places[i], value[i]);
}

void Operator::call(const Function &body, const Value &left, const Value &right) {
  std::vector<Expr> arguments;
  for (unsigned i = 0; i < entry.parameters.size(); ++i)
    if (i == input || i == result)
      std::ranges::copy(i == input ? right : left, std::back_inserter(arguments));
    else
      arguments.push_back(entry.uniformArgument(i));
  entry.call(body, std::move(arguments));
}

Value Operator::combine(const Value &left, const Value &right) {
  Value total = saved("total", left);
  if (isInLanes(total))
    for (unsigned i = 0; i < tuple; ++i)
      call(*entry.bodies.together, partOf(total, i, tuple), partOf(right, i, tuple));
  else
    for (size_t i = 0; i < total.size(); ++i)
      call(*entry.bodies.element, {total[i]}, {right[i]});
  return total;
}

Value Operator::combineIf(const Number &hasLeft, const Value &left, const Value &right) {
  if (hasLeft.is(1))
    return combine(left, right);
  Value total = saved("total", right);
  entry.when(hasLeft, [&] { set(total, combine(left, total)); });
  return total;
}

Value Operator::foldFixed(unsigned count, const LoadFixed &load, unsigned first) {
  return foldPresent(count, [](unsigned) { return truth(true); }, load, first);
}

Value Operator::foldPresent(unsigned count, const std::function<Number(unsigned)> &isPresent,
                            const LoadFixed &load, unsigned first) {
  if (count == 1)
    return load(first);
  unsigned half = std::bit_floor(count - 1);
  Value left = foldPresent(half, isPresent, load, first);
  auto both = [&] {
    return combine(left, foldPresent(count - half, isPresent, load, first + half));
  };
  Number hasRight = isPresent(first + half);
  if (hasRight.is(1))
    return both();
  Value total = saved("total", left);
  entry.when(hasRight, [&] { set(total, both()); });
  return total;
}

Value Operator::foldPadded(std::span<const Value> values,
                           const std::function<Number(unsigned)> &isPresent, unsigned first) {
  if (values.size() == 1)
    return values[0];
  unsigned half = std::bit_floor(values.size() - 1);
  Value left = foldPadded(values.first(half), isPresent, first);
  Value total = combine(left, foldPadded(values.subspan(half), isPresent, first + half));
  if (Number hasRight = isPresent(first + half); !hasRight.is(1))
    entry.when(!hasRight, [&] { set(total, left); });
  return total;
}

Value Operator::foldInLoop(const Number &count, unsigned most, const Value &like,
                           const Load &load) {
  if (most == 1)
    return load(0);
  Value total = unset("total", like);
  Subtrees waiting(*this, like, most);
  entry.loop("i", count, [&](const Number &i) {
    set(total, load(i));
    waiting.push(i, equal(i + 1, count), total);
  });
  return total;
}

Value Operator::foldRun(const Number &first, unsigned run, const Number &count, const Value &like,
                        const Load &load) {
  if (run == 1)
    return load(first);
  Value total = unset("run", like);
  entry.when(
      first + run <= count,
      [&] { set(total, foldFixed(run, [&](unsigned i) { return load(first + i); })); },
      [&] {
        set(total, foldInLoop(entry.let("rest", count - first), run, like,
                              [&](const Number &i) { return load(first + i); }));
      });
  return total;
}

void Operator::sweepUp(std::vector<Value> &values) {
  for (size_t span = 2; span <= values.size(); span *= 2)
    for (size_t k = span - 1; k < values.size(); k += span)
      values[k] = combine(values[k - span / 2], values[k]);
}

std::vector<Value> Operator::sweepDown(const std::vector<Value> &swept, const Value &carry,
                                       const Number &isCarried) {
  std::vector<Value> before{carry};
  for (size_t k = 1; k < swept.size(); ++k) {
    size_t start = k & (k - 1);
    before.push_back(combineIf(start == 0 ? isCarried : truth(true), before[start], swept[k - 1]));
  }
  return before;
}

Value Operator::element(unsigned operand, const Number &offset) {
  Value value;
  for (unsigned i = 0; i < tuple; ++i)
    value.push_back(producer && operand == input ? producer->element(offset * tuple + i)
                                                 : entry.element(operand, offset * tuple + i));
  return value;
}

Value Operator::picked(const std::vector<Value> &vectors,
                       const std::function<unsigned(unsigned)> &source) {
  Value lanes = vectors[0];
  for (unsigned next = 1; next < vectors.size(); ++next)
    lanes = shuffled(lanes, vectors[next], [&](unsigned lane) {
      unsigned place = source(lane) % laneCount;
      return source(lane) / laneCount == next ? laneCount + place : next == 1 ? place : lane;
    });
  return lanes;
}

Value Operator::lanesAt(const Number &first) {
  std::vector<Value> loaded, columns;
  for (unsigned i = 0; i < tuple; ++i) {
    Number start = first * tuple + i * laneCount;
    loaded.push_back(
        saved("loaded", producer ? producer->lanes(start) : entry.lanesAt(input, start)));
  }
  if (tuple == 1)
    return loaded[0];
  for (unsigned i = 0; i < tuple; ++i)
    columns.push_back(picked(loaded, [&](unsigned lane) { return lane * tuple + i; }));
  return saved("column", joined(columns));
}

void Operator::storeLanes(const Number &first, const Value &lanes, const Number &bypassesCache) {
  std::vector<Value> columns;
  columns.reserve(tuple);
  for (unsigned i = 0; i < tuple; ++i)
    columns.push_back(partOf(lanes, i, tuple));
  for (unsigned i = 0; i < tuple; ++i)
    entry.storeLanes(result, first * tuple + i * laneCount,
                     saved("stored", picked(columns,
                                            [&](unsigned lane) {
                                              unsigned number = i * laneCount + lane;
                                              return number % tuple * laneCount + number / tuple;
                                            })),
                     bypassesCache);
}

void Operator::prefetch(const Number &first, unsigned count, const Number &bytes) {
  if (entry.schedule.lookAhead == 0)
    return;
  for (unsigned operand : producer ? producer->streams() : std::vector{input})
    entry.prefetch(operand, first * tuple, count * tuple, bytes);
}

Value Operator::loadLanes(const Number &first) {
  prefetch(first, laneCount, entry.schedule.lookAhead);
  return lanesAt(first);
}

// Mesa 22 also loses the stride of a pointer to a struct that is cast to its first member's type.
bool Operator::movesWiderWords(size_t elements) const {
  return elements % 2 == 0 || oneElement[0].type.size() % 8 == 0;
}

Value Operator::loadRun(const Number &first, unsigned count) {
  if (producer)
    return producer->run(first * tuple, count * tuple);
  Value value;
  if (!movesWiderWords(count * tuple)) {
    for (unsigned i = 0; i < count * tuple; ++i)
      value.push_back(entry.element(input, first * tuple + i));
    return saved("loaded", value);
  }
  Expr run = entry.loadRun(input, first * tuple, count * tuple);
  for (unsigned i = 0; i < count * tuple; ++i)
    value.push_back(ir::element(run, Number(i)));
  return value;
}

void Operator::storeRun(const Number &first, const Value &values) {
  if (!movesWiderWords(values.size())) {
    for (size_t i = 0; i < values.size(); ++i)
      entry.set(entry.element(result, first * tuple + i), values[i]);
    return;
  }
  Expr run = entry.unset("totals", values[0].type, values.size());
  for (size_t i = 0; i < values.size(); ++i)
    entry.set(ir::element(run, Number(i)), values[i]);
  entry.storeRun(result, first * tuple, run);
}

Value Operator::fromLane(const Value &lanes, unsigned lane) {
  Value one;
  for (unsigned i = 0, next = 0; i < tuple; ++i)
    for (const Expr &scalar :
         scalarsIn(one.emplace_back(entry.variable("one", zero(oneElement[0].type)))))
      entry.set(scalar, component(lanes[next++], lane));
  return one;
}

Value Operator::inAllLanes(const Value &one) {
  Value lanes = scalarsIn(one[0]);
  for (Expr &scalar : lanes)
    scalar = splat(std::move(scalar), laneCount);
  return saved("spread", std::move(lanes));
}

Value shuffled(const Value &a, const Value &b, const std::function<unsigned(unsigned)> &source) {
  Components sources{};
  for (unsigned lane = 0; lane < laneCount; ++lane)
    sources[lane] = source(lane);
  Value lanes;
  for (size_t i = 0; i < a.size(); ++i) {
    lanes.push_back(node(Op::Shuffle, a[i].type, {a[i], b[i]}));
    lanes.back().payload = sources;
  }
  return lanes;
}

Value everyOther(const Value &a, const Value &b, unsigned first) {
  return shuffled(a, b, [=](unsigned lane) { return 2 * lane + first; });
}

Value Operator::neighbours(const Value &a, const Value &b) {
  return combine(everyOther(a, b, 0), everyOther(a, b, 1));
}

Value Operator::blended(const std::function<unsigned(unsigned)> &rank, const Number &limit,
                        const Value &a, const Value &b) {
  Value lanes;
  for (size_t i = 0; i < a.size(); ++i) {
    // A mask as wide as the values needs no conversion.
    Scalar scalar = integerOfSize(sizeOf(a[i].type.scalar), true);
    Expr ranks = node(Op::Construct, Type(scalar, laneCount));
    for (unsigned lane = 0; lane < laneCount; ++lane)
      ranks.operands.push_back(integer(scalar, rank(lane)));
    lanes.push_back(
        select(binary(Op::Less, std::move(ranks), splat(limit.as(scalar), laneCount)), a[i], b[i]));
  }
  return saved("blended", std::move(lanes));
}

Subtrees::Subtrees(Operator &op, const Value &like, unsigned most, unsigned slots)
    : op(op), levels(std::max<unsigned>(std::bit_width(most - 1), 1)), slots(slots) {
  bool losesArrays = op.entry.target.faults.losesPaddedStructs && like[0].type.isPadded();
  inArrays = slots > 1 || (levels > mostLevelsInRegisters && !losesArrays);
  storage.resize(inArrays ? 1 : levels);
  for (Value &value : storage)
    for (const Expr &part : like)
      value.push_back(op.entry.unset("waiting", part.type, inArrays ? levels * slots : 0));
}

Value Subtrees::get(const Number &level, const Number &slot) {
  Value found = storage[0];
  if (inArrays) {
    for (Expr &part : found)
      part = element(std::move(part), level * slots + slot);
    return found;
  }
  if (levels == 1)
    return found;
  found = op.unset("left", found);
  for (unsigned i = 0; i < levels; ++i)
    op.entry.when(equal(level, i), [&] { op.set(found, storage[i]); });
  return found;
}

void Subtrees::put(const Number &level, const Value &value, const Number &slot) {
  if (inArrays || levels == 1)
    return op.set(get(level, slot), value);
  for (unsigned i = 0; i < levels; ++i)
    op.entry.when(equal(level, i), [&] { op.set(storage[i], value); });
}

// Equal subtrees merge as the digits of a binary counter carry. The last value takes in all the
// rest.
void Subtrees::push(const Number &number, const Number &isLast, const Value &value,
                    const Number &slot) {
  Entry &entry = op.entry;
  Number last = entry.let("is_last", isLast), level = entry.variable("level", Number(0));
  entry.loopWhile(hasBit(number, level) || (last && number >> level > 0), [&] {
    entry.when(hasBit(number, level), [&] { op.set(value, op.combine(get(level, slot), value)); });
    entry.set(level, level + 1);
  });
  entry.when(!last, [&] { put(level, value, slot); });
}

GroupElements::GroupElements(Entry &entry, const std::string &name, const Type &type,
                             unsigned count) {
  constexpr uint64_t rowBytes = 128, fewestInRow = 4;
  perRow = std::bit_floor(std::max(rowBytes / type.sizeOnDevice(), fewestInRow));
  storage = entry.unset(name, type, count + count / perRow, Space::Group);
}

Value GroupElements::operator[](const Number &number) const {
  return {element(storage, number + (number >> std::countr_zero(perRow)))};
}

Cut::Piece Cut::pieceAt(const Number &number) {
  Number row = entry.let("row", number / parts());
  Number first = entry.let("first", (number - row * parts()) * piece());
  return {entry.let("start", row * length() + first),
          entry.let("size", least(piece(), length() - first))};
}

} // namespace brcc::lowering
