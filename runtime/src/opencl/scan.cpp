// Plans a scan: total each piece, scan the totals, then scan each piece from its carry. No group
// ever waits for another, which OpenCL does not promise to allow.
#include "base/parameters.h"
#include "opencl/dispatcher.h"
#include "opencl/tuning/groups.h"
#include "opencl/tuning/lanes.h"
#include "opencl/tuning/library.h"
#include "opencl/tuning/reductions.h"

namespace brook::detail {
namespace {

/// Rounding up to whole groups at most doubles the positions of a long stream.
Word positionsOf(const Launch &launch) { return 2 * countOf(launch.blocks); }

const abi::Entry &scanEntry(Dispatcher &dispatcher) {
  const abi::Entry *entry = nullptr;
  if (dispatcher.mayUseTunedEntries())
    entry = dispatcher.findEntry(tuning::prefersLanes(dispatcher.device) ? EntryKind::ScanLanes
                                                                         : EntryKind::ScanTiles);
  return entry && dispatcher.fits(*entry, positionsOf(dispatcher.launch))
             ? *entry
             : *dispatcher.findEntry(dispatcher.mode.check    ? EntryKind::ScanChecked
                                     : dispatcher.mode.passes ? EntryKind::ScanAny
                                                              : EntryKind::ScanPlain);
}

class ScanPlan {
public:
  explicit ScanPlan(Dispatcher &dispatcher)
      : dispatcher_(dispatcher), launch_(dispatcher.launch), entry_(scanEntry(dispatcher)),
        input_(*findParameter(launch_.kernel, Role::Input)),
        program_(dispatcher.program(entry_, positionsOf(launch_))) {
    if (entry_.kind == EntryKind::ScanTiles)
      team_ = tuning::rowsGroup(dispatcher.device, program_.groupLimit());
  }

  void run() { scan(launch_.bindings[input_].region, launch_.bindings[1 - input_].region); }

private:
  void scan(const Region &input, const Region &results) {
    const Bytes &first = launch_.scan->first;
    const Word length = countOf(input.view);
    const Word chunk = tuning::scanChunk(dispatcher_.device, entry_, team_);
    const abi::ScanPass pass{divideUp(length, chunk), length, chunk, 0, !first.empty()};
    const auto allocate = [&] {
      return allocateRegion(dispatcher_.backend, rowOf(pass.count), input.elementSize);
    };
    const Region carries = allocate();
    if (pass.count > 1) {
      const Region totals = allocate();
      send({pass.count, length, chunk, 1, 0}, input, totals, carries);
      scan(totals, carries);
    } else if (pass.exclusive) {
      dispatcher_.backend.upload(carries, first.data());
    }
    send(pass, input, results, carries);
  }

  void send(const abi::ScanPass &pass, const Region &input, const Region &results,
            const Region &carries) {
    std::vector<Binding> bindings(3);
    bindings[input_].region = input;
    bindings[1 - input_].region = results;
    bindings[2].region = carries;
    Range range{{pass.count * team_, 1, 1}, {team_, 1, 1}};
    if (entry_.kind != EntryKind::ScanTiles && !dispatcher_.device.isCpu())
      range.group =
          tuning::groupFor(dispatcher_.device, launch_.kernel, range.items, program_.groupLimit());
    dispatcher_.dispatch(entry_, program_, launch_.domain, std::as_bytes(std::span(&pass, 1)),
                         bindings, range);
  }

  Dispatcher &dispatcher_;
  const Launch &launch_;
  const abi::Entry &entry_;
  unsigned input_;
  Program &program_;
  size_t team_ = 1;
};

} // namespace

void dispatchScan(Dispatcher &dispatcher) { ScanPlan(dispatcher).run(); }

} // namespace brook::detail
