#include "ranks/launcher.h"
#include "ranks/rows.h"
#include "ranks/scatters.h"

#include <algorithm>
#include <list>

namespace brook::detail::ranks {
namespace {

using Meeting = Window::Meeting;

/// One division's way from its messages to its results.
class DividedRun {
public:
  DividedRun(Launcher &launcher, const Launch &launch, const Division &division,
             const std::vector<Window> &windows)
      : launcher_(launcher), context_(launcher.context), rank_(context_.team.rank()),
        launch_(launch), division_(division), windows_(windows), arrivals_(context_),
        holdings_(launch.bindings.size()), blocks_(launch.bindings.size()) {}

  void run(const WindowPlan &plan, bool isNew) {
    for (const Window &window : windows_)
      if (window.inBlocks)
        blocks_[window.parameter] = arrivals_.readBlocks(regionOf(window), window.boxes,
                                                         purposeOf("blocks", window.parameter));
    for (const Operand &operand : division_.operands)
      hold(operand);
    for (const Window &window : windows_)
      if (!window.inBlocks)
        hold(window);

    const Span own = division_.coverOf(division_.rows[rank_]);
    const Span interior = arrivals_.hasMessages() && mayRunEarly(plan) ? plan.interior : Span{};
    arrivals_.start();
    runRows(interior, &plan.interiorRows);
    const std::unique_ptr<Fence> work = interior.empty() ? nullptr : context_.local.fence();
    if (work)
      context_.ledger.countOverlap();
    arrivals_.finish(work.get());
    for (ScatterMerge &each : merges_)
      each.prepare();
    const auto [before, after] = own.without(interior);
    runRows(before);
    runRows(after);
    // A kernel that cannot be built fails at the call that it belongs to.
    if (isNew)
      context_.team.agree();
    commit();
  }

private:
  struct Written {
    unsigned parameter;
    Spans bytes;
  };

  const Region &regionOf(const Window &window) const {
    return launch_.bindings[window.parameter].region;
  }

  Purpose purposeOf(const char *what, unsigned parameter, const char *reason = nullptr) const {
    return {what, launch_.kernel.name, launch_.kernel.parameters[parameter].name, reason};
  }

  void hold(const Operand &operand) {
    SplitBuffer &buffer = splitOf(operand.whole);
    Spans used, written;
    Span taken;
    for (const Span rows : division_.rows) {
      used.push_back(
          bytesOfRows(operand.whole, operand.axis, operand.rowsFor(division_.coverOf(rows))));
      // A value for a row that several ranks share is the first one's to give.
      const Span own = bytesOfRows(operand.whole, operand.axis, operand.rowsFor(rows));
      written.push_back(division_.isEverywhere || !taken.contains(own) ? own : Span{});
      taken = own.empty() ? taken : own;
    }
    const Purpose purpose = purposeOf(division_.traffic, operand.parameter);
    holdings_[operand.parameter] =
        !operand.isWritten ? arrivals_.read(buffer, used, purpose)
        : operand.isRead   ? arrivals_.readToWrite(buffer, used, purpose)
                           : arrivals_.reserve(buffer, used, hullOf(written) == buffer.whole());
    if (operand.isWritten)
      written_.push_back({operand.parameter, std::move(written)});
  }

  void hold(const Window &window) {
    const Region &region = regionOf(window);
    const Parameter &parameter = launch_.kernel.parameters[window.parameter];
    Spans bytes;
    for (unsigned rank = 0; rank < window.boxes.size(); ++rank)
      bytes.push_back(division_.rows[rank].empty()
                          ? Span{}
                          : bytesOfRows(region, window.axis, window.boxes[rank][window.axis]));
    if (hullOf(bytes).empty())
      return;
    const Purpose purpose =
        purposeOf(window.reason ? "replicated copies" : "halos", window.parameter, window.reason);
    Holding &holding = holdings_[window.parameter];
    if (parameter.role == Role::Gather) {
      holding = arrivals_.read(splitOf(region), bytes, purpose);
    } else if (window.meeting == Meeting::Changes || window.meeting == Meeting::Combined) {
      holding = merges_.emplace_back(context_, window, parameter.type, bytes, purpose)
                    .hold(arrivals_, splitOf(region));
    } else {
      holding = arrivals_.readToWrite(splitOf(region), bytes, purpose);
      for (unsigned rank = 0; rank < bytes.size(); ++rank)
        bytes[rank] = bytes[rank] & bytesOfRows(region, window.axis, window.written[rank]);
      written_.push_back({window.parameter, std::move(bytes)});
    }
  }

  /// Whether the launch writes the buffer, and also takes it in another way.
  bool isContested(const Region &region) const {
    bool isWrittenTo = false, differs = false;
    for (unsigned i = 0; i < launch_.bindings.size(); ++i)
      if (const Region &other = launch_.bindings[i].region; other.buffer == region.buffer) {
        const Role role = launch_.kernel.parameters[i].role;
        isWrittenTo |= isWritten(role);
        differs |= other.view != region.view || role == Role::Gather;
      }
    return isWrittenTo && differs;
  }

  /// The interior must use nothing that is still on its way.
  bool mayRunEarly(const WindowPlan &plan) {
    const auto isAtHand = [&](const Region &region, Span bytes) {
      SplitBuffer &buffer = splitOf(region);
      return !isContested(region) &&
             (buffer.isSmall() ? !arrivals_.brings(buffer) : buffer.ownShare().contains(bytes));
    };
    return !plan.interior.empty() &&
           std::ranges::all_of(
               division_.operands,
               [&](const Operand &each) {
                 return !each.isUneven &&
                        isAtHand(each.whole,
                                 bytesOfRows(each.whole, each.axis, each.rowsFor(plan.interior)));
               }) &&
           std::ranges::all_of(windows_,
                               [&](const Window &each) { return isAtHand(regionOf(each), {}); });
  }

  /// `interiorRows` are those of each window, which lie at home.
  void runRows(Span rows, const Spans *interiorRows = nullptr) {
    if (rows.empty())
      return;
    const int64_t rest = rows.size() % division_.blockRows;
    if (launch_.kernel.code.isReduction() && rest != 0 && rest != rows.size()) {
      runRows({rows.start, rows.end - rest});
      return runRows({rows.end - rest, rows.end});
    }
    Part part{launch_, division_, rows};
    std::vector<Placed> stores;
    const auto place = [&](unsigned parameter, const Region &whole, unsigned axis, Span own,
                           Start where) {
      const Placed placed = (interiorRows ? Holding{&splitOf(whole)} : holdings_[parameter])
                                .rows(whole, axis, own, where);
      if (isWritten(launch_.kernel.parameters[parameter].role))
        stores.push_back(placed);
      return placed.region;
    };
    for (const Operand &each : division_.operands) {
      // OpenCL leaves it open what a kernel does to a buffer and to a slice of that.
      const bool avoidsSlice = each.start != Start::First && isContested(each.whole);
      part.operands.push_back(place(each.parameter, each.whole, each.axis, each.rowsFor(rows),
                                    avoidsSlice ? Start::Anywhere : each.start));
    }
    for (size_t i = 0; i < windows_.size(); ++i) {
      const Window &window = windows_[i];
      Box box = window.boxes[rank_];
      if (interiorRows && window.partialAxes != 0)
        box[window.axis] = (*interiorRows)[i];
      part.windows.push_back({&window, box,
                              box[window.axis].empty() ? Region{}
                              : window.inBlocks
                                  ? blocks_[window.parameter]
                                  : place(window.parameter, regionOf(window), window.axis,
                                          box[window.axis], Start::Anywhere)});
    }
    launcher_.keep(runPart(context_, launcher_.variants, part, launcher_.mode),
                   division_.isEverywhere);
    launch_.isUnderWay = true;
    context_.team.noteWrite();
    for (const Placed &each : stores)
      each.store();
  }

  void commit() {
    launch_.isUnderWay = true;
    Exchange departures(context_);
    for (const auto &[parameter, bytes] : written_)
      if (division_.isEverywhere)
        holdings_[parameter].buffer->noteWrittenEverywhere(bytes[0]);
      else
        departures.writeBack(holdings_[parameter], bytes, purposeOf("results", parameter));
    departures.run();
    for (ScatterMerge &each : merges_)
      each.merge();
  }

  Launcher &launcher_;
  const Context &context_;
  const unsigned rank_;
  const Launch &launch_;
  const Division &division_;
  const std::vector<Window> &windows_;
  Exchange arrivals_;
  /// By parameter.
  std::vector<Holding> holdings_;
  std::vector<Region> blocks_;
  std::vector<Written> written_;
  std::list<ScatterMerge> merges_;
};

/// A rank's pushes start where its first element's cursor says, and end where the next rank's do.
void placePushes(const Context &context, const Launch &launch, const Division &division,
                 Window &window) {
  const Parameter &items = launch.kernel.parameters[window.parameter];
  const Region &cursors =
      launch.bindings[*findPart(launch.kernel, items.source, Role::VoutCursor)].region;
  Spans firstRows = division.rows;
  for (Span &rows : firstRows)
    rows.end = std::min(rows.end, rows.start + 1);
  Region first =
      readRows(context, cursors, firstRows, {"rows", launch.kernel.name}, Start::Anywhere);
  first.view.extent = first.buffer ? oneElement : Shape{};
  const std::vector<unsigned> starts =
      context.team.gatherValues(first.buffer ? load<unsigned>(downloaded(first).data()) : 0U);
  int64_t end = countOf(launch.bindings[window.parameter].region.view);
  window = {.parameter = window.parameter,
            .axis = 0,
            .boxes = window.boxes,
            .partialAxes = 1,
            .written = window.written};
  for (size_t rank = starts.size(); rank-- > 0;) {
    const int64_t start = division.rows[rank].empty() ? end : starts[rank];
    window.written[rank] = {start, std::exchange(end, start)};
    window.boxes[rank] = {window.written[rank], {0, 1}, {0, 1}, {0, 1}};
  }
}

} // namespace

void Launcher::run(const Launch &launch, const Division &division) {
  bool isNew = false;
  const std::shared_ptr<const WindowPlan> plan = planner.planFor(launch, division, mode, isNew);
  const auto pushes = [&](const Window &window) {
    return launch.kernel.parameters[window.parameter].role == Role::VoutItems &&
           countOf(launch.bindings[window.parameter].region.view) != 0;
  };
  const bool takesTickets = findParameter(launch.kernel, Role::VoutTickets).has_value();
  const auto takesTurns = [&](const Window &window) {
    return window.meeting == Meeting::InTurn && (takesTickets || !pushes(window));
  };
  if (std::ranges::any_of(plan->windows, takesTurns)) {
    std::vector<Window> windows = plan->windows;
    for (Window &window : windows) {
      window.reason = takesTurns(window) ? "the ranks take turns at it: it has atomics of several "
                                           "kinds, or their results are used"
                                         : window.reason;
      window.meeting = Meeting::Apart;
    }
    for (unsigned rank = 0; rank < division.rows.size(); ++rank)
      if (!division.rows[rank].empty())
        DividedRun(*this, launch, division.turnOf(rank), windows)
            .run({}, std::exchange(isNew, false));
  } else if (!division.isEverywhere && std::ranges::any_of(plan->windows, pushes)) {
    std::vector<Window> windows = plan->windows;
    for (Window &window : windows)
      if (pushes(window))
        placePushes(context, launch, division, window);
    DividedRun(*this, launch, division, windows).run({}, isNew);
  } else {
    DividedRun(*this, launch, division, plan->windows).run(*plan, isNew);
  }
}

void Launcher::runLocal(const Launch &launch, bool isEverywhere) {
  keep(context.local.run(launch, mode), isEverywhere);
}

} // namespace brook::detail::ranks
