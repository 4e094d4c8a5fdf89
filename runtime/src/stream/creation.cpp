// The ways to declare a stream.
#include "device/devices.h"
#include "stream/state.h"

#include <brook/Stream.h>

#include <cmath>
#include <iomanip>

namespace brook {
namespace detail {
namespace {

Shape checkedShape(const Extents &extents) {
  constexpr double largestExact = 0x1p53;
  if (extents.rank < 1 || extents.rank > 4)
    fail("it has ", extents.rank, " dimensions, but a stream has 1 to 4");
  Shape shape = oneElement;
  for (unsigned axis = 0; axis < extents.rank; ++axis) {
    const double extent = extents.values[extents.rank - 1 - axis];
    if (std::isnan(extent))
      fail("an extent is not a number");
    if (extent < 0)
      fail("an extent is negative");
    if (extent > largestExact)
      fail("an extent is too large");
    shape[axis] = static_cast<Word>(extent);
  }
  return shape;
}

std::string formatExtents(const Extents &extents) {
  std::string result;
  for (unsigned i = 0; i < extents.rank && i < 4; ++i)
    result += text(i == 0 ? "" : ", ", std::setprecision(17), extents.values[i]);
  return '<' + result + (extents.rank > 4 ? ", ...>" : ">");
}

stream handleWithoutElements(const abi::ElementType &type, OnError onError) {
  StreamDescription description{.type = type};
  if (onError == OnError::Record)
    description.errors = std::make_shared<ErrorState>();
  return makeHandle(std::move(description));
}

/// The value of each component at a position of an iterator stream.
template <class T> void fillEvenly(const StreamState &state, const range &ends) {
  const Shape shape = state.shape();
  std::vector<T> values;
  values.reserve(countOf(shape) * state.type.width);
  Shape position{};
  for (bool more = countOf(shape) != 0; more; more = advance(position, shape))
    for (unsigned component = 0; component < state.type.width; ++component) {
      const unsigned axis = state.rank == 1 ? 0 : component;
      const double span = ends.end[component] - ends.start[component];
      values.push_back(static_cast<T>(ends.start[component] + span * position[axis] / shape[axis]));
    }
  state.upload(values.data());
}

} // namespace

stream declareTyped(const abi::ElementType &type, unsigned rank, const unsigned *dimensions,
                    const char *graphicsType) {
  if (graphicsType) {
    stream handle = handleWithoutElements(type, OnError::Record);
    const std::string message = needsGraphics(text("a stream of type '", graphicsType, "'"));
    stateOf(handle).raise(BR_ERROR_NOT_SUPPORTED, std::make_shared<Failure>(message));
    return handle;
  }
  Extents extents{dimensions ? rank : 0, {}};
  for (unsigned axis = 0; axis < extents.rank && rank <= 4; ++axis)
    extents.values[rank - 1 - axis] = dimensions[axis];
  return {type, extents, OnError::Record};
}

stream declareTyped(const abi::ElementType &type, std::initializer_list<AnyExtent> extents) {
  Extents list{static_cast<unsigned>(extents.size()), {}};
  for (unsigned i = 0; i < list.rank && i < 4; ++i)
    list.values[i] = extents.begin()[i].value;
  return {type, list, OnError::Record};
}

stream requireType(const stream &handle, const abi::ElementType &type) {
  const StreamState *state = stateOrNull(handle);
  if (state && !sameType(state->type, type))
    fatal(text("a stream of ", formatType(state->type), " cannot become a Stream of ",
               formatType(type)));
  return handle;
}

} // namespace detail

using namespace detail;

stream::stream(const abi::ElementType &type, const Extents &extents, OnError onError)
    : stream(handleWithoutElements(type, onError)) {
  StreamState &state = stateOf(*this);
  std::string cause;
  try {
    const Shape shape = checkedShape(extents);
    state.rank = extents.rank;
    state.view = denseView(shape);
    state.storage = std::make_shared<Storage>(currentBackend(), shape, type.size);
    return;
  } catch (const std::exception &) {
    cause = currentCause();
  }
  state.raise(BR_ERROR_DECLARATION,
              std::make_shared<Failure>(text("cannot create the stream ", type.name,
                                             formatExtents(extents), ": ", cause)));
}

iter::iter(const abi::ElementType &type, const range &ends, const Extents &extents)
    : stream(type, extents) {
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_DECLARATION, "cannot create the iterator", [&] {
    if (state.rank != 1 && state.rank != type.width)
      fail("it needs one dimension, or one for each component");
    if (type.scalar == abi::Scalar::Float)
      fillEvenly<float>(state, ends);
    else if (type.scalar == abi::Scalar::Double)
      fillEvenly<double>(state, ends);
    else
      fail("its components must be float or double");
  });
}

iter iter::fromList(StreamType type, const double *numbers, unsigned count) {
  static constexpr abi::ElementType types[] = {ElementOf<float>::type, ElementOf<float2>::type,
                                               ElementOf<float3>::type, ElementOf<float4>::type};
  Extents extents{};
  for (; extents.rank < count && extents.rank < 4 && numbers[extents.rank] != -1; ++extents.rank)
    extents.values[extents.rank] = numbers[extents.rank];
  const unsigned width = type;
  if (type < __BRTFLOAT || type > __BRTFLOAT4 || count <= extents.rank + 2 * width ||
      numbers[extents.rank] != -1)
    fatal("an iterator needs a float type, 1 to 4 extents, -1, and the two ends of its range");
  range ends(0, 0);
  for (unsigned i = 0; i < width; ++i) {
    ends.start[i] = numbers[extents.rank + 1 + i];
    ends.end[i] = numbers[extents.rank + 1 + width + i];
  }
  return {types[width - 1], ends, extents};
}

} // namespace brook
