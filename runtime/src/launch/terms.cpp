#include "launch/terms.h"

#include "base/error.h"
#include "base/profile.h"
#include "base/settings.h"
#include "debug/verify.h"
#include "ir/Terms.h"
#include "launch/domain.h"
#include "launch/execute.h"
#include "launch/fused_terms.h"

#include <map>
#include <mutex>

namespace brook::detail {
namespace {

/// Tells BRT_PROFILE of a fold whose terms went through memory.
void countStored(const Kernel &kernel) {
  static auto &mutex = *new std::mutex;
  static auto &counts = *new std::map<std::string, Word>;
  static std::once_flag once;
  std::call_once(once, [] {
    profile::addSection("reductions whose terms went through a temporary stream", [] {
      const std::lock_guard lock(mutex);
      std::string lines;
      for (const auto &[name, count] : counts)
        lines += text("  ", counted(count, "time", "times"), ": ", name, '\n');
      return lines;
    });
  });
  const std::lock_guard lock(mutex);
  ++counts[formatKernel(kernel)];
}

class PartRunner {
public:
  PartRunner(Backend &backend, const Launch &launch)
      : backend_(backend), launch_(launch), parts_(launch.kernel.parts),
        size_(parts_[ir::part::fold]->parameters[0].type.size),
        terms_{*parts_[ir::part::terms], launch.domain} {
    for (unsigned i = 0; i < launch.bindings.size(); ++i)
      if (launch.kernel.parameters[i].role != Role::Reduce)
        terms_.bindings.push_back(launch.bindings[i]);
    terms_.bindings.push_back({{nullptr, denseView(launch.domain.shape), size_}});
  }

  Region newTotals(const Shape &blocks) const { return allocateRegion(backend_, blocks, size_); }

  void fold(const Shape &blocks, const Region &totals) {
    Region &stored = terms_.bindings.back().region;
    Launch fold{
        *parts_[ir::part::fold], launch_.domain, {{stored}, {totals}}, blocks, launch_.scan};
    const bool isFused = !stored.buffer && tryFusedTerms(backend_, terms_, fold);
    if (isFused && !settings().verify)
      return;
    const Bytes fused = isFused ? downloaded(totals) : Bytes();
    if (!stored.buffer) {
      fold.bindings[0].region = stored = newTotals(launch_.domain.shape);
      execute(backend_, terms_);
      if (!isFused && settings().profile)
        countStored(launch_.kernel);
    }
    execute(backend_, fold);
    if (isFused)
      recordFusedVerdict(
          "the terms and the fold of " + formatKernel(launch_.kernel), backend_,
          differenceWhenFused(fold.kernel, 1, totals.view.extent, downloaded(totals), fused));
  }

  /// Takes a region for each result. One without a buffer is not wanted.
  void unpack(const Region &totals, std::span<const Region> results) const {
    const Shape row = rowOf(countOf(totals.view));
    Launch unpack{
        *parts_[ir::part::unpack], {row, {}, row}, {{{totals.buffer, denseView(row), size_}}}};
    for (const Region &result : results) {
      const unsigned size = unpack.kernel.parameters[unpack.bindings.size()].type.size;
      unpack.bindings.push_back({result.buffer ? Region{result.buffer, denseView(row), size}
                                               : allocateRegion(backend_, row, size)});
    }
    execute(backend_, unpack);
  }

private:
  Backend &backend_;
  const Launch &launch_;
  const std::vector<std::unique_ptr<const Kernel>> &parts_;
  /// Of the totals.
  const unsigned size_;
  /// Its output gets a buffer only if the terms must be stored.
  Launch terms_;
};

} // namespace

void executeParts(const Call &call, Backend &backend, Launch &launch) {
  PartRunner runner(backend, launch);
  std::vector<unsigned> results;
  for (unsigned i = 0; i < call.size(); ++i)
    if (call.role(i) == Role::Reduce)
      results.push_back(i);
  if (results.size() == 1)
    return runner.fold(launch.blocks, launch.bindings[results[0]].region);

  // Results of one shape share a fold.
  std::map<Shape, std::vector<size_t>> byShape;
  for (size_t k = 0; k < results.size(); ++k)
    byShape[reductionBlocks(call, launch.domain.shape, results[k])].push_back(k);
  Region forVariables{};
  for (const auto &[blocks, sharers] : byShape) {
    const Region totals = runner.newTotals(blocks);
    runner.fold(blocks, totals);
    std::vector<Region> streams(results.size());
    bool hasStreams = false;
    for (const size_t k : sharers)
      if (call.stream(results[k])) {
        streams[k] = launch.bindings[results[k]].region;
        hasStreams = true;
      } else {
        forVariables = totals;
      }
    if (hasStreams)
      runner.unpack(totals, streams);
  }
  if (!forVariables.buffer)
    return;

  // One transfer serves them all.
  const Bytes values = downloaded(forVariables);
  const ir::Record &layout =
      *call.kernel.parts[ir::part::fold]->code.function->parameters[0]->type.record;
  for (size_t k = 0; k < results.size(); ++k)
    if (!call.stream(results[k])) {
      const ir::Field &field = layout.fields[k];
      std::memcpy(const_cast<void *>(call.data(results[k])), &values[field.offset],
                  field.type.size());
      launch.bindings[results[k]].region = {};
    }
}

} // namespace brook::detail
