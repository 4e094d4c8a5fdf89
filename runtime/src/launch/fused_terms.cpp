#include "launch/fused_terms.h"

#include "base/error.h"
#include "base/large_stack.h"
#include "codegen/fuse/Join.h"
#include "codegen/fuse/Judge.h"
#include "launch/execute.h"

#include <algorithm>
#include <map>

namespace brook::detail {
namespace {

/// Bounds the memory of a program whose shapes never repeat.
constexpr size_t mostLayouts = 256;

using Parts = std::array<const Launch *, 2>;

/// The first parameter with the same buffer.
unsigned streamOf(const Launch &launch, unsigned parameter) {
  return std::ranges::find(launch.bindings, launch.bindings[parameter].region.buffer,
                           [](const Binding &each) { return each.region.buffer; }) -
         launch.bindings.begin();
}

/// All that decides how the parts join.
std::vector<Word> layoutOf(const Launch &terms, const Launch &fold) {
  std::vector<Word> words(fold.blocks.begin(), fold.blocks.end());
  words.push_back(static_cast<Word>(scanKindOf(fold.scan)));
  for (unsigned i = 0; i < terms.bindings.size(); ++i) {
    const View &view = terms.bindings[i].region.view;
    words.insert(words.end(), {streamOf(terms, i), startsDenseBuffer(view)});
    words.insert(words.end(), view.extent.begin(), view.extent.end());
  }
  return words;
}

/// The fused forms of one reduction on one device.
class Fusions {
public:
  struct Form {
    std::unique_ptr<FusedKernel> kernel;
    std::atomic<bool> hasFailed = false;
  };
  using Choice = std::pair<const fusion::Recipe, Form>;

  Fusions(const brcc::Target &target, const Kernel &terms, const Kernel &fold)
      : target_(target), callees_{calleeOf(terms), calleeOf(fold)} {}

  /// Null if the parts cannot join.
  Choice *choose(const Launch &terms, const Launch &fold) {
    const std::lock_guard lock(mutex_);
    std::vector<Word> layout = layoutOf(terms, fold);
    if (const auto known = layouts_.find(layout); known != layouts_.end())
      return known->second;
    if (layouts_.size() == mostLayouts)
      layouts_.clear();
    std::optional<fusion::Recipe> recipe;
    onLargeStack([&] { recipe = recipeFor(sequenceOf(terms, fold)); });
    Choice *choice = recipe ? &*forms_.try_emplace(*recipe).first : nullptr;
    if (choice && !choice->second.kernel)
      choice->second.kernel = std::make_unique<FusedKernel>(*recipe, terms.kernel.name);
    return layouts_[std::move(layout)] = choice;
  }

private:
  static fusion::Callee calleeOf(const Kernel &kernel) {
    return {kernel.module.code, kernel.code, kernel.prospects(), kernel.cost};
  }

  /// The streams are those of the terms' parameters, and then the result.
  fusion::Sequence sequenceOf(const Launch &terms, const Launch &fold) const {
    const auto count = static_cast<unsigned>(terms.bindings.size());
    fusion::Sequence sequence{.gathersViews = true};
    fusion::Call map{callees_.data(), {terms.domain}};
    for (unsigned i = 0; i < count; ++i) {
      const Region &region = terms.bindings[i].region;
      map.work.views.push_back(region.view);
      map.streams.push_back(i + 1 == count ? i : region.buffer ? streamOf(terms, i) : fusion::none);
      sequence.streams.push_back({region.view.extent, i + 1 < count});
    }
    const View result = fold.bindings[1].region.view;
    sequence.streams.push_back({result.extent});
    sequence.calls = {
        map,
        {&callees_[1],
         {fold.domain, {map.work.views.back(), result}, fold.blocks, scanKindOf(fold.scan)},
         {count - 1, count}}};
    return sequence;
  }

  std::optional<fusion::Recipe> recipeFor(const fusion::Sequence &sequence) const {
    try {
      fusion::Group group =
          fusion::join(sequence, fusion::Liveness(sequence), 0, 2, fusion::Kind::IntoFold);
      fusion::Judge(sequence, target_).secondsOf(group);
      return std::move(group.recipe);
    } catch (const fusion::Declined &) {
      return std::nullopt;
    }
  }

  const brcc::Target &target_;
  const std::array<fusion::Callee, 2> callees_;
  std::mutex mutex_;
  std::map<std::vector<Word>, Choice *> layouts_;
  std::map<fusion::Recipe, Form> forms_;
};

Fusions &fusionsOf(const brcc::Target &target, const Kernel &terms, const Kernel &fold) {
  static auto &mutex = *new std::mutex;
  static auto &all = *new std::map<std::pair<const brcc::Target *, const Kernel *>, Fusions>;
  const std::lock_guard lock(mutex);
  return all.try_emplace({&target, &terms}, target, terms, fold).first->second;
}

Launch bound(Backend &backend, const Fusions::Choice &choice, const Parts &parts) {
  const Launch &fold = *parts[1];
  Launch launch{choice.second.kernel->kernel(), fold.domain, {}, fold.blocks, fold.scan};
  for (const fusion::Operand &operand : choice.first.operands) {
    Binding &binding =
        launch.bindings.emplace_back(parts[operand.member]->bindings[operand.parameter]);
    if (operand.use == fusion::Operand::Use::Computed)
      binding.region = {backend.allocate(binding.region.elementSize), binding.region.view, 0};
  }
  launch.bindings.resize(launch.kernel.parameters.size(), {.constant = &hiddenZero});
  return launch;
}

} // namespace

bool tryFusedTerms(Backend &backend, const Launch &terms, const Launch &fold) {
  const brcc::Target *target = backend.fusionTarget();
  if (!target || terms.kernel.effects.reports)
    return false;
  backend.checkSupport(terms.kernel);
  Fusions::Choice *choice = fusionsOf(*target, terms.kernel, fold.kernel).choose(terms, fold);
  if (!choice || choice->second.hasFailed)
    return false;
  try {
    execute(backend, bound(backend, *choice, {&terms, &fold}));
    return true;
  } catch (const std::exception &) {
    if (!choice->second.hasFailed.exchange(true))
      say(text(
          "warning: ", formatKernel(terms.kernel),
          " stores its terms, which is slower, because its fused form failed: ", currentCause()));
    return false;
  }
}

} // namespace brook::detail
