#include "opencl/dispatcher.h"

#include "opencl/limits.h"

#include "base/parameters.h"
#include "opencl/recording.h"
#include "opencl/tuning/lanes.h"

#include <algorithm>

namespace brook::detail {
namespace {

bool isLaneEntry(EntryKind kind) {
  return kind == EntryKind::Lanes || kind == EntryKind::LaneBands || kind == EntryKind::LaneRows ||
         kind == EntryKind::LaneColumns || kind == EntryKind::ScanLanes;
}

bool isGeneralEntry(EntryKind kind) {
  return kind == EntryKind::Any || kind == EntryKind::Plain || kind == EntryKind::Checked ||
         kind == EntryKind::ScanAny || kind == EntryKind::ScanPlain ||
         kind == EntryKind::ScanChecked;
}

size_t recordMemory(Recording &recording, const std::shared_ptr<Buffer> &buffer) {
  auto &memories = recording.memories;
  const size_t index =
      std::ranges::find(memories, buffer, &Recording::Memory::buffer) - memories.begin();
  if (index == memories.size())
    memories.push_back({buffer, downloaded({buffer, denseView(rowOf(buffer->bytes)), 1})});
  return index;
}

void record(Recording &recording, const Program &program, std::span<const KernelArgument> arguments,
            const Range &range) {
  Recording::Dispatch dispatch{program.source, program.options, program.name, {}, range};
  for (const auto &[region, bytes] : arguments)
    if (region)
      dispatch.arguments.emplace_back(recordMemory(recording, region->buffer));
    else
      dispatch.arguments.emplace_back(Bytes(bytes.begin(), bytes.end()));
  recording.dispatches.push_back(std::move(dispatch));
}

} // namespace

const abi::Entry *Dispatcher::findEntry(EntryKind kind) const {
  const auto &entries = launch.kernel.entries;
  const abi::Entry *found = std::ranges::find(entries, kind, &abi::Entry::kind);
  return found == entries.end() ? nullptr : found;
}

const abi::Entry &Dispatcher::generalEntry() const {
  return *findEntry(mode.check    ? EntryKind::Checked
                    : mode.passes ? EntryKind::Any
                                  : EntryKind::Plain);
}

bool Dispatcher::hasEarned(const abi::Entry &entry) const {
  return !entry.slowToBuild || settings().lanes ||
         programs_.countDemand(entry, countOf(std::to_array(launch.domain.extent))) >=
             tuning::elementsWorthASlowBuild(launch.kernel);
}

Program &Dispatcher::program(const abi::Entry &entry, Word largestPosition) {
  constexpr Word narrowLimit = (Word{1} << 31) - (Word{1} << 16);
  Word largest = largestPosition;
  for (const Binding &binding : launch.bindings)
    if (const Region &region = binding.region; region.buffer)
      largest = std::max(largest,
                         endOf(region.view) * (isLaneEntry(entry.kind) ? region.elementSize : 1));
  return programs_.entry(launch.kernel, entry, largest >= narrowLimit, mode.optimiser);
}

Bytes Dispatcher::argumentsBlock(const abi::Domain &domain) const {
  Bytes block(launch.kernel.arguments.size);
  std::memcpy(block.data(), &domain, sizeof domain);
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const abi::Parameter &parameter = launch.kernel.parameters[i];
    if (parameter.role == Role::Constant) {
      std::memcpy(&block[parameter.offset], launch.bindings[i].constant, parameter.type.size);
    } else if (parameter.role == Role::Gather || isScatter(parameter.role)) {
      View view = launch.bindings[i].region.view;
      view.owners = log_ ? log_->ownersOf(i) : 0;
      std::memcpy(&block[parameter.offset], &view, sizeof view);
    }
  }
  return block;
}

void Dispatcher::dispatch(const abi::Entry &entry, Program &program, const abi::Domain &domain,
                          std::span<const std::byte> second, const std::vector<Binding> &bindings,
                          const Range &range) {
  requireFit(device, launch.kernel, program.localBytes());
  if (entry.logs && !log_)
    log_.emplace(backend, launch, mode.check);

  std::vector<KernelArgument> arguments;
  arguments.reserve(bindings.size() + 3);
  std::array<Region, 2> spilled;
  const auto addBlock = [&](std::span<const std::byte> bytes, bool inBuffer) {
    Region &region = spilled[arguments.size()];
    if (inBuffer)
      region = uploadedRegion(backend, rowOf(bytes.size()), 1, bytes.data());
    arguments.push_back({inBuffer ? &region : nullptr, bytes});
  };
  const Bytes first = argumentsBlock(domain);
  addBlock(first, launch.kernel.arguments.inBuffer);
  if (!second.empty())
    addBlock(second, launch.kernel.views.inBuffer);
  for (const Binding &binding : bindings)
    if (binding.region.buffer)
      arguments.push_back({&binding.region, {}});
  if (entry.logs)
    arguments.push_back({&log_->region(), {}});
  if (device.faults.limitsTurns && isGeneralEntry(entry.kind)) {
    if (!cutShort_.buffer)
      cutShort_ = zeroedRegion(backend, rowOf(2), sizeof(cl_uint));
    arguments.push_back({&cutShort_, {}});
  }

  if (mode.recording)
    record(*mode.recording, program, arguments, range);
  program.enqueue(arguments, range, launch.kernel.name);
}

Log Dispatcher::takeLog() const {
  if (cutShort_.buffer && (launch.kernel.demands.manyTurns || mode.check) &&
      load<cl_uint>(downloaded(cutShort_).data()) != 0)
    fail("the driver of ", device.name,
         " ended its loops early, as it does after 65,535 turns of "
         "one element; spread the work over more elements or launches, or choose another device");
  return log_ ? log_->read() : Log{};
}

} // namespace brook::detail
