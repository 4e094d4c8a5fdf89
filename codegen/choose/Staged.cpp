#include "codegen/choose/Staged.h"
#include "codegen/passes/Pipeline.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using namespace geometry;
using Footprint = ir::Fusion::Footprint;
using ir::laneCount;

/// What a member of a group keeps in registers, and how large its code may grow.
constexpr Word mostHeldBytes = 256, largestCode = 40'000;
/// What a work-item in lanes keeps in arrays. It stays in a CPU's second cache.
constexpr Word mostArrayBytes = 256 << 10;
/// Drivers keep a little local memory for themselves.
constexpr Word spareBytes = 256;

unsigned largestGroupOf(const Target &target) {
  return std::bit_floor(std::min<size_t>({256, target.largestGroup, target.groupLimits[0]}));
}

bool fitsMember(const Footprint &footprint, Word elements) {
  return elements * footprint.heldBytes <= mostHeldBytes &&
         elements * footprint.size <= largestCode;
}

bool keepsVectors(const Footprint &footprint, const Shape &shape, const Shape &blocks,
                  unsigned vector) {
  return countOf(shape) / countOf(blocks) % vector == 0 &&
         (!footprint.usesPosition || shape[0] % vector == 0);
}

bool fillsTeams(const Footprint &footprint, const Shape &shape, const Shape &blocks,
                unsigned teams) {
  return countOf(shape) / countOf(blocks) % footprint.piece == 0 &&
         countOf(shape) / footprint.piece % teams == 0;
}

class TileChooser {
public:
  TileChooser(const Footprint &footprint, const Shape &shape, const Target &target, Schedule base)
      : footprint(footprint), rim(footprint.rims[0]),
        stages(static_cast<double>(footprint.rims.size())), shape(shape), target(target),
        base(std::move(base)) {}

  std::vector<Candidate> run() {
    if (target.prefersLanes)
      offerInLanes();
    else
      offerInGroups();
    std::ranges::stable_sort(offered, {}, &Candidate::time);
    constexpr size_t mostCandidates = 3;
    constexpr double widestSpread = 1.4;
    while (offered.size() > mostCandidates ||
           (offered.size() > 1 && offered.back().time > widestSpread * offered[0].time))
      offered.pop_back();
    return std::move(offered);
  }

private:
  void offerInLanes() {
    // The arrays have margins for the rim, a vector that wraps round, and the rest of a row.
    constexpr Word margins = 5 * laneCount, firstCacheBytes = 32 << 10, tallest = 256;
    if (shape[0] < laneCount || rim[0] > static_cast<int>(laneCount))
      return;
    base.lanes = laneCount;
    for (Word width : {256, 1024, 4096}) {
      width = std::min(width, std::bit_ceil(shape[0]));
      const Word bytes = (width + margins) * footprint.columnBytes;
      if (bytes > mostArrayBytes)
        break;
      // Every thread needs a tile.
      Word height = std::min(tallest, std::bit_ceil(shape[1]));
      while (height > 1 && tilesOf(width, height) < target.computeUnits)
        height /= 2;
      // The start of a row costs about as much as two vectors.
      const Word vectors = divideUp(std::min(width + rim[0], shape[0]), laneCount) + 2;
      offer({static_cast<unsigned>(width), static_cast<unsigned>(height)},
            vectors * laneCount * std::min(height + rim[1], shape[1]),
            footprint.operations + footprint.samples * (bytes <= firstCacheBytes ? 1.5 : 2) +
                2 * stages);
    }
  }

  void offerInGroups() {
    const unsigned group = largestGroupOf(target);
    if (shape[1] == 1) {
      for (unsigned columns : {8, 2})
        offerFrame(group, 1, columns, 1);
      return;
    }
    const unsigned wide = std::min(group, 64U), narrow = std::min(group, 32U);
    offerFrame(wide, group / wide, 1, 16);
    offerFrame(wide, group / wide, 2, 16);
    // With a wide rim, this may just give each compute unit one tile.
    if (isSmall())
      offerFrame(wide, group / wide, 1, 12);
    offerFrame(wide, group / wide, 1, 8);
    offerFrame(narrow, group / narrow, 1, 4);
  }

  void offerFrame(unsigned across, unsigned down, unsigned columns, unsigned rows) {
    int width = static_cast<int>(across * columns) - 2 * rim[0],
        height = static_cast<int>(down * rows) - 2 * rim[1];
    const Word cells = Word{across} * down * columns * rows;
    if (width < 1 || height < 1 || !fitsMember(footprint, Word{columns} * rows) ||
        cells * footprint.sharedBytes + spareBytes > target.localBytes)
      return;
    // Tiles then start on a sector of memory.
    width = width > 8 ? width / 8 * 8 : width;
    base.group = across * down;
    const bool alternates =
        isSmall() && 2 * cells * footprint.sharedBytes + spareBytes <= target.localBytes;
    // Adjacent rows share their reads. Local memory is slower than arithmetic, but works beside it.
    // Few groups with so many registers run at once.
    const double crowding = columns * rows > 16 ? 1.25 : 1;
    const double accesses =
        footprint.sampledColumns + static_cast<double>(footprint.sampledRows) / rows + stages - 1;
    offer({static_cast<unsigned>(width), static_cast<unsigned>(height), across, down, columns, rows,
           alternates},
          cells, crowding * std::max(3.5 * accesses, footprint.operations + 1.5 * accesses));
  }

  /// Too few groups share a compute unit to hide each other's barriers.
  bool isSmall() const { return countOf(shape) <= Word{target.computeUnits} * 1024; }

  Word tilesOf(Word width, Word height) const {
    return divideUp(shape[0], width) * divideUp(shape[1], height) * shape[2] * shape[3];
  }

  /// `each` counts the operations of one cell.
  void offer(const StagedTiles &tiles, Word cells, double each) {
    base.sharing = tiles;
    const auto computed = static_cast<double>(
        cells * roundUp(tilesOf(tiles.width, tiles.height), target.computeUnits));
    const auto bytes = static_cast<double>(countOf(shape) * footprint.movedBytes);
    double seconds = Throughput(target, bytes).secondsFor(bytes, computed * each);
    // However few the groups, each work-item takes its own time.
    constexpr double secondsInTurn = 0.7e-9;
    if (!target.isCpu)
      seconds += tiles.columns * tiles.rows * each * secondsInTurn;
    if (std::ranges::count(offered, base, &Candidate::schedule) == 0)
      offered.push_back({base, seconds});
  }

  const Footprint &footprint;
  const ir::Fusion::Offset rim;
  const double stages;
  const Shape &shape;
  const Target &target;
  Schedule base;
  std::vector<Candidate> offered;
};

} // namespace

Throughput::Throughput(const Target &target, double bytes) {
  constexpr double cachedBytes = 4 << 20;
  this->bytes = target.computeUnits * (!target.isCpu ? 2e10 : bytes > cachedBytes ? 1e10 : 3e10);
  operations = target.computeUnits * (!target.isCpu ? 2e11 : target.prefersLanes ? 3e10 : 6e9);
}

double Throughput::secondsFor(double movedBytes, double doneOperations) const {
  constexpr double exposed = 0.4;
  const double moving = movedBytes / bytes, working = doneOperations / operations;
  return std::max(moving, working) + exposed * std::min(moving, working);
}

std::vector<Schedule> rowSchedules(const Footprint &footprint, const Shape &shape,
                                   const Shape &blocks, const Target &target,
                                   const Schedule &base) {
  Schedule schedule = base;
  const unsigned piece = footprint.piece;
  if (target.prefersLanes) {
    // The lanes of a shorter row would mostly be idle, and a reduction alone does better.
    constexpr Word shortest = 4 * laneCount;
    schedule.lanes = laneCount;
    schedule.sharing = StagedRows{};
    const Word bytes = Word{piece} * (2 * footprint.heldBytes + footprint.sharedBytes);
    return countOf(shape) / countOf(blocks) >= shortest && bytes <= 4 * mostArrayBytes
               ? std::vector{schedule}
               : std::vector<Schedule>();
  }
  constexpr unsigned widestLoad = 16, warp = 32;
  const unsigned run = std::min(footprint.widestBytes <= widestLoad / 2 ? 4U : 1U, piece),
                 vector = keepsVectors(footprint, shape, blocks, run) ? run : 1;
  schedule.group = largestGroupOf(target);
  std::vector<Schedule> schedules;
  for (unsigned wanted : {4, 8, 2}) {
    const unsigned turns =
        std::max(std::clamp(piece / (run * warp), 1U, wanted), piece / (run * schedule.group));
    const unsigned team = piece / (run * turns);
    schedule.sharing = StagedRows{team, turns, run, vector,
                                  fillsTeams(footprint, shape, blocks, schedule.group / team)};
    // The totals have gaps of up to a quarter.
    const Word totals = Word{schedule.group} * (turns + 2) * 5 / 4;
    if (fitsMember(footprint, Word{turns} * run) &&
        totals * footprint.sharedBytes + spareBytes <= target.localBytes &&
        std::ranges::count(schedules, schedule) == 0)
      schedules.push_back(schedule);
  }
  return schedules;
}

std::vector<Candidate> tileCandidates(const Footprint &footprint, const Shape &shape,
                                      const Target &target, const Schedule &base) {
  return TileChooser(footprint, shape, target, base).run();
}

std::vector<Schedule> stagedSchedules(const ir::Fusion &fusion, const Work &work,
                                      const Target &target, const Schedule &base) {
  std::vector<Schedule> schedules;
  if (fusion.kind == ir::Fusion::Kind::Rows)
    schedules = rowSchedules(fusion.footprint, work.domain.shape, work.blocks, target, base);
  else
    for (const Candidate &each : tileCandidates(fusion.footprint, work.domain.shape, target, base))
      schedules.push_back(each.schedule);
  if (schedules.empty())
    throw LoweringFailure("its stages do not fit the device");
  return schedules;
}

bool isLegalInStages(const ir::Fusion &fusion, const Work &work, const Schedule &schedule) {
  if (const auto *rows = std::get_if<StagedRows>(&schedule.sharing))
    return keepsVectors(fusion.footprint, work.domain.shape, work.blocks, rows->vector) &&
           (!rows->isFull || fillsTeams(fusion.footprint, work.domain.shape, work.blocks,
                                        schedule.group / rows->team));
  return std::holds_alternative<StagedTiles>(schedule.sharing) &&
         work.domain.shape[0] >= schedule.lanes;
}

} // namespace brcc
