#include "tests/schedules/RandomLaunch.h"
#include "codegen/analysis/LoopBounds.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace brcc::testing {
namespace {

using namespace geometry;
using ir::Role;

/// The interpreter is slow, and a few vectors in a few rows reach every path.
constexpr Word mostMapped = 160, mostFolded = 1500;

template <class T> void put(Buffer &buffer, size_t offset, T value) {
  std::memcpy(&buffer.bytes[offset], &value, sizeof value);
}

Shape shapeOf(const fuzz::Shape &slowestFirst) {
  Shape shape = oneElement;
  std::ranges::reverse_copy(slowestFirst, shape.begin());
  return shape;
}

class Maker {
public:
  Maker(fuzz::Dice &dice, const ir::Kernel &kernel, const fuzz::Sketch &sketch)
      : dice(dice), kernel(kernel), parameters(kernel.function->parameters), sketch(sketch),
        isRegular(dice.percent(50)) {
    launch.work.views.resize(parameters.size());
    launch.bufferOf.resize(parameters.size());
  }

  Launch make() {
    kernel.isReduction() ? chooseReduction() : chooseMap();
    for (unsigned i = 0; i < parameters.size(); ++i)
      bind(i);
    launch.work.loopBounds = LoopBounds(*kernel.function).valuesOf([&](unsigned i) {
      return launch.buffers[launch.bufferOf[i]].bytes.data();
    });
    if (kernel.function->find(Role::Vout) && !kernel.function->find(Role::VoutTickets))
      countPushes();
    return std::move(launch);
  }

private:
  Word upTo(Word most) { return 1 + dice.below(most); }

  /// Within the sketch's shape, and of at most so many elements.
  Shape shapeWithin(Word most) {
    Shape shape = oneElement;
    for (size_t axis = 0; axis < sketch.shape.size(); ++axis) {
      Word room =
          std::min<Word>(sketch.shape[sketch.shape.size() - 1 - axis], most / countOf(shape));
      if (axis == 0 && sketch.shape.size() > 1)
        room = std::min(room, dice.pick({most / 2, most / 4, most / 8}));
      shape[axis] = dice.percent(60) ? room : upTo(room);
    }
    return shape;
  }

  void chooseMap() {
    Shape shape = sketch.isExact ? shapeOf(sketch.shape) : shapeWithin(mostMapped);
    Domain &domain = launch.work.domain = {shape, {}, shape};
    for (unsigned axis = 0; axis < 4 && !isRegular && !kernel.hasGroups(); ++axis)
      if (dice.percent(20)) {
        domain.origin[axis] = dice.below(shape[axis]);
        domain.extent[axis] = upTo(shape[axis] - domain.origin[axis]);
      }
  }

  void chooseReduction() {
    Shape shape = shapeWithin(mostFolded), &blocks = launch.work.blocks = shape;
    launch.work.domain = {shape, {}, shape};
    if (parameters.size() == 2 && dice.percent(35)) {
      launch.work.scan = dice.pick({ScanKind::Inclusive, ScanKind::Exclusive});
      launch.first = filled(parameters[0]->type, 1);
      isRegular = true;
      return;
    }
    for (Word &extent : blocks) {
      Word divisor = upTo(extent);
      while (extent % divisor != 0)
        --divisor;
      extent = dice.pick<Word>({1, 1, extent, divisor});
    }
  }

  Buffer filled(const ir::Type &type, Word count) {
    Buffer buffer(count * type.size(), true);
    std::vector<ir::ScalarAt> members = ir::scalarsOf(type);
    for (size_t start = 0; start < buffer.bytes.size(); start += type.size())
      for (auto [scalar, offset] : members) {
        uint64_t bits = dice.percent(70) ? dice.between(-6, 17) : dice.bits();
        double real = !sketch.hasFiniteFloats && dice.percent(5)
                          ? dice.pick<double>({-0.0, INFINITY, NAN, 1e-40, -3e38, 0x1p31})
                          : dice.between(-40000, 40000) / dice.pick({4.0, 1000.0, 9999.0});
        if (scalar == ir::Scalar::Float)
          put<float>(buffer, start + offset, real);
        else if (scalar == ir::Scalar::Double)
          put(buffer, start + offset, real);
        else
          std::memcpy(&buffer.bytes[start + offset], &bits, ir::sizeOf(scalar));
      }
    return buffer;
  }

  /// Rows of about equal length, or with a few long ones among them.
  void fillWithOffsets(Buffer &buffer, int count) {
    int usual = count / static_cast<int>(buffer.bytes.size() / 4) + 1, place = dice.pick({0, 0, 3});
    int chanceOfLong = dice.pick({0, 4, 4});
    for (size_t start = 0; start < buffer.bytes.size(); start += 4) {
      put(buffer, start, place);
      int most = dice.percent(chanceOfLong) ? 24 * usual : chanceOfLong ? usual : 2 * usual;
      place = std::min(place + dice.between(0, most), count + 3);
    }
  }

  void fillWithPlaces(Buffer &buffer, fuzz::Sketch::Places places) {
    using enum fuzz::Sketch::Places::Kind;
    if (places.kind == Offsets)
      return fillWithOffsets(buffer, places.count);
    bool areRanges = places.kind == Ranges;
    for (size_t start = 0; start < buffer.bytes.size(); start += areRanges ? 8 : 4) {
      int place = dice.between(-2, places.count + 1);
      put(buffer, start,
          areRanges ? std::max(place - dice.below(dice.pick({4, 4, 20})), 0) : place);
      if (areRanges)
        put(buffer, start + 4, std::clamp(place, 0, places.count));
    }
  }

  Buffer constantFor(const ir::Variable &parameter) {
    Buffer buffer = filled(parameter.type, 1);
    if (auto found = sketch.numbers.find(parameter.name); found != sketch.numbers.end()) {
      int64_t number = found->second;
      if (parameter.type.scalar == ir::Scalar::Float)
        put(buffer, 0, static_cast<float>(number));
      else
        std::memcpy(buffer.bytes.data(), &number, buffer.bytes.size());
    }
    return buffer;
  }

  void give(unsigned parameter, Buffer buffer, const View &view) {
    launch.work.views[parameter] = view;
    launch.bufferOf[parameter] = launch.buffers.size();
    launch.buffers.push_back(std::move(buffer));
  }

  /// Now and then the view lies within a larger stream.
  void giveStream(unsigned parameter, const Shape &shape) {
    Shape whole = shape, start{};
    for (unsigned axis = 0; axis < 3 && !isRegular; ++axis)
      if (dice.percent(20)) {
        start[axis] = dice.below(3);
        whole[axis] += start[axis] + dice.below(2);
      }
    Buffer buffer = filled(parameters[parameter]->type, countOf(whole));
    if (auto found = sketch.places.find(parameters[parameter]->name); found != sketch.places.end())
      fillWithPlaces(buffer, found->second);
    give(parameter, std::move(buffer), subView(denseView(whole), start, shape));
  }

  void giveInput(unsigned parameter) {
    Shape shape = launch.work.domain.shape;
    for (unsigned axis = 0; axis < sketch.shape.size() && !isRegular && !kernel.isReduction();
         ++axis)
      if (dice.percent(25))
        shape[axis] = dice.pick<Word>({1, 2 * shape[axis], upTo(shape[axis] + 9)});
    giveStream(parameter, shape);
  }

  void giveOutput(unsigned parameter) {
    giveStream(parameter, launch.work.domain.shape);
    // In place.
    for (unsigned other = 0; other < parameter; ++other)
      if (parameters[other]->isInput() && parameters[other]->type == parameters[parameter]->type &&
          launch.work.views[other].extent == launch.work.domain.shape &&
          std::ranges::count(launch.bufferOf.begin(), launch.bufferOf.begin() + parameter,
                             launch.bufferOf[other]) == 1 &&
          dice.percent(50)) {
        launch.work.views[parameter] = launch.work.views[other];
        launch.bufferOf[parameter] = launch.bufferOf[other];
        return;
      }
  }

  Shape indexedShape(const ir::Variable &parameter) {
    if (auto found = sketch.extents.find(parameter.name); found != sketch.extents.end())
      return shapeOf(found->second);
    unsigned rank = parameter.rank;
    Shape shape = oneElement;
    for (unsigned axis = 0; axis < rank; ++axis)
      shape[axis] = dice.percent(50) ? launch.work.domain.shape[axis]
                                     : upTo(axis > 0   ? 4
                                            : rank > 1 ? 40
                                                       : 300);
    return shape;
  }

  void giveCursor(unsigned parameter) {
    const Shape &shape = launch.work.domain.shape;
    Buffer cursors(4 * countOf(shape), true);
    for (uint32_t i = 0; kernel.function->find(Role::VoutTickets) && i < countOf(shape); ++i)
      put(cursors, 4 * i, i);
    give(parameter, std::move(cursors), denseView(shape));
  }

  void giveZeros(unsigned parameter, Word count) {
    give(parameter, Buffer(std::max<Word>(count, 1) * parameters[parameter]->type.size(), true),
         denseView(rowOf(count)));
  }

  void bind(unsigned parameter) {
    constexpr Word tickets = 300;
    const ir::Variable &each = *parameters[parameter];
    const Shape &blocks = launch.work.blocks;
    if (each.isInput())
      giveInput(parameter);
    else if (each.role == Role::Output)
      giveOutput(parameter);
    else if (each.role == Role::Gather || each.role == Role::Scatter)
      giveStream(parameter, indexedShape(each));
    else if (each.role == Role::Reduce)
      give(parameter, Buffer(countOf(blocks) * each.type.size()), denseView(blocks));
    else if (each.role == Role::VoutCursor)
      giveCursor(parameter);
    else if (each.isIndexed())
      giveZeros(parameter, kernel.function->find(Role::VoutTickets) ? tickets : 0);
    else
      give(parameter, constantFor(each), {});
  }

  /// As the runtime does: a first run counts, and each element then gets room of its own.
  void countPushes() {
    Launch counted = run(kernel, launch, plainPlan(kernel, launch.work, {}), {}, interpret);
    for (unsigned cursor = 0; cursor < parameters.size(); ++cursor) {
      if (parameters[cursor]->role != Role::VoutCursor)
        continue;
      Buffer &starts = launch.buffers[launch.bufferOf[cursor]];
      uint32_t total = 0;
      for (size_t offset = 0; offset < starts.bytes.size(); offset += 4) {
        uint32_t pushes = 0;
        std::memcpy(&pushes, &counted.buffers[launch.bufferOf[cursor]].bytes[offset], 4);
        put(starts, offset, std::exchange(total, total + pushes));
      }
      for (unsigned i = 0; i < parameters.size(); ++i)
        if (parameters[i]->role == Role::VoutItems &&
            parameters[i]->source == parameters[cursor]->source)
          giveZeros(i, total);
    }
  }

  fuzz::Dice &dice;
  const ir::Kernel &kernel;
  const std::vector<const ir::Variable *> &parameters;
  const fuzz::Sketch &sketch;
  /// No views and no resizing.
  bool isRegular;
  Launch launch;
};

} // namespace

Launch randomLaunch(fuzz::Dice &dice, const ir::Kernel &kernel, const fuzz::Sketch &sketch) {
  return Maker(dice, kernel, sketch).make();
}

} // namespace brcc::testing
