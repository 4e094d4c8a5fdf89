#include "codegen/lower/KeyedScan.h"
#include "codegen/lower/Operator.h"

#include <algorithm>
#include <bit>

namespace brcc::keyed {
namespace {

using namespace ir;
using namespace lowering;
using What = WorkItemQuery::What;

constexpr unsigned tileSize = groupSize * blockSize;

/// Variables that hold a fold since the last head, and the number of heads.
struct Running {
  Expr value;
  Number heads;
};

/// What both forms share.
class StageWriter {
protected:
  StageWriter(Entry &entry, const Variant &variant)
      : entry(entry), variant(variant), stage(variant.stage), count(Cut(entry).length()),
        type(entry.parameters[Items]->type) {}

  bool onlyFolds() const { return stage == Stage::FindHeads || stage == Stage::FoldTotals; }
  bool takesTotals() const { return stage == Stage::FoldTotals || stage == Stage::ScanTotals; }
  Expr at(Operand operand, const Number &index) const { return entry.element(operand, index); }

  Running running(Expr value, const Number &heads) {
    return {entry.variable("total", std::move(value)), entry.variable("heads", heads)};
  }

  void append(const Running &sum, const Expr &value, const Number &heads) {
    const Function &operation = *entry.bodies.element;
    entry.when(
        heads > 0, [&] { entry.set(sum.value, value); },
        [&] {
          entry.call(operation, operation.parameters[0]->role == Role::Reduce
                                    ? listOf(sum.value, value)
                                    : listOf(value, sum.value));
        });
    entry.set(sum.heads, sum.heads + heads);
  }

  /// The first item of all is a head, so nothing is ever folded into the value before it.
  Running before(const Number &piece, const Number &anyItem) {
    Running sum = running(at(Items, anyItem), zero(Scalar::UInt));
    entry.when(stage == Stage::ScanTotals ? count > variant.piece() : truth(true), [&] {
      entry.set(sum.value, at(Carries, piece));
      entry.set(sum.heads, at(Earlier, piece));
    });
    return sum;
  }

  void store(const Number &index, const Running &sum) {
    entry.set(at(Results, index), sum.value);
    entry.set(at(Counts, index), sum.heads);
  }

  /// What follows the last item.
  void storeEnd(const Running &sum) {
    if (stage == Stage::ScanTotals)
      entry.set(at(Counts, count), sum.heads);
    else if (stage == Stage::FoldRuns)
      entry.set(at(Results, sum.heads.as(Scalar::Index) - 1), sum.value);
  }

  Value keyAt(const Number &index) {
    Value key;
    for (unsigned i = 0; i < variant.keyWidth; ++i)
      key.push_back(entry.variable("key", at(Keys, index * variant.keyWidth + i)));
    return key;
  }

  void storeKey(const Number &index, const Value &key) {
    for (unsigned i = 0; i < variant.keyWidth; ++i)
      entry.set(at(NewKeys, index * variant.keyWidth + i), key[i]);
  }

  /// As C's ==, but by the bits, since a device may flush denormal numbers or lack double.
  Number areEqual(const Value &a, const Value &b) const {
    const Scalar word = std::max(variant.keyScalar, Scalar::UInt);
    const Number twiceInfinity =
        integer(word, static_cast<int64_t>(word == Scalar::UInt ? 0xffULL << 24 : 0x7ffULL << 53));
    Number all = truth(true);
    for (size_t i = 0; i < a.size(); ++i) {
      Number x = convert(a[i], word), y = convert(b[i], word), same = equal(x, y);
      if (variant.keysAreReal)
        same = (same && x * 2 <= twiceInfinity) || equal(Number(binary(Op::BitOr, x, y)) * 2, 0);
      all = all && same;
    }
    return all;
  }

  static Number bitOf(const Number &mask, const Number &place) {
    return (mask >> place.as(Scalar::UInt)) & 1;
  }
  static Number bitAt(const Number &isSet, const Number &place) {
    return binary(Op::ShiftLeft, isSet.as(Scalar::UInt), place.as(Scalar::UInt));
  }

  Entry &entry;
  const Variant &variant;
  const Stage stage;
  const Number count;
  const Type type;
};

/// A work-item goes through its block in a loop, and gives the operation nothing but real runs.
class BlockWriter : StageWriter {
public:
  BlockWriter(Entry &entry, const Variant &variant)
      : StageWriter(entry, variant), block(entry.let("block", entry.itemNumber(0))),
        first(entry.let("first", block * blockSize)) {}

  void run() {
    entry.when(first >= count, [&] { entry.leaveFunction(); });
    Number size = entry.let("size", least(count - first, blockSize));
    Number mask = stage == Stage::FindHeads ? findHeads(size)
                  : takesTotals()           ? Number(0)
                                  : entry.let("mask", convert(at(Heads, block), Scalar::UInt));
    auto headsOf = [&](const Number &i) {
      return entry.let("own", takesTotals() ? Number(at(Heads, first + i)) : bitOf(mask, i));
    };
    Running sum = onlyFolds() ? running(at(Items, first), headsOf(0)) : before(block, first);
    entry.loop("i", onlyFolds() ? 1 : 0, size, 1,
               [&](const Number &i) { take(sum, entry.let("item", first + i), headsOf(i)); });
    if (onlyFolds())
      store(block, sum);
    else
      entry.when(equal(first + size, count), [&] { storeEnd(sum); });
    entry.watchForCutLoops();
  }

private:
  Number findHeads(const Number &size) {
    Number mask = entry.variable("mask", equal(first, 0).as(Scalar::UInt));
    entry.loop("i", choose(equal(first, 0), 1, 0), size, 1, [&](const Number &i) {
      Value earlier = keyAt(first + i - 1), own = keyAt(first + i);
      entry.set(mask, mask + bitAt(!areEqual(earlier, own), i));
    });
    entry.set(at(NewHeads, block), mask.as(Scalar::UShort));
    return mask;
  }

  void take(const Running &sum, const Number &item, const Number &heads) {
    entry.openLog([&] { return item * Cut(entry).piece(); });
    if (stage == Stage::ScanTotals)
      store(item, sum);
    if (stage == Stage::FoldRuns)
      entry.when(heads > 0, [&] {
        Number run = entry.let("run", sum.heads.as(Scalar::Index));
        storeKey(run, keyAt(item));
        entry.when(run > 0, [&] { entry.set(at(Results, run - 1), sum.value); });
      });
    append(sum, entry.variable("next", at(Items, item)), heads);
    if (stage == Stage::ScanElements)
      entry.set(at(Results, item), sum.value);
  }

  const Number block, first;
};

/// Blocks in local memory. A gap after each puts the members' blocks in different banks.
class SharedBlocks {
public:
  SharedBlocks(Entry &entry, const char *name, Type type, unsigned blocks) {
    type.extents = {blockSize + 1};
    storage = entry.unset(name, type, blocks, Space::Group);
  }

  Expr at(const Number &block, const Number &i) const {
    return element(element(storage, block), i);
  }
  Expr at(const Number &item) const {
    return at(item >> std::countr_zero(blockSize), item & (blockSize - 1));
  }

private:
  Expr storage;
};

/// Each member keeps a block in registers. Sixteen members fold the blocks' totals, a team of
/// sixteen each. Elements pass through local memory, so that neighbours load and store side by
/// side.
class TileWriter : StageWriter {
public:
  TileWriter(Entry &entry, const Variant &variant)
      : StageWriter(entry, variant), tile(entry.let("tile", workItem(What::Group, 0))),
        member(entry.let("member", workItem(What::InGroup, 0))),
        start(entry.let("start", tile * tileSize)),
        size(entry.let("size", least(count - start, tileSize))),
        first(entry.let("first", start + member * blockSize)), blocks(*this, blockSize),
        teams(*this, 1) {}

  void run() {
    entry.requireGroup({groupSize, 1, 1});
    switch (stage) {
    case Stage::FindHeads: return foldTile(findHeads());
    case Stage::FoldTotals: loadTotals(); return foldTile(foldBlock());
    case Stage::ScanTotals: return scanTotals();
    case Stage::ScanElements: return scanElements();
    case Stage::FoldRuns: return foldRuns();
    }
  }

private:
  /// Totals in local memory.
  struct Level {
    Level(TileWriter &writer, unsigned blocks)
        : values(writer.entry, "totals", writer.type, blocks),
          heads(writer.entry, "counts", Scalar::UInt, blocks) {}

    Running at(const Number &block, const Number &i) const {
      return {values.at(block, i), heads.at(block, i)};
    }
    Running at(const Number &item) const { return {values.at(item), heads.at(item)}; }

    SharedBlocks values, heads;
  };

  void set(const Running &place, const Running &sum) {
    entry.set(place.value, sum.value);
    entry.set(place.heads, sum.heads);
  }
  Running copy(const Running &sum) { return running(sum.value, sum.heads); }
  Number last() const { return start + size - 1; }
  Number isWhole() const { return equal(size, tileSize); }
  Number hasWholeBlock() const { return first + blockSize <= count; }
  Number hasLastBlock() const { return first < count && count - first <= blockSize; }

  Value unsetBlock(const Type &element, unsigned width = 1) {
    Value block;
    for (unsigned i = 0; i < blockSize * width; ++i)
      block.push_back(entry.unset("loaded", element));
    return block;
  }

  /// The member's block of a buffer with `width` elements to an item. The last item fills the rest.
  Value load(Operand operand, unsigned width = 1) {
    Value loaded = unsetBlock(entry.parameters[operand]->type, width);
    auto loadWhole = [&] {
      Expr run = entry.loadRun(operand, first * width, blockSize * width);
      for (unsigned i = 0; i < loaded.size(); ++i)
        entry.set(loaded[i], element(run, Number(i)));
    };
    entry.when(hasWholeBlock(), loadWhole, [&] {
      for (unsigned i = 0; i < loaded.size(); ++i)
        entry.set(loaded[i], at(operand, least(first + i / width, last()) * width + i % width));
    });
    return loaded;
  }

  void loadTotals() {
    Value counts = load(Heads);
    for (unsigned i = 0; i < blockSize; ++i)
      heads.push_back(entry.let("own", choose(first + i < count, counts[i], 0)));
    values = load(Items);
  }

  void takeMask(const Number &bits) {
    mask = bits;
    for (unsigned i = 0; i < blockSize; ++i)
      heads.push_back(bitOf(bits, i));
  }

  Running foldBlock() {
    Running sum = running(values[0], heads[0]);
    for (unsigned i = 1; i < blockSize; ++i)
      append(sum, values[i], heads[i]);
    if (!takesTotals())
      entry.set(sum.heads, ir::apply("popcount", {mask}));
    return sum;
  }

  /// A block whose last key is not the tile's last has a head after it, so its values are not read.
  Running findHeads() {
    Value keys = load(Keys, variant.keyWidth), lastKey = keyAt(last());
    Value earlier = keyAt(choose(first > 0, least(first - 1, last()), 0));
    Number bits = entry.variable("mask", zero(Scalar::UInt));
    for (unsigned i = 0; i < blockSize; ++i) {
      Value own = partOf(keys, i, blockSize);
      entry.set(bits,
                bits + bitAt(!areEqual(earlier, own) || (truth(i == 0) && equal(first, 0)), i));
      earlier = own;
    }
    entry.when(count - first < blockSize, [&] {
      entry.set(bits, choose(first < count, bits & (bitAt(truth(true), count - first) - 1), 0));
    });
    entry.set(at(NewHeads, tile * groupSize + member), bits.as(Scalar::UShort));
    takeMask(bits);
    Running sum = running(at(Items, last()), ir::apply("popcount", {mask}));
    entry.when(equal(member, groupSize - 1) || areEqual(earlier, lastKey), [&] {
      values = load(Items);
      entry.set(sum.value, foldBlock().value);
    });
    return sum;
  }

  Running foldLevel(const Level &level, const Number &block) {
    Running sum = copy(level.at(block, 0));
    for (unsigned i = 1; i < blockSize; ++i) {
      Running next = copy(level.at(block, i));
      append(sum, next.value, next.heads);
    }
    return sum;
  }

  void foldTeams(const Running &ofBlock) {
    set(blocks.at(member), ofBlock);
    entry.localBarrier();
    entry.when(member < blockSize, [&] { set(teams.at(0, member), foldLevel(blocks, member)); });
    entry.localBarrier();
  }

  void foldTile(const Running &ofBlock) {
    foldTeams(ofBlock);
    entry.when(equal(member, 0), [&] { store(tile, foldLevel(teams, 0)); });
  }

  /// From what lies before the tile to what lies before the member's block.
  Running scanToBlock(const Running &sum) {
    foldTeams(foldBlock());
    entry.when(member < blockSize, [&] {
      for (unsigned i = 0; i + 1 < blockSize; ++i) {
        Running next = copy(teams.at(0, i));
        entry.when(member > i, [&] { append(sum, next.value, next.heads); });
      }
      for (unsigned i = 0; i < blockSize; ++i) {
        Running next = copy(blocks.at(member, i));
        set(blocks.at(member, i), sum);
        append(sum, next.value, next.heads);
      }
    });
    entry.localBarrier();
    return copy(blocks.at(member));
  }

  void scanTotals() {
    Running carry = before(tile, start);
    loadTotals();
    Running sum = scanToBlock(carry);
    const Expr carries = entry.unset("carries", type, blockSize),
               earlier = entry.unset("earlier", Scalar::UInt, blockSize);
    auto resultOf = [&](unsigned i) {
      return Running{element(carries, Number(i)), element(earlier, Number(i))};
    };
    for (unsigned i = 0; i < blockSize; ++i) {
      set(resultOf(i), sum);
      append(sum, values[i], heads[i]);
    }
    auto storeWhole = [&] {
      entry.storeRun(Results, first, carries);
      entry.storeRun(Counts, first, earlier);
    };
    entry.when(hasWholeBlock(), storeWhole, [&] {
      for (unsigned i = 0; i < blockSize; ++i)
        entry.when(first + i < count, [&] { store(first + i, resultOf(i)); });
    });
    entry.when(hasLastBlock(), [&] { storeEnd(sum); });
  }

  /// The blocks that local memory holds at once. A tile of wide elements takes several rounds.
  unsigned blocksInRound() const {
    constexpr uint64_t otherBytes = 14 << 10;
    const uint64_t room = entry.target.localBytes - otherBytes;
    return std::min<uint64_t>(std::bit_floor(room / ((blockSize + 1) * type.sizeOnDevice())),
                              groupSize);
  }

  /// Runs `action` in the members whose blocks belong to the round that starts at block `base`.
  void inRound(unsigned base, const Builder::Body &action) {
    entry.when(blocksInRound() == groupSize ? truth(true)
                                            : member >= base && member < base + blocksInRound(),
               action);
  }

  /// Where element `member + turn * groupSize` of a round waits.
  Expr inTurn(const SharedBlocks &waiting, unsigned turn) const {
    return waiting.at((member >> std::countr_zero(blockSize)) + turn * blockSize,
                      member & (blockSize - 1));
  }

  void loadElements(const SharedBlocks &waiting) {
    takeMask(entry.let("mask", convert(at(Heads, tile * groupSize + member), Scalar::UInt)));
    const Value loaded = unsetBlock(type);
    auto loadUpTo = [&](bool mayEnd) {
      for (unsigned turn = 0; turn < blockSize; ++turn) {
        Number item = start + member + turn * groupSize;
        entry.set(loaded[turn], at(Items, mayEnd ? least(item, last()) : item));
      }
    };
    entry.when(isWhole(), [&] { loadUpTo(false); }, [&] { loadUpTo(true); });
    values = unsetBlock(type);
    for (unsigned base = 0; base < groupSize; base += blocksInRound()) {
      if (base > 0)
        entry.localBarrier();
      for (unsigned turn = 0; turn < blocksInRound() / blockSize; ++turn)
        entry.set(inTurn(waiting, turn), loaded[base / blockSize + turn]);
      entry.localBarrier();
      inRound(base, [&] {
        for (unsigned i = 0; i < blockSize; ++i)
          entry.set(values[i], waiting.at(member - base, i));
      });
    }
  }

  /// Puts the scan of each element, or what lies before it, in local memory. `deliver` takes each
  /// round from there.
  void scanBlocks(const Running &sum, const SharedBlocks &waiting,
                  const std::function<void(unsigned base)> &deliver) {
    for (unsigned base = 0; base < groupSize; base += blocksInRound()) {
      if (base > 0)
        entry.localBarrier();
      inRound(base, [&] {
        for (unsigned i = 0; i < blockSize; ++i) {
          if (stage == Stage::FoldRuns)
            entry.set(waiting.at(member - base, i), sum.value);
          append(sum, values[i], heads[i]);
          if (stage == Stage::ScanElements)
            entry.set(waiting.at(member - base, i), sum.value);
        }
      });
      entry.localBarrier();
      deliver(base);
    }
  }

  void scanElements() {
    const SharedBlocks waiting(entry, "waiting", type, blocksInRound());
    Running carry = before(tile, start);
    loadElements(waiting);
    scanBlocks(scanToBlock(carry), waiting, [&](unsigned base) {
      auto storeUpTo = [&](bool mayEnd) {
        for (unsigned turn = 0; turn < blocksInRound() / blockSize; ++turn) {
          Number item = start + member + (base * blockSize + turn * groupSize);
          entry.when(mayEnd ? item < count : truth(true),
                     [&] { entry.set(at(Results, item), inTurn(waiting, turn)); });
        }
      };
      entry.when(isWhole(), [&] { storeUpTo(false); }, [&] { storeUpTo(true); });
    });
  }

  void foldRuns() {
    const SharedBlocks waiting(entry, "waiting", type, blocksInRound());
    const GroupElements places(entry, "places", Scalar::UShort, tileSize);
    Running carry = before(tile, start);
    Number earlier = entry.let("earlier", carry.heads.as(Scalar::Index)),
           later = entry.let("later", convert(at(Earlier, tile + 1), Scalar::Index));
    entry.when(equal(earlier, later) && last() < count - 1, [&] { entry.leaveFunction(); });
    loadElements(waiting);
    Running sum = scanToBlock(carry);
    listHeads(places, sum.heads.as(Scalar::Index) - earlier);
    entry.when(hasLastBlock(), [&] {
      Running end = copy(sum);
      for (unsigned i = 0; i < blockSize; ++i)
        entry.when(first + i < count, [&] { append(end, values[i], heads[i]); });
      storeEnd(end);
    });
    auto runsBefore = [&](unsigned block) {
      return block == groupSize ? later : blocks.at(block).heads.as(Scalar::Index);
    };
    scanBlocks(sum, waiting, [&](unsigned base) {
      storeRuns(
          runsBefore(base), runsBefore(base + blocksInRound()),
          [&](const Number &run) {
            Number place = entry.let("place", convert(places[run - earlier][0], Scalar::Index));
            return std::pair(keyAt(start + place), place - base * blockSize);
          },
          waiting);
    });
  }

  /// Notes where in the tile each of the member's heads lies, from this number on.
  void listHeads(const GroupElements &places, const Number &from) {
    Number number = entry.variable("number", from), rest = entry.variable("rest", mask);
    entry.loopWhile(rest > 0, [&] {
      Number others = entry.let("others", rest & (rest - 1));
      Number bit = Number(ir::apply("popcount", {rest - others - 1})).as(Scalar::Index);
      entry.set(places[number][0], (member * blockSize + bit).as(Scalar::UShort));
      entry.set(number, number + 1);
      entry.set(rest, others);
    });
  }

  /// `find` gives the key of a run's head, and where the total of the run before it waits. The
  /// members take turns, and each has a few loads under way.
  void storeRuns(const Number &from, const Number &until,
                 const std::function<std::pair<Value, Number>(const Number &)> &find,
                 const SharedBlocks &waiting) {
    constexpr unsigned batch = 4;
    Number end = entry.let("end", until);
    entry.loop("turn", from + member, end, batch * groupSize, [&](const Number &turn) {
      std::vector<std::pair<Value, Number>> found;
      found.reserve(batch);
      for (unsigned i = 0; i < batch; ++i)
        found.push_back(find(entry.let("run", least(turn + i * groupSize, end - 1))));
      for (unsigned i = 0; i < batch; ++i) {
        Number run = turn + i * groupSize;
        entry.when(run < end, [&] {
          storeKey(run, found[i].first);
          entry.when(run > 0,
                     [&] { entry.set(at(Results, run - 1), waiting.at(found[i].second)); });
        });
      }
    });
  }

  const Number tile, member, start, size, first;
  const Level blocks, teams;
  // Of the member's block. Elements have a bit of the mask each.
  Value values;
  std::vector<Number> heads;
  Number mask = 0;
};

/// Declares the operands, in the order of their numbers.
Function headOf(Module &arena, const Function &operation, const Variant &variant) {
  static constexpr const char *names[] = {"find_heads", "fold_totals", "scan_totals", "scan_by_key",
                                          "fold_runs"};
  const Type value = operation.find(Role::Reduce)->type;
  const bool takesTotals = variant.stage == Stage::FoldTotals || variant.stage == Stage::ScanTotals;
  const std::pair<const char *, Type> operands[OperandCount] = {
      {"keys", variant.keyScalar},
      {"items", value},
      {"heads", takesTotals ? Scalar::UInt : Scalar::UShort},
      {"carries", value},
      {"earlier", Scalar::UInt},
      {"results", value},
      {"counts", Scalar::UInt},
      {"new_heads", Scalar::UShort},
      {"new_keys", variant.keyScalar}};
  Function head{.name = names[static_cast<int>(variant.stage)]};
  for (const auto &[name, type] : operands) {
    const bool isWritten = head.parameters.size() >= Results;
    head.parameters.push_back(&arena.add(Variable{.name = name,
                                                  .type = type,
                                                  .role = isWritten ? Role::Reduce : Role::Input,
                                                  .writable = isWritten}));
  }
  return head;
}

} // namespace

bool suitsGroups(const Kernel &operation, unsigned keyBytes) {
  constexpr uint64_t widest = 16, largestOperation = 200;
  const Effects &effects = operation.function->effects;
  return keyBytes <= widest && !effects.reports && !effects.loops &&
         effects.size <= largestOperation &&
         operation.function->find(Role::Reduce)->type.sizeOnDevice() <= widest;
}

Step stepFor(geometry::Word count, geometry::Word span) {
  return {.fold = {1, count, 1}, .piece = span};
}

Lowered lower(Module &arena, const Kernel &operation, const Variant &variant,
              const Target &target) {
  const Schedule schedule{.optimised = variant.optimised,
                          .checked = variant.checked,
                          .wide = variant.wide,
                          .group = variant.inGroups ? groupSize : 0};
  const Function head = headOf(arena, *operation.function, variant);
  const Kernel operands{&head};
  Entry entry(arena, operands, runPipeline(arena, operation, schedule), schedule, target);
  variant.inGroups ? TileWriter(entry, variant).run() : BlockWriter(entry, variant).run();
  return entry.complete();
}

} // namespace brcc::keyed
