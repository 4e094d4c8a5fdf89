#include "tests/sequences/Proxy.h"

#include "base/error.h"
#include "ir/Fusion.h"
#include "tests/schedules/Run.h"

#include <algorithm>

namespace sequences {
namespace {

struct ProxyBuffer final : Buffer {
  ProxyBuffer(Backend &backend, std::shared_ptr<Buffer> buffer, Word size)
      : Buffer(backend, size), inner(std::move(buffer)) {}

  std::shared_ptr<Buffer> inner;
};

Region unwrapped(Region region) {
  if (region.buffer)
    region.buffer = static_cast<ProxyBuffer &>(*region.buffer).inner;
  return region;
}

Pairs unwrapped(const Pairs &pairs) { return {unwrapped(pairs.keys), unwrapped(pairs.values)}; }

Region bytesOf(const std::shared_ptr<Buffer> &buffer) {
  return {buffer, denseView(rowOf(buffer->bytes)), 1};
}

std::string kindOf(const Launch &launch) {
  const ir::Fusion *fusion = launch.kernel.code.fusion;
  if (std::string_view(launch.kernel.name).ends_with("+compact"))
    return "into a compaction";
  if (!fusion)
    return findParameter(launch.kernel, Role::Vout) ? "into a vout" : "maps";
  if (fusion->kind == ir::Fusion::Kind::IntoFold)
    return launch.scan ? "into a scan" : "into a reduction";
  if (fusion->kind == ir::Fusion::Kind::Rows)
    return fusion->stages() > 1 ? "whole rows" : "rows that end in folds";
  return fusion->footprint.wraps[0] || fusion->footprint.wraps[1] ? "tiles that wrap" : "tiles";
}

bool holds(const Kernel &kernel, const std::string &name) {
  std::string names = text('+', kernel.name, '+');
  std::ranges::replace(names, '*', '+');
  return names.find('+' + name + '+') != std::string::npos;
}

} // namespace

void Proxy::startSequence(unsigned seed, const Sabotage &sabotage) {
  const std::lock_guard lock(mutex_);
  dice_ = fuzz::Dice(seed);
  sabotage_ = target_ ? sabotage : Sabotage{sabotage.kernel};
}

std::map<std::string, int> Proxy::fused() const {
  const std::lock_guard lock(mutex_);
  return fused_;
}

bool Proxy::chance(int percent) {
  const std::lock_guard lock(mutex_);
  return dice_.percent(percent);
}

Region Proxy::wrapped(Region region) {
  if (region.buffer)
    region.buffer = std::make_shared<ProxyBuffer>(*this, region.buffer, region.buffer->bytes);
  return region;
}

std::shared_ptr<Buffer> Proxy::allocate(Word bytes) {
  if (chance(sabotage_.shortage))
    fail(injected, " shortage");
  const Region region =
      uploadedRegion(inner_, rowOf(bytes), 1, Bytes(bytes, std::byte{0x5a}).data());
  return std::make_shared<ProxyBuffer>(*this, region.buffer, bytes);
}

void Proxy::zero(Buffer &buffer, Word bytes) {
  inner_.zero(*static_cast<ProxyBuffer &>(buffer).inner, bytes);
}

void Proxy::upload(const Region &destination, const void *source) {
  inner_.upload(unwrapped(destination), source);
}

void Proxy::download(const Region &source, void *destination, Wait wait) {
  inner_.download(unwrapped(source), destination, wait);
}

void Proxy::copy(const Region &destination, const Region &source) {
  inner_.copy(unwrapped(destination), unwrapped(source));
}

void Proxy::fill(const Region &destination, const Bytes &element) {
  inner_.fill(unwrapped(destination), element);
}

unsigned Proxy::scanCounts(const Region &counts) { return inner_.scanCounts(unwrapped(counts)); }

Region Proxy::sequence(Word count) { return wrapped(inner_.sequence(count)); }

Pairs Proxy::sort(const Pairs &pairs, brook::abi::Scalar keyType) {
  const Pairs sorted = inner_.sort(unwrapped(pairs), keyType);
  return {wrapped(sorted.keys), wrapped(sorted.values)};
}

Pairs Proxy::compact(const Pairs &pairs, brook::abi::Scalar keyType) {
  return {{}, wrapped(inner_.compact(unwrapped(pairs), keyType).values)};
}

FoldedRuns Proxy::foldRuns(const KeyedFold &fold, const Mode &mode) {
  const auto [pairs, log] =
      inner_.foldRuns({fold.operation, unwrapped(fold.pairs), fold.keyType, fold.scans}, mode);
  return {{wrapped(pairs.keys), wrapped(pairs.values)}, log};
}

void Proxy::interpret(const Launch &launch) {
  const Kernel &kernel = launch.kernel;
  brcc::testing::Launch copy{
      {launch.domain, {}, launch.blocks, scanKindOf(launch.scan)}, {}, {}, brcc::testing::Buffer()};
  copy.work.loopBounds =
      kernel.loopBounds.valuesOf([&](unsigned i) { return launch.bindings[i].constant; });
  const auto holding = [](Bytes bytes) {
    brcc::testing::Buffer buffer(bytes.size(), true);
    buffer.bytes = std::move(bytes);
    return buffer;
  };
  std::map<std::shared_ptr<Buffer>, size_t> places;
  for (size_t i = 0; i < launch.bindings.size(); ++i) {
    const auto &[region, constant] = launch.bindings[i];
    const size_t next = copy.buffers.size();
    copy.work.views.push_back(region.view);
    // A lone kernel may gather from one part of a stream and write another.
    const bool isApart =
        !region.buffer || (!kernel.isFused() && kernel.parameters[i].role == Role::Gather);
    copy.bufferOf.push_back(isApart ? next : places.try_emplace(region.buffer, next).first->second);
    const auto *bytes = static_cast<const std::byte *>(constant);
    if (copy.bufferOf.back() == next)
      copy.buffers.push_back(holding(
          region.buffer ? downloaded(bytesOf(region.buffer))
                        : Bytes(bytes, bytes + (bytes ? kernel.parameters[i].type.size : 0))));
  }
  if (launch.scan)
    copy.first = holding(launch.scan->first);
  const brcc::Target target = target_.value_or(brcc::Target());
  const auto anyCandidate = [&](const brcc::Situation &situation) {
    const std::vector<brcc::Schedule> schedules =
        brcc::fastSchedules(kernel.code, kernel.prospects(), situation, target, false).schedules;
    const std::lock_guard lock(mutex_);
    return dice_.pick(schedules);
  };
  brcc::Plan plan = brcc::planLaunch(kernel.code, copy.work, target, anyCandidate);
  const bool isWide = chance(10);
  for (brcc::Step &step : plan.steps) {
    step.bypassesCache = chance(50);
    step.schedule.wide = isWide;
    if (auto *tiles = std::get_if<brcc::StagedTiles>(&step.schedule.sharing))
      tiles->alternates = chance(50);
  }
  copy = brcc::testing::run(kernel.code, std::move(copy), plan, target, brcc::testing::interpret);
  for (const auto &[buffer, place] : places)
    upload(bytesOf(buffer), copy.buffers[place].bytes.data());
}

Log Proxy::run(const Launch &launch, const Mode &mode) {
  const bool isFused = launch.kernel.isFused();
  if (holds(launch.kernel, sabotage_.kernel) || (isFused && chance(sabotage_.refusal)))
    fail(injected, " refusal");
  Launch passed = launch;
  for (Binding &binding : passed.bindings)
    binding.region = unwrapped(binding.region);
  // A kernel by itself takes the form that is quickest to build.
  Mode chosen = mode;
  chosen.specialising = isFused ? Specialising::AtOnce : Specialising::Never;
  chosen.tuning = Tuning::InTurn;
  Log log;
  if (interprets_ == Interprets::All || (interprets_ == Interprets::Fused && isFused))
    interpret(launch);
  else
    log = inner_.run(passed, chosen);
  if (!isFused)
    return log;
  launch.isUnderWay = true;
  if (chance(sabotage_.lateFailure))
    fail(injected, " late failure");
  const std::lock_guard lock(mutex_);
  ++fused_[kindOf(launch)];
  return log;
}

} // namespace sequences
