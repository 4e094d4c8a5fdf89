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

  bool agrees(Word element, const Bytes &actual, Leeways &used) {
    const std::byte *want = &expected_[element * size_];
    const std::byte *got = &actual[element * size_];
    const unsigned offset = component_.offset;
    if (std::memcmp(want + offset, got + offset, component_.size()) == 0)
      return true;
    const std::optional<Leeway> leeway =
        leewayFor(element, component_.number(want), component_.number(got));
    if (leeway)
      used.insert(*leeway);
    return leeway.has_value();
  }

private:
  std::optional<Leeway> leewayFor(Word element, double a, double b) {
    if (std::isnan(a) && std::isnan(b))
      return Leeway::NanPayloads;
    constexpr double leastNormal = std::numeric_limits<float>::min();
    if (!expectation_.device.keepsDenormals() && component_.scalar == abi::Scalar::Float &&
        std::abs(a) < leastNormal && std::abs(b) < leastNormal)
      return Leeway::Denormals;
    if (!expectation_.mayRound() || !isNear(element, a, b))
      return std::nullopt;
    return expectation_.usesVendorMath() ? Leeway::VendorMath : Leeway::RealAtomics;
  }

  bool isNear(Word element, double a, double b) {
    const double error = std::abs(a - b);
    if (!component_.isFloating())
      return expectation_.usesVendorMath() && tolerance() > 0 && error <= 1.5 * integerStep();
    if (!std::isfinite(a) || !std::isfinite(b))
      return false;
    if (error <= tolerance() * std::max(std::abs(a), std::abs(b)))
      return true;
    // A result near zero may be what is left of larger terms, and carries their rounding.
    if (launch_.kernel.code.isReduction())
      return error <= std::min(tolerance(), 4 * epsilon()) *
                          (launch_.scan ? scannedMagnitude(element) : foldedMagnitude(element, a));
    return error <= tolerance() * meanMagnitude();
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

std::optional<Difference> compareParameter(const Expectation &expectation, unsigned parameter,
                                           const Bytes &actual, Leeways &used) {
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
      if (judges[i].agrees(element, actual, used))
        continue;
      if (!flushed.empty() && flushed[i].agrees(element, actual, used)) {
        used.insert(Leeway::Denormals);
        continue;
      }
      if (!difference)
        difference = {parameter, element, components[i], 0};
      ++difference->count;
      break;
    }
  return difference;
}

} // namespace

bool Expectation::usesVendorMath() const {
  const ir::Math math = launch.kernel.module.code.math;
  return math == ir::Math::Fast || ((math == ir::Math::Vendor || device.needsVendorMath()) &&
                                    launch.kernel.effects.approximate);
}

bool Expectation::mayRound() const {
  return usesVendorMath() || launch.kernel.effects.addsReals || isRegrouped;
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

Comparison compareResults(const Expectation &expected, const Results &actual) {
  Comparison comparison;
  for (unsigned i = 0; i < actual.size() && !comparison.difference; ++i)
    if (expected.scattersRace && isScatter(expected.launch.kernel.parameters[i].role))
      comparison.leeways.insert(Leeway::Races);
    else
      comparison.difference = compareParameter(expected, i, actual[i], comparison.leeways);
  return comparison;
}

} // namespace brook::detail
