#include "ranks/division.h"
#include "base/settings.h"
#include "codegen/fuse/Recipe.h"

#include <algorithm>
#include <numeric>

namespace brook::detail::ranks {
namespace {

using brcc::fusion::require;
using Fusion = ir::Fusion;

int64_t scaled(int64_t value, Word times, Word per, bool roundsUp) {
  return static_cast<int64_t>((static_cast<__int128>(value) * times + (roundsUp ? per - 1 : 0)) /
                              per);
}

Span rowsOfDomain(const Launch &launch, unsigned axis) {
  return Span(0, launch.domain.extent[axis]) + launch.domain.origin[axis];
}

/// A dense stream that a fused kernel takes by the numbers of its elements, in so many rows.
Operand flatOperand(const Launch &launch, unsigned parameter, Word rows, Word launchRowsOfEach) {
  const Region &region = launch.bindings[parameter].region;
  const bool writes = isWritten(launch.kernel.parameters[parameter].role);
  return {.parameter = parameter,
          .whole = reshaped(region, {countOf(region.view) / rows, rows, 1, 1}),
          .axis = 1,
          .launchRows = launchRowsOfEach,
          .isWritten = writes,
          .isRead = !writes,
          .start = Start::First};
}

std::vector<Operand> operandsOfMap(const Launch &launch, unsigned axis) {
  const Domain &domain = launch.domain;
  Shape spanned = domain.extent;
  spanned[axis] = domain.shape[axis];
  std::vector<Operand> operands;
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const Parameter &parameter = launch.kernel.parameters[i];
    const Region &region = launch.bindings[i].region;
    if (!isInput(parameter.role) && !isOutput(parameter.role))
      continue;
    const Word rows = region.view.extent[axis], common = std::gcd(rows, domain.shape[axis]);
    operands.push_back(
        {.parameter = i,
         .whole = region,
         .axis = axis,
         .rows = rows / common,
         .launchRows = domain.shape[axis] / common,
         .isWritten = isOutput(parameter.role),
         .isRead = !parameter.overwritten || spanned != domain.shape || !isContiguous(region.view),
         .start = launch.kernel.code.fusion ? Start::First : Start::PreferablyFirst});
  }
  return operands;
}

/// The rows that make whole groups.
Word granuleOfGroups(const Launch &launch, unsigned axis) {
  const auto &size = launch.kernel.code.groupSize;
  const Shape &extent = launch.domain.extent;
  if (!launch.kernel.code.hasGroups())
    return 1;
  if (launch.kernel.code.hasLinearGroups())
    return size[0] / std::gcd<Word>(size[0], countOf(extent) / extent[axis]);
  return axis < 3 ? size[axis] : size[2] / std::gcd<Word>(size[2], extent[2]);
}

/// Moves the cuts to where an input is resized in step with the launch, if that costs little.
void fitResizing(Division &division, Span all, unsigned ranks) {
  constexpr Word fewestGranules = 8;
  for (Operand &operand : division.operands) {
    const Word period = operand.launchRows, granule = std::lcm(division.granule, period);
    if (period == 1 && operand.rows == 1)
      continue;
    if (operand.whole.view.extent[operand.axis] == 1)
      continue;
    operand.isUneven = all.start % period != 0 || all.end % period != 0 ||
                       (granule != division.granule && !division.isEverywhere &&
                        granule * fewestGranules * ranks > static_cast<Word>(all.size()));
    if (!operand.isUneven)
      division.granule = granule;
  }
}

/// Each rank runs the rows that it holds of the largest stream.
Spans rowsHeld(const Context &context, const std::vector<Operand> &operands, Span all) {
  const Operand *largest = nullptr;
  const auto weightOf = [](const Operand &each) {
    return std::pair(each.whole.bytes(), each.isWritten);
  };
  for (const Operand &each : operands)
    if (each.rows >= each.launchRows && !splitOf(each.whole).isSmall() &&
        (!largest || weightOf(each) > weightOf(*largest)))
      largest = &each;
  if (!largest)
    return evenRows(all, context.team.size());
  Spans rows = ownedRows(largest->whole, largest->axis);
  const auto inLaunch = [&](int64_t row) {
    return std::clamp(scaled(row, largest->launchRows, largest->rows, true), all.start, all.end);
  };
  for (Span &each : rows)
    each = {inLaunch(each.start), inLaunch(each.end)};
  return rows;
}

/// A short last granule stays with the one before.
void dealOut(const Context &context, Division &division, Span all) {
  if (division.isEverywhere)
    return division.rows.assign(context.team.size(), all);
  const int64_t granule = division.granule, last = std::max<int64_t>(all.size() / granule - 1, 0);
  const auto rounded = [&](int64_t cut) {
    const int64_t granules = (cut - all.start + granule / 2) / granule;
    return cut == all.end || granules * granule == all.size()
               ? all.end
               : all.start + std::min(granules, last) * granule;
  };
  division.rows = rowsHeld(context, division.operands, all);
  for (Span &each : division.rows)
    each = {rounded(each.start), rounded(each.end)};
}

bool writesOnlySmallBuffers(const Launch &launch) {
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const Role role = launch.kernel.parameters[i].role;
    // Racing elements could leave each rank another result.
    if (role == Role::Scatter || role == Role::VoutTickets)
      return false;
    if (isWritten(role) && !splitOf(launch.bindings[i].region).isSmall())
      return false;
  }
  return true;
}

Division startDivision(const Launch &launch) {
  const unsigned axis = slowestAxis(launch.domain.shape);
  return {.axis = axis,
          .extent = launch.domain.shape[axis],
          .isEverywhere = isSlight(launch) && writesOnlySmallBuffers(launch)};
}

/// Fused stages along rows keep each row on one rank. One long row is cut between its pieces.
Division divideRows(const Context &context, Launch &launch) {
  const Fusion &fusion = *launch.kernel.code.fusion;
  const Word count = countOf(launch.domain.shape), rows = countOf(launch.blocks),
             pieces = divideUp(count / rows, fusion.footprint.piece);
  if (rows == 1 && !fusion.footprint.usesPosition)
    launch.domain = {rowOf(count), {}, rowOf(count)};
  Division division = startDivision(launch);
  const Word blocks = launch.blocks[division.axis];
  const bool cutsRow = rows == 1 && division.axis == 0 && pieces > 1;
  require(division.isEverywhere || cutsRow || pieces == 1 || blocks == division.extent ||
              blocks >= context.team.size(),
          "a row lies on several ranks");
  division.blockRows = division.extent / blocks;
  division.granule = cutsRow ? fusion.footprint.piece : division.blockRows;
  for (const Fusion::Value &value : fusion.values)
    for (const unsigned i : {value.loaded, value.stored}) {
      if (i == Fusion::none)
        continue;
      const bool holdsPieces = cutsRow && countOf(launch.bindings[i].region.view) == pieces;
      division.operands.push_back(!value.perRow ? flatOperand(launch, i, division.extent, 1)
                                  : holdsPieces
                                      ? flatOperand(launch, i, pieces, division.granule)
                                      : flatOperand(launch, i, blocks, division.blockRows));
    }
  dealOut(context, division, Span(0, division.extent));
  return division;
}

/// A rank takes its rows and their rim for a whole launch, whose edges spoil only the rim.
void addRim(Division &division, const Fusion &fusion) {
  if (division.axis >= 2 || division.isEverywhere)
    return;
  division.rim = fusion.footprint.rims[0][division.axis];
  division.traffic = "halos";
  division.wraps = fusion.footprint.wraps[division.axis];
  division.granule = division.axis == 0 ? ir::laneCount : 1;
  for (const Operand &each : division.operands)
    require(!division.wraps || each.whole.bytes() == each.whole.buffer->bytes,
            "it wraps round a part of a stream that lies on several ranks");
}

std::vector<Operand> inputsOfFold(const Launch &launch, unsigned axis) {
  const Fusion *fusion = launch.kernel.code.fusion;
  if (!fusion) {
    const unsigned input = *findParameter(launch.kernel, Role::Input);
    return {{input, launch.bindings[input].region, axis}};
  }
  std::vector<Operand> operands;
  for (const Fusion::Value &value : fusion->values)
    if (value.loaded != Fusion::none)
      operands.push_back(flatOperand(launch, value.loaded, launch.domain.shape[axis], 1));
  return operands;
}

} // namespace

Span Operand::rowsFor(Span given) const {
  if (given.empty() || rows == launchRows)
    return given;
  return {scaled(given.start, rows, launchRows, false), scaled(given.end, rows, launchRows, true)};
}

Span Division::coverOf(Span own) const {
  const Span all(0, extent), covered{own.start - rim, own.end + rim};
  return own.empty() || own == all ? own : wraps ? covered : covered & all;
}

Division Division::turnOf(unsigned rank) const {
  Division turn = *this;
  turn.rows.assign(rows.size(), {});
  turn.rows[rank] = rows[rank];
  return turn;
}

bool isSlight(const Launch &launch) {
  /// For each byte of the largest stream that is replicated.
  constexpr double operationsOfByte = 64;
  const Kernel &kernel = launch.kernel;
  const Word limit = settings().replicatedBytes;
  for (unsigned i = 0; i < launch.bindings.size(); ++i)
    if (const Role role = kernel.parameters[i].role;
        (isInput(role) || isOutput(role)) && launch.bindings[i].region.bytes() > limit)
      return false;
  const auto bounds =
      kernel.loopBounds.valuesOf([&](unsigned i) { return launch.bindings[i].constant; });
  const Word elements = countOf(launch.domain.extent);
  return elements <= limit &&
         static_cast<double>(elements) * kernel.cost.operations.in(launch.domain, bounds) <=
             operationsOfByte * static_cast<double>(limit);
}

Division divideMap(const Context &context, Launch &launch) {
  const Fusion *fusion = launch.kernel.code.fusion;
  if (fusion && fusion->kind == Fusion::Kind::Rows)
    return divideRows(context, launch);
  Division division = startDivision(launch);
  const Span all = rowsOfDomain(launch, division.axis);
  division.operands = operandsOfMap(launch, division.axis);
  division.granule = granuleOfGroups(launch, division.axis);
  fitResizing(division, all, context.team.size());
  if (fusion)
    addRim(division, *fusion);
  dealOut(context, division, all);
  return division;
}

Division divideFold(const Context &context, const Launch &launch, unsigned axis, Word blockRows,
                    bool isEverywhere) {
  Division division{.axis = axis,
                    .extent = launch.domain.shape[axis],
                    .isEverywhere = isEverywhere,
                    .granule = blockRows,
                    .blockRows = blockRows,
                    .operands = inputsOfFold(launch, axis)};
  dealOut(context, division, Span(0, division.extent));
  division.operands.push_back(flatOperand(launch, *findParameter(launch.kernel, Role::Reduce),
                                          launch.blocks[axis], blockRows));
  return division;
}

Spans dealtOut(const Context &context, const Launch &launch, unsigned axis, Word blockRows) {
  Division division{.granule = blockRows, .operands = inputsOfFold(launch, axis)};
  dealOut(context, division, Span(0, launch.domain.shape[axis]));
  return division.rows;
}

} // namespace brook::detail::ranks
