// The small stream operators.
#include "stream/state.h"

#include <brook/StreamOperators.h>

#include <cmath>
#include <cstdio>
#include <limits>

using namespace brook::detail;

namespace {

/// Two decimals, and the spellings of Stanford's runtime, which its programs' outputs hold.
void printNumber(double value) {
  if (std::isnan(value))
    std::fputs("NaN", stdout);
  else if (std::isinf(value))
    std::fputs("inf", stdout);
  else
    std::printf("%3.2f", std::abs(value) < 1e-6 ? 0.0 : value);
}

/// The fields of a struct are unknown here, and were all floats in Stanford's Brook.
std::vector<Component> printedComponents(brook::abi::ElementType type) {
  if (type.scalar == brook::abi::Scalar::Struct)
    type = {type.name, brook::abi::Scalar::Float, type.size / 4, type.size, {}};
  return componentsOf(type);
}

} // namespace

float4 streamSize(const brook::stream &s) {
  const auto extent = [&](unsigned axis) {
    return axis < s.rank() ? static_cast<float>(s.extent(axis)) : 0.0F;
  };
  return {extent(0), extent(1), extent(2), extent(3)};
}

// Stanford's runtime ignored `flatten` too.
void streamPrint(brook::StreamInterface *s, bool /*flatten*/) {
  const brook::stream stream(s);
  const StreamState &state = stateOf(stream);
  state.attempt(brook::BR_ERROR_WRITE, "cannot print the stream", [&] {
    const Bytes bytes = downloaded(state.contents());
    const std::vector<Component> components = printedComponents(state.type);
    const bool scalar = components.size() == 1;
    for (Word i = 0; i < countOf(state.view); ++i) {
      const char *separator = scalar ? "" : "{";
      for (const Component &component : components) {
        std::fputs(separator, stdout);
        printNumber(component.number(&bytes[i * state.type.size]));
        separator = ", ";
      }
      std::fputs(scalar ? " " : "}", stdout);
      if ((i + 1) % state.view.extent[0] == 0)
        std::fputs("\n", stdout);
    }
  });
}

float brook::getSentinel() { return std::numeric_limits<float>::infinity(); }

brook::stream *brook::sentinelStream(int rank) {
  static std::mutex mutex;
  static auto &sentinels = *new std::array<stream, 4>;
  if (rank < 1 || rank > 4)
    fatal(text("sentinelStream: the rank ", rank, " is not 1 to 4"));
  const std::lock_guard lock(mutex);
  stream &sentinel = sentinels[rank - 1];
  if (!stateOrNull(sentinel)) {
    const float value = getSentinel();
    const stream made(ElementOf<float>::type, {static_cast<unsigned>(rank), {1, 1, 1, 1}});
    made.read(&value, nullptr, {});
    sentinel = made;
  }
  return &sentinel;
}
