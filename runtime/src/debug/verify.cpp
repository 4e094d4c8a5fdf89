#include "debug/verify.h"

#include "base/error.h"
#include "base/parameters.h"
#include "base/settings.h"
#include "base/shutdown.h"
#include "debug/compare.h"
#include "debug/reproducer.h"
#include "devices.h"
#include "opencl/recording.h"
#include "reference/backend.h"

#include <algorithm>
#include <set>

namespace brook::detail {
namespace {

struct Tally {
  std::mutex mutex;
  Word compared = 0;
  Word differed = 0;
  Word raced = 0;
  std::set<const abi::Kernel *> reported;
};

Tally &tally() {
  static auto &instance = *new Tally;
  return instance;
}

void summariseVerification() {
  const std::lock_guard lock(tally().mutex);
  const std::string launches = counted(tally().compared, "launch", "launches");
  if (tally().compared == 0)
    say("verify: no launch ran on an OpenCL device, so there was nothing to compare");
  else if (tally().differed != 0)
    say(text("verify: ", tally().differed, " of ", launches, " differed from ", referenceName));
  else
    say(text("verify: ", launches, " agreed with ", referenceName, ": bit for bit, or within ",
             settings().tolerance, " for math functions and floating-point reductions"));
  if (tally().raced != 0)
    say(text("verify: note: the scatters of ", counted(tally().raced, "launch", "launches"),
             " were not compared, because elements race, nor results that use what an atomic "
             "returned; BRT_CHECK=1 shows where scatters collide"));
}

/// The same launch with its own copy of each buffer. Views stay as they are, so that the same entry
/// points run.
Launch copyOf(const Launch &launch, Backend &backend) {
  Launch copy = launch;
  for (size_t i = 0; i < launch.bindings.size(); ++i) {
    const std::shared_ptr<Buffer> &buffer = launch.bindings[i].region.buffer;
    if (!buffer || copy.bindings[i].region.buffer != buffer)
      continue;
    Word bytes = 1;
    for (const auto &[region, constant] : launch.bindings)
      if (region.buffer == buffer)
        bytes = std::max(bytes, endOf(region.view) * region.elementSize);
    const Region clone = cloneRegion(backend, {buffer, denseView(rowOf(bytes)), 1});
    for (Binding &binding : copy.bindings)
      if (binding.region.buffer == buffer)
        binding.region.buffer = clone.buffer;
  }
  return copy;
}

bool reports(const abi::Kernel &kernel, const Log &log, abi::SiteKind kind) {
  return std::ranges::any_of(log.findings, [&](const Finding &finding) {
    return kernel.module->sites[finding.site].kind == kind;
  });
}

/// Holds a launch's inputs and the reference back end's answer, and tries other ways to run it.
class Trial {
public:
  Trial(Backend &device, const Launch &launch, const Mode &mode)
      : device_(device), host_(referenceDevice().open()), mode_(mode), kernel_(launch.kernel),
        before_(copyOf(launch, host_)), expected_{before_, device.arithmetic()} {}

  /// Returns what is wrong with the device's results, if anything.
  std::optional<Difference> judge(const Results &actual) {
    expected_.exact = rerun(host_, {});
    std::optional<Difference> difference = differs(actual);
    if (difference && kernel_.usesRace) {
      races_ = true;
      return std::nullopt;
    }
    if (difference && !expected_.device.keepsDenormals) {
      expected_.flushed = rerun(host_, {.flushesDenormals = true});
      difference = differs(actual);
    }
    if (difference && isScatter(kernel_.parameters[difference->parameter].role)) {
      races_ = expected_.scattersRace = reports(
          kernel_, host_.run(copyOf(before_, host_), {.check = true}), abi::SiteKind::ScatterRace);
      difference = differs(actual);
    }
    constexpr unsigned mostNudges = 6;
    for (unsigned nudge = 1;
         nudge <= mostNudges && difference && expected_.isApproximate() && settings().tolerance > 0;
         ++nudge) {
      expected_.nudged.push_back(
          rerun(host_, {.nudge = nudge, .nudgesQuotients = !expected_.device.roundsCorrectly}));
      difference = differs(actual);
    }
    return difference;
  }

  bool races() const { return races_; }

  std::string report(const Difference &difference, const Results &actual) const {
    std::string lines = describe(difference, actual);
    if (isReduction(kernel_) && isNotAssociative())
      return lines + "\n  at fault: the reduction, which is not associative: its result depends on "
                     "how the elements are grouped";
    return text(lines, "\n  ", verdict(), "\n  ", reproducer(difference));
  }

private:
  Results rerun(Backend &backend, const Mode &mode) const {
    const Launch copy = copyOf(before_, backend);
    backend.run(copy, mode);
    return resultsOf(copy);
  }

  std::optional<Difference> differs(const Results &results) const {
    return compareResults(expected_, results);
  }

  bool isRightWith(bool passes, bool optimiser) const {
    return !differs(rerun(device_, {.passes = passes, .optimiser = optimiser}));
  }

  /// A long chain also loses digits, so it counts only if the device's plain code is wrong too.
  bool isNotAssociative() const {
    return kernel_.notAssociative ||
           (differs(rerun(host_, {.chain = true})) && !isRightWith(false, false));
  }

  std::string verdict() const {
    const bool tuned = mode_.passes && !mode_.check;
    const bool plainIsRight = isRightWith(false, false);
    const char *workaround = plainIsRight
                                 ? "\n  work-around: BRT_OPT=0"
                                 : "\n  work-around: another BRT_DEVICE, or BRT_RUNTIME=cpu";
    if (mode_.optimiser && (tuned ? isRightWith(true, false) : plainIsRight))
      return text("at fault: the driver's optimiser; the same OpenCL C is right with "
                  "-cl-opt-disable",
                  workaround);
    if (plainIsRight)
      return text("at fault: brcc; the result is right without its optimising passes", workaround);
    std::string verdict = text("at fault: the device, or its driver beyond the optimiser; the "
                               "result is wrong with every optimisation off",
                               workaround);
    if (expected_.mayRound())
      verdict += "\n  note: if this kernel magnifies rounding errors, raise BRT_VERIFY_TOLERANCE";
    if (findParameter(kernel_, Role::Shared))
      verdict += "\n  note: a shared array used without syncGroup() also gives differing results";
    return verdict;
  }

  std::string inputsAt(const Shape &position) const {
    std::string inputs;
    for (unsigned i = 0; i < before_.bindings.size(); ++i) {
      const abi::Parameter &parameter = kernel_.parameters[i];
      const auto &[region, constant] = before_.bindings[i];
      const auto *value = static_cast<const std::byte *>(constant);
      if (isInput(parameter.role)) {
        Shape place{};
        for (unsigned axis = 0; axis < 4; ++axis)
          place[axis] =
              resized(position[axis], region.view.extent[axis], before_.domain.shape[axis]);
        value = hostElement(region, place);
      }
      if (value)
        inputs += text(inputs.empty() ? "\n  inputs:    " : ", ", parameter.name, " = ",
                       formatElement(parameter.type, value));
    }
    return inputs;
  }

  std::string describe(const Difference &difference, const Results &actual) const {
    const abi::Parameter &parameter = kernel_.parameters[difference.parameter];
    const Shape shape = shapeOf(before_.bindings[difference.parameter].region.view);
    const Shape position = positionOf(difference.element, shape);
    const auto value = [&](const Results &results) {
      return formatElement(
          parameter.type, &results[difference.parameter][difference.element * parameter.type.size]);
    };
    return text("verify: error: ", formatKernel(kernel_), " differs from ", referenceName, " in ",
                difference.count, " of ", counted(countOf(shape), "element", "elements"),
                "\n  first:     ", parameter.name, formatPosition(position, shape),
                isOutput(parameter.role) ? inputsAt(position) : "",
                "\n  device:    ", value(actual), " (", device_.name(),
                ")\n  reference: ", value(expected_.exact));
  }

  std::string reproducer(const Difference &difference) const {
    Recording recording;
    Mode mode = mode_;
    mode.recording = &recording;
    const Launch copy = copyOf(before_, device_);
    device_.run(copy, mode);

    const Region &region = copy.bindings[difference.parameter].region;
    const Word place = elementAt(region.view, positionOf(difference.element, shapeOf(region.view)));
    const Component &component = difference.component;
    const std::byte *right =
        &expected_.exact[difference.parameter][difference.element * region.elementSize];
    try {
      return "reproducer: " +
             saveReproducer(kernel_.name, device_.name(), recording,
                            {region.buffer, place * region.elementSize + component.offset,
                             std::span(right + component.offset, component.size())});
    } catch (const Error &error) {
      return text("no reproducer was saved: ", error.what());
    }
  }

  Backend &device_;
  Backend &host_;
  const Mode &mode_;
  const abi::Kernel &kernel_;
  const Launch before_;
  Expectation expected_;
  bool races_ = false;
};

} // namespace

void startVerifying() {
  static std::once_flag once;
  if (settings().verify)
    std::call_once(once, reportAtExit, summariseVerification);
}

void recordVerdict(const char *operation, const Backend &device, bool agreed) {
  const std::lock_guard lock(tally().mutex);
  ++tally().compared;
  if (agreed)
    return;
  ++tally().differed;
  failAtExit();
  say(text("verify: error: ", operation, " on ", device.name(), " differs from ", referenceName,
           "\n  work-around: another BRT_DEVICE, or BRT_RUNTIME=cpu"));
}

Log runVerified(Backend &backend, const Launch &launch, const Mode &mode) {
  if (&backend == &referenceDevice().open())
    return backend.run(launch, mode);
  Trial trial(backend, launch, mode);
  Log log = backend.run(launch, mode);
  if (reports(launch.kernel, log, abi::SiteKind::EndlessLoop))
    return log;
  const Results actual = resultsOf(launch);
  const std::optional<Difference> difference = trial.judge(actual);

  std::unique_lock lock(tally().mutex);
  ++tally().compared;
  tally().raced += trial.races() ? 1 : 0;
  if (!difference)
    return log;
  ++tally().differed;
  failAtExit();
  const bool first = tally().reported.insert(&launch.kernel).second;
  lock.unlock();
  if (first)
    say(trial.report(*difference, actual));
  return log;
}

} // namespace brook::detail
