#include "base/interrupt.h"
#include "base/kernel.h"
#include "reference/backend.h"
#include "reference/fibers.h"
#include "reference/run.h"

#include <brook/VectorDataType.h>

#include <algorithm>

namespace brook::detail {
namespace {

/// Reading the clock takes as long as a simple element.
constexpr Word elementsPerPoll = 16;

/// The slots of one element, and the values that belong to it alone.
class Frame {
public:
  Frame(const Launch &launch, const UniformSlots &uniform, std::vector<Bytes> &shared)
      : launch_(launch), shape_(launch.domain.shape), slots_(uniform.slots), own_(slots_.size()) {
    for (unsigned i = 0; i < slots_.size(); ++i) {
      const Parameter &parameter = launch.kernel.parameters[i];
      if (parameter.role == Role::Shared) {
        slots_[i] = shared[i].data();
      } else if (!slots_[i]) {
        varying_.push_back(i);
        own_[i].resize(std::max<size_t>(parameter.type.size, sizeof(int4)));
        slots_[i] = own_[i].data();
      }
    }
  }

  /// `offset` counts from the domain's origin.
  void moveTo(const Shape &offset, const Shape &inGroup) {
    Shape position = offset;
    for (unsigned axis = 0; axis < 4; ++axis)
      position[axis] += launch_.domain.origin[axis];
    element_ = elementAt(denseView(shape_), position);
    for (const unsigned i : varying_) {
      const Parameter &parameter = launch_.kernel.parameters[i];
      if (launch_.bindings[i].region.buffer)
        slots_[i] = hostElement(launch_.bindings[i].region, positionIn(i, position));
      else if (parameter.role == Role::IndexOf)
        setVector<float>(i, positionIn(parameter.source, position));
      else if (parameter.role == Role::Instance)
        setVector<int>(i, position);
      else if (parameter.role == Role::InstanceInGroup)
        setVector<int>(i, inGroup);
      else
        std::ranges::fill(own_[i], std::byte{});
    }
  }

  Word element() const { return element_; }
  void run() const { launch_.kernel.reference(slots_.data()); }

private:
  Shape positionIn(unsigned parameter, Shape position) const {
    if (isInput(launch_.kernel.parameters[parameter].role)) {
      const View &view = launch_.bindings[parameter].region.view;
      for (unsigned axis = 0; axis < 4; ++axis)
        position[axis] = resized(position[axis], view.extent[axis], shape_[axis]);
    }
    return position;
  }

  template <class T> void setVector(unsigned parameter, const Shape &position) {
    const T vector[4] = {static_cast<T>(position[0]), static_cast<T>(position[1]),
                         static_cast<T>(position[2]), static_cast<T>(position[3])};
    std::memcpy(own_[parameter].data(), vector, sizeof vector);
  }

  const Launch &launch_;
  Shape shape_;
  std::vector<void *> slots_;
  std::vector<Bytes> own_;
  std::vector<unsigned> varying_;
  Word element_ = 0;
};

/// Where a member of a group lies in the launch. Tiles treat z and w as one dimension.
Shape memberOffset(const Kernel &kernel, const Shape &extent, Word group, const Shape &member) {
  const auto &size = kernel.code.groupSize;
  if (kernel.code.hasLinearGroups())
    return positionOf(group * size[0] + member[0], extent);
  const Shape tile = positionOf(
      group, {extent[0] / size[0], extent[1] / size[1], extent[2] * extent[3] / size[2], 1});
  const Word depth = tile[2] * size[2] + member[2];
  return {tile[0] * size[0] + member[0], tile[1] * size[1] + member[1], depth % extent[2],
          depth / extent[2]};
}

} // namespace

UniformSlots::UniformSlots(const Launch &launch)
    : arrays(launch.bindings.size()), slots(launch.bindings.size()) {
  for (unsigned i = 0; i < slots.size(); ++i) {
    const Binding &binding = launch.bindings[i];
    const Role role = launch.kernel.parameters[i].role;
    if (role == Role::Constant) {
      slots[i] = const_cast<void *>(binding.constant);
    } else if (role == Role::Gather || isScatter(role)) {
      const View &view = binding.region.view;
      arrays[i] = {hostData(binding.region), view.offset, endOf(view)};
      std::ranges::copy(view.extent, arrays[i].extent);
      std::ranges::copy(view.stride, arrays[i].stride);
      slots[i] = &arrays[i];
    }
  }
}

void runReferenceMap(const Launch &launch, Observer &observer) {
  const Kernel &kernel = launch.kernel;
  const Shape extent = launch.domain.extent;
  const UniformSlots uniform(launch);
  std::vector<Bytes> shared(kernel.parameters.size());
  for (unsigned i = 0; i < shared.size(); ++i)
    if (kernel.parameters[i].role == Role::Shared)
      shared[i].resize(kernel.parameters[i].type.size);

  const Word members = groupSizeOf(kernel);
  if (members == 0) {
    Frame frame(launch, uniform, shared);
    Shape offset{};
    do {
      frame.moveTo(offset, {});
      if (frame.element() % elementsPerPoll == 0)
        abandonIfInterrupted();
      observer.element = frame.element();
      frame.run();
    } while (advance(offset, extent));
    return;
  }

  std::vector<Frame> frames;
  frames.reserve(members);
  for (Word i = 0; i < members; ++i)
    frames.emplace_back(launch, uniform, shared);
  const auto enter = [&](size_t member) { observer.element = frames[member].element(); };
  const auto body = [&](size_t member) { frames[member].run(); };
  Fibers fibers(kernel.effects.barrier ? members : 0);
  const auto [width, height, depth] = kernel.code.groupSize;
  const Shape groupShape{width, height, depth, 1};
  for (Word group = 0; group < countOf(extent) / members; ++group) {
    abandonIfInterrupted();
    for (Bytes &array : shared)
      std::ranges::fill(array, std::byte{});
    Shape member{};
    for (Frame &frame : frames) {
      frame.moveTo(memberOffset(kernel, extent, group, member), member);
      advance(member, groupShape);
    }
    if (kernel.effects.barrier) {
      fibers.run(body, enter);
      continue;
    }
    for (size_t i = 0; i < members; ++i) {
      enter(i);
      body(i);
    }
  }
}

} // namespace brook::detail
