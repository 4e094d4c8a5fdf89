#include "debug/verify.h"

#include "base/error.h"
#include "base/kernel.h"
#include "base/settings.h"
#include "base/shutdown.h"
#include "debug/compare.h"
#include "debug/reproducer.h"
#include "opencl/recording.h"
#include "reference/backend.h"

#include <algorithm>
#include <map>
#include <set>

namespace brook::detail {
namespace {

struct Tally {
  std::mutex mutex;
  Word compared = 0;
  Word differed = 0;
  /// The launches that agreed only by each.
  std::map<Leeway, Word> leeways;
  std::set<const Kernel *> reported;
};

Tally &tally() {
  static auto &instance = *new Tally;
  return instance;
}

std::string noteOn(Leeway leeway, const std::string &launches) {
  const std::string within = text(launches, " agreed only within ", settings().tolerance);
  switch (leeway) {
  case Leeway::RealAtomics: return within + ", because floating-point atomics add in any order";
  case Leeway::Races:
    return text("the scatters of ", launches,
                " were not compared, because elements race, nor results that use what an atomic "
                "returned; BRT_CHECK=1 shows where scatters collide");
  case Leeway::NanPayloads:
    return launches + " gave a NaN with another sign or payload, which IEEE 754 leaves open";
  case Leeway::Denormals: return launches + " differed where the device flushes denormals to zero";
  case Leeway::VendorMath: break;
  }
  return within + ", because -ffast-math, -fvendor-math or the device chose the driver's math";
}

/// The tally must be locked.
void count(const Leeways &leeways) {
  ++tally().compared;
  for (const Leeway leeway : leeways)
    ++tally().leeways[leeway];
}

void summariseVerification() {
  const std::lock_guard lock(tally().mutex);
  const std::string launches = counted(tally().compared, "launch", "launches");
  if (tally().compared == 0)
    say("verify: no launch ran on an OpenCL device, so there was nothing to compare");
  else if (tally().differed != 0)
    say(text("verify: ", tally().differed, " of ", launches, " differed from ", referenceName));
  else
    say(text("verify: ", launches, " agreed with ", referenceName, ": bit for bit",
             tally().leeways.empty() ? "" : ", but for these notes"));
  for (const auto &[leeway, number] : tally().leeways)
    say("verify: note: " + noteOn(leeway, counted(number, "launch", "launches")));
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

bool reports(const Kernel &kernel, const Log &log, SiteKind kind) {
  return std::ranges::any_of(log.findings, [&](const Finding &finding) {
    return kernel.module.sites[finding.site].kind == kind;
  });
}

/// Holds a launch's inputs and the reference back end's answer, and tries other ways to run it.
class Trial {
public:
  Trial(Backend &device, const Launch &launch, const Mode &mode)
      : device_(device), host_(referenceBackend()), mode_(mode), kernel_(launch.kernel),
        before_(copyOf(launch, host_)), expected_{before_, device} {}

  Comparison judge(const Results &actual) {
    expected_.exact = rerun(host_, {});
    Comparison found = compareResults(expected_, actual);
    if (found.difference && kernel_.effects.usesRace)
      return {.leeways = {Leeway::Races}};
    if (found.difference && !device_.keepsDenormals()) {
      expected_.flushed = rerun(host_, {.flushesDenormals = true});
      found = compareResults(expected_, actual);
    }
    if (found.difference && isScatter(kernel_.parameters[found.difference->parameter].role)) {
      expected_.scattersRace = reports(kernel_, host_.run(copyOf(before_, host_), {.check = true}),
                                       SiteKind::ScatterRace);
      found = compareResults(expected_, actual);
    }
    return found;
  }

  /// Returns how another grouping changes a reduction by more than rounding, if it does.
  std::optional<Difference> judgeGrouping(const Results &actual) {
    if (!kernel_.code.isReduction() || (settings().tolerance == 0 && !kernel_.code.notAssociative))
      return std::nullopt;
    expected_.isRegrouped = true;
    expected_.exact = rerun(host_, {.regroups = true});
    if (expected_.flushed)
      expected_.flushed = rerun(host_, {.regroups = true, .flushesDenormals = true});
    return differs(actual);
  }

  /// Other runs on the device then take the same form.
  void noteForm(const Log &log) {
    mode_.specialising = log.wasSpecialised ? Specialising::AtOnce : Specialising::Never;
    mode_.tuning = Tuning::Off;
    mode_.candidate = log.candidate;
  }

  std::string report(const Difference &difference, const Results &actual) const {
    std::string lines = describe(difference, actual);
    if (expected_.isRegrouped)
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
    return compareResults(expected_, results).difference;
  }

  bool isRightWithoutOptimiser(Specialising specialising) const {
    return !differs(rerun(
        device_, {.specialising = specialising, .candidate = mode_.candidate, .optimiser = false}));
  }

  std::string verdict() const {
    const bool tuned = mode_.specialising != Specialising::Never;
    const bool plainIsRight = isRightWithoutOptimiser(Specialising::Never);
    const char *workaround = plainIsRight
                                 ? "\n  work-around: BRT_OPT=0"
                                 : "\n  work-around: another BRT_DEVICE, or BRT_RUNTIME=cpu";
    if (mode_.optimiser && (tuned ? isRightWithoutOptimiser(Specialising::AtOnce) : plainIsRight))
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
      const Parameter &parameter = kernel_.parameters[i];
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
    const Parameter &parameter = kernel_.parameters[difference.parameter];
    const Shape shape = before_.bindings[difference.parameter].region.view.extent;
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
                ")\n  reference: ", value(expected_.exact),
                expected_.isRegrouped ? " (grouped in another way)" : "");
  }

  std::string reproducer(const Difference &difference) const {
    if (device_.isDistributed())
      return "for a reproducer, run the program as one process";
    Recording recording;
    Mode mode = mode_;
    mode.recording = &recording;
    const Launch copy = copyOf(before_, device_);
    device_.run(copy, mode);

    const Region &region = copy.bindings[difference.parameter].region;
    const Word place = elementAt(region.view, positionOf(difference.element, region.view.extent));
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
  Mode mode_;
  const Kernel &kernel_;
  const Launch before_;
  Expectation expected_;
};

} // namespace

void startVerifying() {
  static std::once_flag once;
  if (settings().verify)
    std::call_once(once, reportAtExit, summariseVerification);
}

void recordVerdict(const char *operation, const Backend &device, bool agreed,
                   const Leeways &leeways) {
  const std::lock_guard lock(tally().mutex);
  count(leeways);
  if (agreed)
    return;
  ++tally().differed;
  reportFinding(text("verify: error: ", operation, " on ", device.name(), " differs from ",
                     referenceName, "\n  work-around: another BRT_DEVICE, or BRT_RUNTIME=cpu"));
}

void recordFusedVerdict(const std::string &calls, const Backend &device,
                        const std::string &difference) {
  const std::lock_guard lock(tally().mutex);
  ++tally().compared;
  if (difference.empty())
    return;
  ++tally().differed;
  const std::string line =
      text("verify: error: one launch for ", calls, " on ", device.name(),
           " differs from the calls one by one\n  ", difference, "\n  work-around: BRT_FUSE=0");
  // The calls have run, and the queue has yet to learn that.
  throwsErrors() ? keepForNextCall(line) : reportFinding(line);
}

Log runVerified(Backend &backend, const Launch &launch, const Mode &mode) {
  if (&backend == &referenceBackend())
    return backend.run(launch, mode);
  Trial trial(backend, launch, mode);
  Log log = backend.run(launch, mode);
  if (reports(launch.kernel, log, SiteKind::EndlessLoop))
    return log;
  const Results actual = resultsOf(launch);
  trial.noteForm(log);
  auto [difference, leeways] = trial.judge(actual);
  if (!difference)
    difference = trial.judgeGrouping(actual);

  std::unique_lock lock(tally().mutex);
  count(leeways);
  if (!difference)
    return log;
  ++tally().differed;
  const bool first = tally().reported.insert(&launch.kernel).second || throwsErrors();
  lock.unlock();
  reportFinding(first ? trial.report(*difference, actual) : "", first);
  return log;
}

} // namespace brook::detail
