// Each group clears its tables, runs a share of the elements on them, and merges them into the
// scatters. A table may reach past its scatter; the merge drops what lands there.
#include "codegen/analysis/Counts.h"
#include "codegen/lower/LaneRunner.h"
#include "codegen/lower/Tasks.h"
#include "codegen/passes/DeferAtomics.h"
#include "codegen/passes/Passes.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;
using geometry::Word;
using Kind = Stmt::Kind;
using What = WorkItemQuery::What;

/// The private bins for one member of a scatter.
struct Table {
  unsigned parameter;
  const Variable *scatter;
  uint64_t offset;
  CountedMember member;
  geometry::Shape extent;
  /// In the entry point, and as a parameter of the body.
  Expr bins, passed;

  Word count() const { return geometry::countOf(extent); }
  bool takes(const Stmt &update) const {
    return rootOf(update.operands[0]).variable == scatter &&
           memberOffsetOf(update.operands[0]) == offset;
  }
  Word sliceExtent() const { return extent[scatter->rank - 1]; }
};

class Tallier {
public:
  Tallier(Entry &entry, const Tally &tally)
      : entry(entry), schedule(entry.schedule), tally(tally), elements(entry),
        members(schedule.group),
        member(members == 1 ? 0 : entry.let("member", workItem(What::InGroup, 0))),
        slice(entry.let("slice", workItem(What::Group, 0) % tally.slices)) {}

  void run() {
    entry.requireGroup({members, 1, 1});
    declareTables();
    body = &tallyingBody();
    for (const Table &table : tables)
      entry.loop("bin", member, table.bins.type.count(), members, [&](const Number &bin) {
        entry.set(element(table.bins, bin), identityOf(table.member));
      });
    waitForGroup();
    runShare();
    waitForGroup();
    for (const Table &table : tables)
      entry.loop("bin", member, table.count(), members,
                 [&](const Number &bin) { merge(table, bin); });
  }

private:
  void waitForGroup() {
    if (members > 1)
      entry.localBarrier();
  }

  void declareTables() {
    for (const auto &[parameter, counted] : countedScattersOf(*entry.bodies.element))
      for (const auto &[offset, each] : counted.members) {
        if (!tally.tables.contains(parameter))
          continue;
        Table table{parameter, entry.parameters[parameter], offset, each,
                    tally.tables.at(parameter)};
        std::string name = table.scatter->name + "_tally";
        table.bins =
            entry.unset(name, each.place.type, slotsOf(table) * tally.copies, Space::Group);
        table.passed = read(entry.arena.add(Variable{
            .name = name, .type = table.bins.type, .role = Role::Array, .space = Space::Group}));
        tables.push_back(std::move(table));
      }
  }

  /// In lanes, one more bin takes the atomics that do not happen.
  Word slotsOf(const Table &table) const { return table.count() + tally.inLanes; }

  /// In a group, the copies of a bin lie in different banks.
  Number slotOf(const Table &table, const Number &bin, const Number &copy) const {
    return members > 1 ? bin * tally.copies + copy : copy * slotsOf(table) + bin;
  }

  /// The kernel, which also takes its copy, its slice and the tables.
  const Function &tallyingBody() {
    Function tallying = *entry.bodies.element;
    tallying.inlined = true;
    auto parameter = [&](const char *name) {
      tallying.parameters.push_back(&entry.arena.add(Variable{
          .name = name, .type = Scalar::Index, .role = Role::Constant, .writable = false}));
      return read(*tallying.parameters.back());
    };
    Number copy = parameter("copy"), ownSlice = parameter("slice");
    for (const Table &table : tables) {
      tallying.parameters.push_back(table.passed.variable);
      forEachExpr(tallying.body, [&](Expr &expr) { guardByTable(expr, table); });
      redirect(tallying.body, table, copy, ownSlice);
    }
    const Function &added = entry.arena.add(std::move(tallying));
    requireSound("tally", {&added});
    return added;
  }

  // A driver can often tell that an index is below a literal.
  void guardByTable(Expr &expr, const Table &table) const {
    if (expr.op != Op::InRange || expr.operands[1].variable != table.scatter)
      return;
    unsigned axis = expr.operands[1].axis();
    expr.operands[1] =
        Number(table.extent[axis] * (axis + 1 == table.scatter->rank ? tally.slices : 1));
  }

  void redirect(Block &block, const Table &table, const Number &copy, const Number &ownSlice) {
    for (Stmt &stmt : block) {
      redirect(stmt.body, table, copy, ownSlice);
      redirect(stmt.other, table, copy, ownSlice);
      if (stmt.kind != Kind::Atomic || !table.takes(stmt))
        continue;
      const std::vector<Expr> &indices = rootOf(stmt.operands[0]).operands;
      Number outermost =
          Number(indices[0]) - (tally.slices > 1 ? ownSlice * table.sliceExtent() : 0);
      Number bin = outermost;
      for (size_t i = 1; i < indices.size(); ++i)
        bin = bin * table.extent[indices.size() - 1 - i] + indices[i];
      Expr place = element(table.passed, slotOf(table, bin, copy));
      Stmt update = members > 1 ? atomic(stmt.atomic(), place, stmt.operands[1])
                                : assign(place, combined(stmt.atomic(), place, stmt.operands[1]));
      if (tally.slices > 1)
        update = branch(node(Op::InRange, Scalar::Bool, {outermost, Number(table.sliceExtent())}),
                        listOf(std::move(update)));
      stmt = std::move(update);
    }
  }

  std::vector<Expr> tableArguments(const Number &placeInRun) const {
    std::vector<Expr> more{(members > 1 ? member : placeInRun) % tally.copies, slice};
    for (const Table &table : tables)
      more.push_back(table.bins);
    return more;
  }

  void runElement(const Element &one, const Number &placeInRun) {
    elements.run(*body, {one}, tableArguments(placeInRun));
  }

  void runLoaded(const Element &first) {
    elements.runAdjacent(*body, first, schedule.vector,
                         [&](const Number &i) { return tableArguments(i); });
  }

  /// The arguments of the kernel in lanes for one of its own parameters.
  std::vector<Expr> lanesFor(unsigned parameter, const Position &start, const Element &first) {
    const Variable &each = *entry.parameters[parameter];
    if (isSameForAllElements(each))
      return {entry.uniformArgument(parameter)};
    Scalar scalar = each.type.scalar;
    if (isPosition(each.role)) {
      return {convert(countingLanes(start[0]), scalar), start[1].as(scalar), start[2].as(scalar),
              start[3].as(scalar)};
    }
    if (each.overwritten || (!each.isInput() && !each.isOutput()))
      return zeroLanes(entry, each.name, each.type);
    std::vector<Expr> values = entry.lanesAt(parameter, first.places[parameter].operands[0]);
    for (Expr &value : values)
      value = entry.variable(each.name + "_lanes", value);
    return values;
  }

  void runInLanes(const Position &start) {
    DeferredAtomics deferred = deferAtomics(entry.arena, *entry.bodies.element, tally.tables);
    if (!deferred.inLanes)
      throw LoweringFailure("the atomics cannot leave the lanes");
    requireSound("defer atomics", {deferred.inLanes});
    Element first = elements.locate(start);
    std::vector<std::vector<Expr>> values;
    std::vector<Expr> arguments;
    for (unsigned i = 0; i < entry.parameters.size(); ++i)
      std::ranges::copy(values.emplace_back(lanesFor(i, start, first)),
                        std::back_inserter(arguments));
    size_t own = arguments.size();
    for (const Stmt &update : deferred.atomics)
      for (Scalar scalar : {Scalar::Int, update.operands[1].type.scalar})
        arguments.push_back(entry.variable("deferred", zero(Type(scalar, laneCount))));
    entry.call(*deferred.inLanes, arguments);
    for (unsigned stream : elements.streams())
      if (entry.parameters[stream]->isOutput())
        entry.storeLanes(stream, first.places[stream].operands[0], values[stream], truth(false));

    for (const Stmt &update : deferred.atomics) {
      const Table &table =
          *std::ranges::find_if(tables, [&](const Table &each) { return each.takes(update); });
      const Expr &bins = arguments[own++], &operands = arguments[own++];
      for (unsigned lane = 0; lane < laneCount; ++lane) {
        Number bin = Number(component(bins, lane)).as(Scalar::UInt).as(Scalar::Index);
        Expr place = element(table.bins, slotOf(table, bin, lane % tally.copies));
        entry.set(place,
                  combined(update.atomic(), place,
                           update.operands[1].op == Op::Literal ? update.operands[1]
                                                                : component(operands, lane)));
      }
    }
  }

  void runRun(const Position &start, const Number &length) {
    auto runOne = [&](const Number &i) {
      runElement(elements.locate({start[0] + i, start[1], start[2], start[3]}), i);
    };
    if (schedule.vector == 1)
      return runOne(0);
    auto runSingly = [&] { entry.loop("i", least(length, schedule.vector), runOne); };
    Number isWhole = length >= schedule.vector;
    if (tally.inLanes)
      return entry.when(isWhole, [&] { runInLanes(start); }, runSingly);
    // A CPU loads an element as quickly as it takes one out of a vector.
    if (!schedule.dense || members == 1 || elements.streams().empty())
      return entry.when(isWhole, [&] { entry.unrolled("i", schedule.vector, runOne); }, runSingly);
    Element first = elements.locate(start);
    Number offset = first.places[elements.streams()[0]].operands[0];
    entry.when(
        isWhole && equal(offset & (schedule.vector - 1), 0), [&] { runLoaded(first); }, runSingly);
  }

  /// The group's runs are adjacent, and its members take them in turn.
  void runShare() {
    Number share = entry.argument("share", [](const Step &step) { return step.chunkColumns; });
    Number runsInRow =
        entry.let("runs_in_row", (elements.width() + (schedule.vector - 1)) / schedule.vector);
    Number first = entry.let("first", workItem(What::Group, 0) / tally.slices * share);
    Number end = entry.let(
        "end", first + least(share, runsInRow * elements.height() * elements.planes() - first));
    auto runAt = [&](const Number &across, const Number &row, const Number &plane) {
      Number column = entry.let("column", across * schedule.vector);
      runRun(elements.positionAt(column, row, plane), elements.width() - column);
    };
    if (elements.height().is(1))
      return entry.loop("run", first + member, end, members,
                        [&](const Number &run) { runAt(run, 0, 0); });
    Number across = entry.variable("across", first + member);
    Number row = entry.variable("row", Number(0)), plane = entry.variable("plane", Number(0));
    auto carry = [&](const Number &low, const Number &limit, const Number &high) {
      entry.when(low >= limit, [&] {
        entry.set(high, high + low / limit);
        entry.set(low, low % limit);
      });
    };
    entry.loop("run", first + member, end, members, [&](const Number &) {
      carry(across, runsInRow, row);
      carry(row, elements.height(), plane);
      runAt(across, row, plane);
      entry.set(across, across + members);
    });
  }

  void merge(const Table &table, const Number &bin) {
    Atomic operation = table.member.operation;
    Expr total = entry.variable("total", identityOf(table.member));
    entry.unrolled("copy", tally.copies, [&](const Number &copy) {
      // Members that read at the same time start in different banks.
      Number slot = slotOf(table, bin, (copy + member) & (tally.copies - 1));
      entry.set(total, combined(operation, total, element(table.bins, slot)));
    });
    const Variable &scatter = *entry.uniformArgument(table.parameter).variable;
    Number counts = binary(Op::NotEqual, total, identityOf(table.member)), rest = bin;
    std::vector<Expr> indices(scatter.rank);
    for (unsigned axis = 0; axis < scatter.rank; ++axis) {
      Number index =
          entry.let("index", axis + 1 < scatter.rank ? rest % table.extent[axis]
                                                     : rest + slice * table.sliceExtent());
      rest = rest / table.extent[axis];
      counts = counts && index < extent(scatter, axis);
      indices[scatter.rank - 1 - axis] = index;
    }
    Expr place = table.member.place;
    rootOf(place) = access(scatter, std::move(indices));
    entry.when(counts, [&] { entry.emit(atomic(operation, place, total)); });
  }

  Entry &entry;
  const Schedule &schedule;
  const Tally &tally;
  Elements elements;
  const unsigned members;
  Number member, slice;
  std::vector<Table> tables;
  const Function *body = nullptr;
};

} // namespace

void mapWith(Entry &entry, const Tally &tally) { Tallier(entry, tally).run(); }

} // namespace brcc::lowering
