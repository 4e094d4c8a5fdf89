#include "codegen/lower/ScanBoard.h"
#include "codegen/schedule/FoldSizes.h"

#include <bit>

namespace brcc::lowering {
namespace {

using namespace ir;

constexpr unsigned levelBits = 4, radix = 1 << levelBits, mostLevels = 8;
constexpr unsigned wordBits = 16, mark = 1 << wordBits;

Number shiftedLeft(const Number &value, unsigned bits) {
  return binary(Op::ShiftLeft, value, integer(value.expr.type.scalar, bits));
}

Number digitOf(const Number &piece, const Number &level) {
  return (piece >> level * levelBits) & (radix - 1);
}

Number bitsOf(const Expr &value) {
  Scalar scalar = value.type.scalar;
  if (isReal(scalar))
    return ir::apply(scalar == Scalar::Double ? "as_ulong" : "as_uint", {value});
  return convert(isFixed(scalar) ? convert(value, Scalar::Float) : value,
                 sizeOf(scalar) > 4 ? Scalar::ULong : Scalar::UInt);
}

Expr fromBits(const Number &bits, Scalar scalar) {
  if (isReal(scalar))
    return ir::apply(scalar == Scalar::Double ? "as_double" : "as_float", {bits});
  return convert(isFixed(scalar) ? bits.as(Scalar::Float) : bits, scalar);
}

unsigned wordsIn(const Expr &scalar) { return sizes::boardWordsOf(scalar.type); }

Stmt atomicMax(Expr place, Expr value) {
  return atomic(Atomic::Max, std::move(place), std::move(value));
}

} // namespace

ScanBoard::ScanBoard(Operator &op, Number member)
    : op(op), entry(op.entry), member(std::move(member)), board(entry.addWords("board")),
      words(sizes::boardWordsOf(op.oneElement[0].type)),
      found(entry.unset("found", op.oneElement[0].type, mostLevels * radix, Space::Group)),
      ofBits(entry.unset("of_bits", op.oneElement[0].type, mostLevels * levelBits, Space::Group)),
      missing(entry.unset("missing", Scalar::Int, 0, Space::Group)) {
  entry.when(entry.flag("clears", [](const Step &step) { return step.clearsBoard; }), [&] {
    Number place = entry.let("place", entry.itemNumber(0));
    entry.when(place < Cut(entry).parts() * sizes::boardPlaces, [&] {
      for (unsigned word = 0; word < words; ++word)
        entry.set(wordAt(place, word), zero(Scalar::UInt));
    });
    entry.leaveFunction();
  });
}

Number ScanBoard::levels() {
  return entry.argument("levels", [](const Step &step) {
    return geometry::divideUp(std::bit_width(step.parts - 1), levelBits);
  });
}

// Each level has half the room of the one below.
Number ScanBoard::placeOf(const Number &level, const Number &number) {
  Number parts = Cut(entry).parts();
  return entry.let("place", (parts - (parts >> level)) * sizes::boardPlaces + number);
}

// Members read the same word of adjacent totals at once, so those lie together.
Expr ScanBoard::wordAt(const Number &place, unsigned word) {
  return entry.element(board, Cut(entry).parts() * (sizes::boardPlaces * word) + place);
}

void ScanBoard::post(const Number &place, const Value &total) {
  unsigned word = 0;
  for (const Expr &scalar : scalarsIn(total[0]))
    for (unsigned i = 0; i < wordsIn(scalar); ++i)
      entry.emit(
          atomicMax(wordAt(place, word++),
                    ((bitsOf(scalar) >> i * wordBits).as(Scalar::UInt) & (mark - 1)) + mark));
}

Number ScanBoard::read(const Number &place, const Value &total) {
  unsigned word = 0;
  Number marks = integer(Scalar::UInt, mark);
  for (const Expr &scalar : scalarsIn(total[0])) {
    Scalar wide = bitsOf(scalar).expr.type.scalar;
    Number bits = integer(wide, 0);
    for (unsigned i = 0; i < wordsIn(scalar); ++i) {
      Number seen = entry.variable("word", zero(Scalar::UInt));
      Stmt look = atomicMax(wordAt(place, word++), zero(Scalar::UInt));
      look.variable = seen.expr.variable;
      entry.emit(std::move(look));
      marks = marks & seen;
      bits = bits + shiftedLeft((seen & (mark - 1)).as(wide), i * wordBits);
    }
    entry.set(scalar, fromBits(bits, scalar.type.scalar));
  }
  return marks > 0;
}

void ScanBoard::gather(const Number &piece, const Number &firstLevel, const Number &endLevel,
                       const Number &polls) {
  entry.loop("slot", firstLevel * radix + member, endLevel * radix, entry.schedule.group,
             [&](const Number &slot) {
               Number level = entry.let("level", slot >> levelBits), digit = slot & (radix - 1);
               entry.when(digit < digitOf(piece, level), [&] {
                 Number number = entry.let("number", (piece >> level * levelBits) -
                                                         digitOf(piece, level) + digit);
                 Number place = placeOf(level, number), tries = entry.variable("tries", polls),
                        isThere = entry.variable("is_there", truth(false));
                 Value total{entry.variable("total", zero(op.oneElement[0].type))};
                 entry.loopWhile(!isThere && tries > 0, [&] {
                   entry.set(isThere, read(place, total));
                   entry.set(tries, tries - 1);
                 });
                 op.set({element(found, slot)}, total);
                 entry.when(!isThere, [&] {
                   Number last = Number(binary(Op::ShiftLeft, number + 1, level * levelBits)) - 1;
                   entry.emit(atomicMax(missing, last.as(Scalar::Int)));
                 });
               });
             });
}

void ScanBoard::foldBits(const Number &own) {
  entry.loop("bit", member, levels() * levelBits, entry.schedule.group, [&](const Number &bit) {
    entry.when(hasBit(own, bit), [&] {
      Number level = entry.let("level", bit / levelBits);
      Number count = entry.let("count", binary(Op::ShiftLeft, Number(1), bit % levelBits));
      Number first =
          entry.let("first", level * radix + (digitOf(own, level) & (radix - 2 * count)));
      op.set({element(ofBits, bit)},
             op.foldPresent(
                 radix / 2, [&](unsigned i) { return i < count; },
                 [&](unsigned i) { return Value{element(found, first + i)}; }));
    });
  });
}

// A total above level 0 waits only for those under it, so that no chain runs through all groups.
void ScanBoard::exchange(const Number &own, const std::function<Value(const Number &)> &totalOf) {
  Number piece = entry.variable("piece", own),
         polls = entry.variable("polls", Number(entry.schedule.polls));
  entry.loopWhile(piece >= 0, [&] {
    entry.when(equal(member, 0), [&] { entry.set(missing, integer(Scalar::Int, -1)); });
    Value total = op.saved("posted", totalOf(piece));
    Number level = entry.variable("level", Number(0)),
           absent = entry.variable("absent", Number(-1)),
           climbs = entry.variable("climbs", truth(true));
    entry.loopWhile(climbs && absent < 0, [&] {
      entry.when(equal(member, 0),
                 [&] { post(placeOf(level, piece >> level * levelBits), total); });
      entry.set(climbs, equal(digitOf(piece, level), radix - 1));
      gather(piece, level, choose(climbs, level + 1, choose(equal(piece, own), levels(), 0)),
             polls);
      entry.localBarrier();
      entry.set(absent, Number(missing).as(Scalar::Index));
      entry.when(climbs && equal(member, 0), [&] {
        op.set(total, op.foldFixed(radix, [&](unsigned i) {
          return i == radix - 1 ? total : Value{element(found, level * radix + i)};
        }));
      });
      entry.when(!climbs && equal(piece, own) && absent < 0, [&] { foldBits(own); });
      entry.emit(statement(Stmt::Kind::Barrier));
      entry.set(level, level + 1);
    });
    entry.set(polls, Number(1));
    entry.set(piece, choose(absent >= 0 || equal(piece, own), absent, own));
  });
}

void ScanBoard::appendPieces(const Value &sum, const Number &isCarried, const Number &own,
                             const Number &lowest) {
  Number bit = entry.variable("bit", levels() * levelBits);
  entry.loopWhile(bit > lowest, [&] {
    entry.set(bit, bit - 1);
    entry.when(hasBit(own, bit), [&] {
      op.set(sum, op.combineIf(isCarried || own >> bit > 1, sum, {element(ofBits, bit)}));
    });
  });
}

void ScanBoard::appendThrough(const Value &sum, const Number &isCarried, const Number &own,
                              const Value &total) {
  Value run = op.saved("run", total);
  Number ones = entry.variable("ones", Number(0));
  entry.loopWhile(hasBit(own, ones), [&] {
    op.set(run, op.combine({element(ofBits, ones)}, run));
    entry.set(ones, ones + 1);
  });
  appendPieces(sum, isCarried, own, ones);
  op.set(sum, op.combineIf(isCarried || own >> ones > 0, sum, run));
}

} // namespace brcc::lowering
