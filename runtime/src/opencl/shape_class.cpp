#include "opencl/shape_class.h"

#include "base/large_stack.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"
#include "support/Checksum.h"

#include <bit>

namespace brook::detail {
namespace {

/// An entry holds the standings, and then a checksum of the leader's OpenCL C. So one that another
/// version of the code generator made is ignored.
constexpr const char *standingsFormat = "standings 1";
constexpr char leads = 'L', isBeaten = 'b', isOpen = '?';

std::string cacheKeyOf(const ShapeClass::Key &key) {
  std::string all;
  onLargeStack([&] {
    for (const ir::Function *function : ir::withCallees({key.forms[0][0]->kernel.code.function}))
      all += ir::print(*function);
  });
  for (const int magnitude : key.magnitudes)
    all += text(magnitude, ' ');
  for (const auto &candidate : key.forms) {
    all += "\ncandidate\n";
    for (const DeviceForm *form : candidate)
      all += brcc::print(form->schedule);
  }
  return all;
}

} // namespace

int magnitudeOf(int64_t size) {
  constexpr int exact = 8;
  if (size >= -exact && size <= exact)
    return static_cast<int>(size);
  // Powers of two lie in the middle of their classes.
  const uint64_t distance = size < 0 ? -static_cast<uint64_t>(size) : size;
  const int magnitude = exact + static_cast<int>(std::bit_width(distance + distance / 2));
  return size < 0 ? -magnitude : magnitude;
}

// PoCL compiles at the first dispatch, and a GPU's clocks take a while to rise.
double coldSecondsOf(const DeviceInfo &device) { return device.isCpu() ? 1 : 0.01; }

ShapeClass::Key::Key(const brcc::Work &work, const Candidates &candidates) {
  for (const auto &plan : candidates.plans)
    forms.push_back(plan->forms);
  if (forms.size() == 1)
    return;
  const auto add = [&](Word size) {
    magnitudes.push_back(magnitudeOf(static_cast<int64_t>(size)));
  };
  for (unsigned axis = 0; axis < 4; ++axis) {
    add(work.domain.extent[axis]);
    add(work.blocks[axis]);
  }
  for (const View &view : work.views)
    add(countOf(view));
  for (const auto &[parameter, bound] : work.loopBounds)
    magnitudes.insert(magnitudes.end(), {static_cast<int>(parameter), magnitudeOf(bound)});
}

ShapeClass::ShapeClass(const DeviceInfo &device, const Key &key, brcc::Work example, bool isTuned)
    : forms(key.forms), example(std::move(example)), contest(forms.size(), coldSecondsOf(device)) {
  if (isTuned && forms.size() > 1) {
    entry_.emplace(device, cacheKeyOf(key), standingsFormat);
    load();
  }
  saved_ = standings();
}

// A failure may pass, so it is not kept.
std::string ShapeClass::standings() const {
  std::string letters;
  for (size_t i = 0; i < contest.size(); ++i)
    letters += i == contest.leader()                                ? leads
               : contest.standingOf(i) == Contest::Standing::Beaten ? isBeaten
                                                                    : isOpen;
  return letters;
}

std::string ShapeClass::checksumOfSources(size_t candidate) const {
  std::string sources;
  for (DeviceForm *form : forms[candidate])
    sources += form->source();
  return brcc::checksumOf(sources);
}

void ShapeClass::load() {
  const std::string kept = entry_->load().value_or("");
  const size_t leader = kept.find(leads);
  if (leader >= forms.size() || kept.size() < forms.size() ||
      kept.substr(forms.size()) != checksumOfSources(leader))
    return;
  std::vector<bool> beaten(forms.size());
  for (size_t i = 0; i < forms.size(); ++i)
    beaten[i] = kept[i] == isBeaten;
  contest.resume(leader, beaten);
}

void ShapeClass::save() {
  const std::string now = standings();
  if (!entry_ || !entry_->enabled() || now == saved_ || !contest.firstFrom(0))
    return;
  entry_->save(now + checksumOfSources(contest.leader()));
  saved_ = now;
}

} // namespace brook::detail
