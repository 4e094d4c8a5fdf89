#include "debug/compare.h"

#include "base/kernel.h"
#include "base/pushes.h"
#include "base/settings.h"
#include "reference/backend.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace brook::detail {
namespace {

/// Compares one scalar of each element of one parameter.
class ComponentJudge {
public:
  ComponentJudge(const Expectation &expectation, unsigned parameter, Component component,
                 const Bytes &expected)
      : expectation_(expectation), launch_(expectation.launch), component_(component),
        size_(launch_.kernel.parameters[parameter].type.size), expected_(expected) {}

  bool agrees(Word element, const Bytes &actual) {
    const std::byte *want = &expected_[element * size_];
    const std::byte *got = &actual[element * size_];
    const unsigned offset = component_.offset;
    if (std::memcmp(want + offset, got + offset, component_.size()) == 0)
      return true;
    const double a = component_.number(want);
    const double b = component_.number(got);
    if (!component_.isFloating())
      return isApproximate() && std::abs(a - b) <= 1.5 * integerStep();
    // IEEE 754 leaves a NaN's sign and payload open.
    if (std::isnan(a) && std::isnan(b))
      return true;
    // Which zero is the least or the greatest is the device's choice.
    if (a == b && launch_.kernel.code.isReduction())
      return true;
    constexpr double leastNormal = std::numeric_limits<float>::min();
    if (!expectation_.device.keepsDenormals && !isDouble() && std::abs(a) < leastNormal &&
        std::abs(b) < leastNormal)
      return true;
    if (!expectation_.mayRound() || !std::isfinite(a) || !std::isfinite(b))
      return false;
    const double error = std::abs(a - b);
    if (error <= tolerance() * std::max(std::abs(a), std::abs(b)))
      return true;
    // A result near zero may be what is left of larger terms, and carries their rounding.
    if (launch_.kernel.code.isReduction())
      return error <= std::min(tolerance(), 4 * epsilon()) *
                          (launch_.scan ? scannedMagnitude(element) : foldedMagnitude(element, a));
    return error <= tolerance() * meanMagnitude();
  }

private:
  bool isApproximate() const {
    return (expectation_.isApproximate() || launch_.kernel.module.code.fastMath) && tolerance() > 0;
  }
  bool isDouble() const { return component_.scalar == abi::Scalar::Double; }

  double tolerance() const { return std::pow(settings().tolerance, isDouble() ? 2 : 1); }

  double epsilon() const {
    return isDouble() ? std::numeric_limits<double>::epsilon()
                      : std::numeric_limits<float>::epsilon();
  }

  /// A last bit of a math function can move a conversion to the next integer.
  double integerStep() const {
    if (component_.scalar == abi::Scalar::Fixed)
      return 1.0 / 255;
    return component_.scalar == abi::Scalar::ShortFixed ? 1.0 / 65535 : 1;
  }

  double meanMagnitude() {
    if (!mean_) {
      double sum = 0;
      for (size_t at = 0; at < expected_.size(); at += size_)
        if (const double value = component_.number(&expected_[at]); std::isfinite(value))
          sum += std::abs(value);
      mean_ = sum * size_ / static_cast<double>(expected_.size());
    }
    return *mean_;
  }

  /// The sum of the magnitudes behind one result of a reduction. It is zero if the result is their
  /// least or greatest, since choosing one does not round.
  double foldedMagnitude(Word result, double value) const {
    const Region &input = launch_.bindings[*findParameter(launch_.kernel, Role::Input)].region;
    Shape block = input.view.extent;
    Shape start = positionOf(result, launch_.blocks);
    for (unsigned axis = 0; axis < 4; ++axis) {
      block[axis] /= launch_.blocks[axis];
      start[axis] *= block[axis];
    }
    const Region part{input.buffer, subView(input.view, start, block), input.elementSize};
    double sum = 0;
    double least = std::numeric_limits<double>::infinity();
    double greatest = -least;
    Shape position{};
    do {
      const double term = component_.number(hostElement(part, position));
      sum += std::abs(term);
      least = std::min(least, term);
      greatest = std::max(greatest, term);
    } while (advance(position, block));
    return value == least || value == greatest ? 0 : sum;
  }

  /// The same for a scan, whose results are judged in order.
  double scannedMagnitude(Word result) {
    const Region &input = launch_.bindings[*findParameter(launch_.kernel, Role::Input)].region;
    for (; scanned_ <= result; ++scanned_)
      scannedSum_ += std::abs(component_.number(hostData(input) + scanned_ * size_));
    const Bytes &first = launch_.scan->first;
    return scannedSum_ + (first.empty() ? 0 : std::abs(component_.number(first.data())));
  }

  const Expectation &expectation_;
  const Launch &launch_;
  Component component_;
  unsigned size_;
  const Bytes &expected_;
  std::optional<double> mean_;
  Word scanned_ = 0;
  double scannedSum_ = 0;
};

/// Whether other roundings of its math functions move the scalar about as far as the device did.
bool isMagnifiedRounding(const Component &component, const std::byte *expected,
                         const std::byte *nudged, const std::byte *actual) {
  const double right = component.number(expected), moved = component.number(nudged),
               got = component.number(actual);
  if (!std::isfinite(right) || !std::isfinite(moved) || !std::isfinite(got))
    return moved == got ? !std::isfinite(got) : std::isnan(moved) && std::isnan(got);
  return moved != right && std::abs(got - right) <= 8 * std::abs(moved - right);
}

std::optional<Difference> compareParameter(const Expectation &expectation, unsigned parameter,
                                           const Bytes &actual) {
  const Bytes &expected = expectation.exact[parameter];
  if (expected == actual)
    return std::nullopt;
  const abi::ElementType &type = expectation.launch.kernel.parameters[parameter].type;
  const std::vector<Component> components = componentsOf(type);
  const auto judgesOf = [&](const Bytes &right) {
    std::vector<ComponentJudge> judges;
    judges.reserve(components.size());
    for (const Component &component : components)
      judges.emplace_back(expectation, parameter, component, right);
    return judges;
  };
  std::vector<ComponentJudge> judges = judgesOf(expected), flushed;
  if (expectation.flushed && (*expectation.flushed)[parameter].size() == expected.size())
    flushed = judgesOf((*expectation.flushed)[parameter]);

  std::optional<Difference> difference;
  for (Word element = 0; element < std::min(expected.size(), actual.size()) / type.size; ++element)
    for (size_t i = 0; i < judges.size(); ++i) {
      const Word at = element * type.size;
      if (judges[i].agrees(element, actual) ||
          (!flushed.empty() && flushed[i].agrees(element, actual)) ||
          std::ranges::any_of(expectation.nudged, [&](const Results &run) {
            return run[parameter].size() == expected.size() &&
                   isMagnifiedRounding(components[i], &expected[at], &run[parameter][at],
                                       &actual[at]);
          }))
        continue;
      if (!difference)
        difference = {parameter, element, components[i], 0};
      ++difference->count;
      break;
    }
  return difference;
}

} // namespace

bool Expectation::isApproximate() const {
  return launch.kernel.effects.approximate ||
         (launch.kernel.effects.looselyRounded && !device.roundsCorrectly);
}

bool Expectation::mayRound() const {
  const Kernel &kernel = launch.kernel;
  return isApproximate() || kernel.module.code.fastMath || kernel.effects.atomics || isRegrouped;
}

Results resultsOf(const Launch &launch) {
  Results results(launch.bindings.size());
  for (unsigned i = 0; i < results.size(); ++i)
    if (isWritten(launch.kernel.parameters[i].role))
      results[i] = downloaded(launch.bindings[i].region);
  for (unsigned i = 0; i < results.size(); ++i)
    if (const Parameter &parameter = launch.kernel.parameters[i];
        parameter.role == Role::VoutTickets) {
      // The order of the tickets is free, but their number is not.
      const std::optional<Region> items = itemsInOrder(launch, parameter.source);
      results[findPart(launch.kernel, parameter.source, Role::VoutItems).value()] =
          items ? downloaded(*items) : Bytes();
      results[i].resize(sizeof(unsigned));
    }
  return results;
}

std::optional<Difference> compareResults(const Expectation &expected, const Results &actual) {
  for (unsigned i = 0; i < actual.size(); ++i) {
    if (expected.scattersRace && isScatter(expected.launch.kernel.parameters[i].role))
      continue;
    if (const auto difference = compareParameter(expected, i, actual[i]))
      return difference;
  }
  return std::nullopt;
}

} // namespace brook::detail
