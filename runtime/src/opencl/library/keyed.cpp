#include "opencl/library/keyed.h"

#include "base/large_stack.h"
#include "base/shutdown.h"
#include "codegen/emit/OpenCL.h"
#include "opencl/device_log.h"
#include "opencl/forms.h"
#include "opencl/limits.h"

#include <algorithm>

namespace brook::detail {

namespace keyed = brcc::keyed;
using keyed::Stage;

class KeyedFolder::Job {
public:
  Job(KeyedFolder &folder, const KeyedFold &fold, const Mode &mode)
      : folder_(folder), backend_(folder.backend_), device_(folder.queue_.device), fold_(fold),
        mode_(mode), count_(countOf(fold.pairs.keys.view)),
        lastStage_(fold.scans ? Stage::ScanElements : Stage::FoldRuns) {
    constexpr Word narrowLimit = Word{1} << 30;
    const Component key{fold.keyType, 0};
    variant_ = {.keyScalar = ir::integerOfSize(key.size(), false),
                .keyWidth = fold.pairs.keys.elementSize / key.size(),
                .keysAreReal = key.isFloating(),
                .optimised = !mode.check && mode.specialising != Specialising::Never,
                .checked = mode.check};
    variant_.wide = count_ * variant_.keyWidth >= narrowLimit;
    requireSupport(device_, fold.operation, variant_.wide);
    const brcc::Target &target = device_.target;
    variant_.inGroups = variant_.optimised && !target.prefersLanes &&
                        !target.faults.losesPaddedStructs &&
                        target.groupLimits[0] >= keyed::groupSize &&
                        keyed::suitsGroups(fold.operation.code, fold.pairs.keys.elementSize);
    variant_.inGroups = variant_.inGroups && groupsFit();
  }

  FoldedRuns run() {
    const auto &[keys, values] = fold_.pairs;
    const Word pieces = divideUp(count_, variant_.piece());
    const Region heads = row(pieces * variant_.piece() / keyed::blockSize, sizeof(cl_ushort));
    const Totals totals = totalsOf(pieces);
    send(Stage::FindHeads, count_, 1,
         {{keyed::Keys, keys},
          {keyed::Items, values},
          {keyed::Results, totals.values},
          {keyed::Counts, totals.heads},
          {keyed::NewHeads, heads}});
    const Totals before = scan(totals, variant_.piece());
    const Word length = fold_.scans ? count_ : runsIn(before);
    const Pairs results{fold_.scans ? Region{} : row(length, keys.elementSize),
                        row(length, values.elementSize)};
    send(lastStage_, count_, 1,
         {{keyed::Keys, keys},
          {keyed::Items, values},
          {keyed::Heads, heads},
          {keyed::Carries, before.values},
          {keyed::Earlier, before.heads},
          {keyed::Results, results.values},
          {keyed::NewKeys, results.keys}});
    requireWholeLoops();
    return {results, log_ ? log_->read() : Log{}};
  }

private:
  using Passed = brcc::EntryArgument::Kind;

  /// There is room for one more count.
  struct Totals {
    Region values, heads;
  };

  Region row(Word count, unsigned size) const {
    return allocateRegion(backend_, rowOf(count), size);
  }
  Totals totalsOf(Word count) const {
    return {row(count, fold_.pairs.values.elementSize), row(count + 1, sizeof(cl_uint))};
  }

  Word runsIn(const Totals &before) const {
    requireWholeLoops();
    const Region &heads = before.heads;
    const View last = subView(heads.view, {countOf(before.values.view)}, oneElement);
    return load<cl_uint>(downloaded({heads.buffer, last, heads.elementSize}).data());
  }

  void requireWholeLoops() const {
    if (watch_.buffer && (mode_.check || brcc::mayTakeManyTurns(fold_.operation.prospects())))
      requireUncutLoops(device_, watch_);
  }

  /// What lies before each total.
  Totals scan(const Totals &totals, Word span) {
    const Word count = countOf(totals.values.view), pieces = divideUp(count, variant_.piece());
    Totals above{};
    if (pieces > 1) {
      above = totalsOf(pieces);
      send(Stage::FoldTotals, count, span,
           {{keyed::Items, totals.values},
            {keyed::Heads, totals.heads},
            {keyed::Results, above.values},
            {keyed::Counts, above.heads}});
      above = scan(above, span * variant_.piece());
    }
    Totals before = totalsOf(count);
    send(Stage::ScanTotals, count, span,
         {{keyed::Items, totals.values},
          {keyed::Heads, totals.heads},
          {keyed::Carries, above.values},
          {keyed::Earlier, above.heads},
          {keyed::Results, before.values},
          {keyed::Counts, before.heads}});
    return before;
  }

  /// Keys of all types share the stages that read none.
  const Built &built(Stage stage) const {
    keyed::Variant variant = variant_;
    variant.stage = stage;
    variant.keysAreReal &= stage == Stage::FindHeads;
    if (stage != Stage::FindHeads && stage != Stage::FoldRuns) {
      variant.keyScalar = ir::Scalar::UInt;
      variant.keyWidth = 1;
    }
    return folder_.build(fold_.operation, variant, mode_.optimiser);
  }

  bool groupsFit() const {
    std::vector stages{Stage::FindHeads, Stage::ScanTotals, lastStage_};
    if (divideUp(count_, variant_.piece()) > variant_.piece())
      stages.push_back(Stage::FoldTotals);
    return std::ranges::all_of(stages, [&](Stage stage) {
      const Program &program = *built(stage).program;
      return program.groupLimit() >= keyed::groupSize &&
             program.localBytes() <= device_.target.localBytes;
    });
  }

  const Region &regionFor(Passed kind) {
    if (kind == Passed::Log && !log_)
      log_.emplace(backend_, fold_.asLaunch(), mode_.check);
    if (kind == Passed::Watch && !watch_.buffer)
      watch_ = zeroedRegion(backend_, rowOf(2), sizeof(cl_uint));
    return kind == Passed::Log ? log_->region() : watch_;
  }

  void send(Stage stage, Word count, Word span,
            std::initializer_list<std::pair<keyed::Operand, const Region &>> given) {
    const Built &form = built(stage);
    // An operand that a stage never touches still takes a buffer.
    std::array<const Region *, keyed::OperandCount> operands;
    operands.fill(&fold_.pairs.keys);
    for (const auto &[operand, region] : given)
      if (region.buffer)
        operands[operand] = &region;
    const Bytes sizes = form.lowered.packSizes(keyed::stepFor(count, span));
    std::vector<KernelArgument> arguments;
    arguments.reserve(form.lowered.arguments.size());
    for (const auto [kind, operand] : form.lowered.arguments)
      if (kind == Passed::Block)
        arguments.push_back({nullptr, sizes});
      else
        arguments.push_back({kind == Passed::Operand ? operands[operand] : &regionFor(kind), {}});
    const size_t group = std::min<size_t>(keyed::groupSize, device_.target.groupLimits[0]);
    const Range range{{divideUp(count, keyed::blockSize), 1, 1}, {group, 1, 1}};
    form.program->enqueue(arguments, brcc::shrunkTo(range, form.program->groupLimit()),
                          fold_.name());
  }

  KeyedFolder &folder_;
  Backend &backend_;
  const DeviceInfo &device_;
  const KeyedFold &fold_;
  const Mode &mode_;
  const Word count_;
  const Stage lastStage_;
  keyed::Variant variant_{};
  std::optional<DeviceLog> log_;
  Region watch_{};
};

FoldedRuns KeyedFolder::run(const KeyedFold &fold, const Mode &mode) {
  refuseInForkedChild();
  return Job(*this, fold, mode).run();
}

const KeyedFolder::Built &KeyedFolder::build(const Kernel &operation, const keyed::Variant &variant,
                                             bool optimiser) {
  const std::lock_guard lock(mutex_);
  Built &built = built_[{&operation, variant, optimiser}];
  if (built.program)
    return built;
  const DeviceInfo &device = queue_.device;
  brcc::opencl::Printed printed;
  onLargeStack([&] {
    built.lowered = keyed::lower(built.arena, operation.code, variant, device.target);
    printed = brcc::opencl::print(operation.module.code, {built.lowered.entry},
                                  {variant.wide, device.target});
  });
  built.program =
      std::make_unique<Program>(queue_, std::move(printed.source),
                                buildOptions(device, operation, optimiser), printed.entryNames[0]);
  return built;
}

} // namespace brook::detail
