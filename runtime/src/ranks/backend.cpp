#include "ranks/backend.h"
#include "base/shutdown.h"
#include "ranks/library.h"
#include "ranks/membership.h"
#include "ranks/rows.h"
#include "reference/backend.h"

#include <algorithm>

namespace brook::detail::ranks {
namespace {

/// Copies from and to the device, a vote and the messages.
constexpr double usualExchangeSeconds = 100e-6;

/// What the ranks must know of each other's devices.
struct Abilities {
  brcc::Target target;
  bool fuses, isReference;
  Word largestBuffer;
};

/// Whether a fused kernel that fits one fits the other.
bool fuseAlike(const Abilities &a, const Abilities &b) {
  const auto limitsOf = [](const brcc::Target &each) {
    return std::tie(each.isCpu, each.prefersLanes, each.largestGroup, each.groupLimits,
                    each.localBytes, each.isTested);
  };
  return a.fuses && b.fuses && limitsOf(a.target) == limitsOf(b.target);
}

/// Asking whether work is done must give every rank the same answer.
struct ReachedFence final : Fence {
  bool reached() override { return true; }
};

class DistributedBackend final : public Backend {
public:
  DistributedBackend(Membership &member, Backend &local)
      : context{member.team, member.ledger, *this, local}, team_(member.team), local_(local),
        planner_(context) {
    const brcc::Target *target = local.fusionTarget();
    const Abilities own{target ? *target : brcc::Target(), target != nullptr,
                        &local == &referenceBackend(), local.largestBuffer()};
    const std::vector<Abilities> all =
        team_.perform(Entry("opens a device"), [&] { return team_.gatherValues(own); });
    context.anyIsReference = std::ranges::any_of(all, &Abilities::isReference);
    largestPart_ = std::ranges::min(all, {}, &Abilities::largestBuffer).largestBuffer;
    if (std::ranges::all_of(all, [&](const Abilities &each) { return fuseAlike(all[0], each); })) {
      target_ = all[0].target;
      target_->computeUnits *= team_.size();
      target_->exchangeSeconds = usualExchangeSeconds;
    }
  }

  std::string name() const override { return local_.name(); }
  const Backend &local() const override { return local_; }
  bool keepsDenormals() const override { return local_.keepsDenormals(); }
  bool needsVendorMath() const override { return local_.needsVendorMath(); }
  const brcc::Target *fusionTarget() const override { return target_ ? &*target_ : nullptr; }
  void checkSupport(const Kernel &kernel) const override { local_.checkSupport(kernel); }

  Word largestBuffer() const override {
    return std::min(largestPart_, ~Word{0} / team_.size()) * team_.size();
  }

  void checkSize(Word bytes) const override {
    if (bytes > largestBuffer())
      fail("it needs ", formatBytes(bytes), ", but the largest buffer on each of the ",
           team_.size(), " ranks is ", formatBytes(largestPart_));
  }

  std::shared_ptr<Buffer> allocate(Word bytes) override {
    checkSize(bytes);
    return std::make_shared<SplitBuffer>(context, bytes);
  }

  void zero(Buffer &buffer, Word bytes) override {
    if (!static_cast<SplitBuffer &>(buffer).isBlank())
      fill({{std::shared_ptr<Buffer>(), &buffer}, denseView(rowOf(bytes)), 1}, Bytes(1));
  }

  void upload(const Region &destination, const void *source) override {
    perform({"reads into a stream", destination.view.extent}, {&destination},
            [&] { uploadRows(context, destination, source); });
  }

  void download(const Region &source, void *destination, Wait /*wait*/) override {
    Entry entry("writes out a stream", source.view.extent);
    team_.perform(entry.add(source.view).add(static_cast<SplitBuffer &>(*source.buffer).identity),
                  [&] { downloadRows(context, source, destination); });
  }

  void copy(const Region &destination, const Region &source) override {
    perform({"copies a stream", source.view.extent}, {&destination, &source},
            [&] { copyRows(context, destination, source); });
  }

  void fill(const Region &destination, const Bytes &element) override {
    perform({"fills a stream", destination.view.extent}, {&destination}, [&] {
      writeRows(context, destination, "fill",
                [&](const Region &place, Span) { local_.fill(place, element); });
    });
  }

  Log run(const Launch &launch, const Mode &mode) override {
    Entry entry(launch.kernel, launch.domain,
                [&](unsigned i) { return launch.bindings[i].constant; });
    if (launch.scan)
      entry.addElements(launch.kernel.parameters[*findParameter(launch.kernel, Role::Reduce)].type,
                        launch.scan->first.data(), !launch.scan->first.empty());
    std::vector<const Region *> regions;
    regions.reserve(launch.bindings.size());
    for (const Binding &binding : launch.bindings)
      regions.push_back(&binding.region);
    return perform(std::move(entry.add(launch.blocks)), regions, [&] {
      Launcher launcher{context, planner_, variants_, mode};
      if (launch.scan)
        runScan(launcher, launch);
      else if (launch.kernel.code.isReduction())
        runFold(launcher, launch);
      else
        runMap(launcher, launch);
      launch.isUnderWay = true;
      return launcher.takeLog(launch.kernel);
    });
  }

  unsigned scanCounts(const Region &counts) override {
    return perform({"counts the pushes of", counts.view.extent}, {&counts},
                   [&] { return scanSharedCounts(context, counts); });
  }

  Region sequence(Word count) override {
    return perform({"numbers the elements of", rowOf(count)}, {},
                   [&] { return sharedSequence(context, count); });
  }

  Pairs sort(const Pairs &pairs, abi::Scalar keyType) override {
    return perform({"sorts a stream", pairs.keys.view.extent}, {&pairs.keys, &pairs.values},
                   [&] { return sortShared(context, pairs, keyType); });
  }

  Pairs compact(const Pairs &pairs, abi::Scalar keyType) override {
    return perform({"compacts a stream", pairs.keys.view.extent}, {&pairs.keys, &pairs.values},
                   [&] { return compactShared(context, pairs, keyType); });
  }

  FoldedRuns foldRuns(const KeyedFold &fold, const Mode &mode) override {
    const Pairs &pairs = fold.pairs;
    return perform(
        {fold.scans ? "scans by key a stream" : "reduces by key a stream", pairs.keys.view.extent},
        {&pairs.keys, &pairs.values}, [&] {
          Launcher launcher{context, planner_, variants_, mode};
          Pairs results = foldSharedRuns(launcher, fold);
          return FoldedRuns{std::move(results), launcher.takeLog(fold.operation)};
        });
  }

  std::unique_ptr<Fence> fence() override {
    local_.finish();
    return std::make_unique<ReachedFence>();
  }

  void start() noexcept override { local_.start(); }

  void finish() override {
    team_.perform(Entry("waits for all work"), [&] {
      local_.finish();
      team_.agree();
    });
  }

  void leaveNote(const std::string &note) override { local_.leaveNote(noteOfRanks(note)); }

  bool findsNote(const std::string &note) const override {
    return team_.perform(Entry("looks for a fused kernel in the cache"), [&] {
      return team_.gatherValues<char>(local_.findsNote(noteOfRanks(note)))[0] != 0;
    });
  }

  Context context;

private:
  /// The ranks build other kernels than one process does.
  static std::string noteOfRanks(const std::string &note) { return note + " on ranks"; }

  /// Buffers are named and cut before anything can fail, so that the ranks never differ in that.
  template <class Action>
  std::invoke_result_t<Action> perform(Entry entry, const std::vector<const Region *> &regions,
                                       Action action) {
    for (const Region *region : regions)
      if (region->buffer)
        entry.add(region->view)
            .add(region->elementSize)
            .add(static_cast<SplitBuffer &>(*region->buffer).identity);
    return team_.perform(std::move(entry), [&] {
      for (size_t i = 0; i < regions.size(); ++i)
        if (regions[i]->buffer && splitOf(*regions[i]).identity == 0)
          splitOf(*regions[i]).identity = team_.hash() + i + 1;
      return action();
    });
  }

  Team &team_;
  Backend &local_;
  std::optional<brcc::Target> target_;
  Word largestPart_ = 0;
  WindowPlanner planner_;
  Variants variants_;
};

} // namespace

Backend &distributedOver(Membership &member, Backend &local) {
  Backend &backend = *new DistributedBackend(member, local);
  member.backends.push_back(&backend);
  member.ledger.noteDevice(local.name());
  drainAtExit([&] {
    if (member.team.hasEnded())
      return;
    backend.flush(FlushCause::Exit);
    try {
      local.finish();
    } catch (const Error &) {
      failAtExit();
    }
  });
  return backend;
}

const Context &contextOf(const Backend &distributed) {
  return static_cast<const DistributedBackend &>(distributed).context;
}

void noteCall(const Kernel &kernel, const Domain &domain,
              const std::function<const void *(unsigned)> &dataOf) {
  membership()->team.note({kernel, domain, dataOf});
}

void noteHostData(const char *action, const Shape &shape, const abi::ElementType &type,
                  const void *elements, Word count) {
  membership()->team.note(Entry(action, shape).addElements(type, elements, count));
}

} // namespace brook::detail::ranks
