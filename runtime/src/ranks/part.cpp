#include "ranks/part.h"
#include "base/large_stack.h"
#include "reference/backend.h"

#include <algorithm>

namespace brook::detail::ranks {
namespace {

using brcc::WindowArgument;
using brcc::Windowing;

void complete(Variants::Variant &variant, const Kernel &model) {
  variant.kernel.emplace(model.module, variant.code.kernel, model.reference);
  variant.kernel->name = model.name;
}

/// A region that stands in for one that no element touches.
Region placeholderFor(const Context &context, const Parameter &parameter) {
  Region &zero = context.placeholders[parameter.type.size];
  if (!zero.buffer)
    zero = zeroedRegion(context.local, oneElement, parameter.type.size);
  Region region = zero;
  if (isScatter(parameter.role))
    region.view = {};
  return region;
}

/// The launch of these rows alone, as far as all back ends take it alike.
Launch launchOfRows(const Context &context, const Part &part, const Kernel &kernel) {
  const Launch &whole = part.launch;
  const unsigned axis = part.division.axis;
  Launch launch{kernel, whole.domain, whole.bindings, whole.blocks};
  launch.domain.origin[axis] = 0;
  launch.domain.extent[axis] = launch.domain.shape[axis] = part.rows.size();
  if (countOf(whole.blocks) != 0)
    launch.blocks[axis] = divideUp(part.rows.size(), part.division.blockRows);
  for (size_t i = 0; i < part.operands.size(); ++i)
    launch.bindings[part.division.operands[i].parameter].region = part.operands[i];
  for (const auto &[window, box, region] : part.windows)
    launch.bindings[window->parameter].region =
        region.buffer ? region : placeholderFor(context, kernel.parameters[window->parameter]);
  if (kernel.code.fusion && kernel.code.isReduction())
    launch.bindings[*findParameter(kernel, Role::Input)].region = {
        context.local.allocate(1), denseView(launch.domain.shape), 0};
  return launch;
}

/// Gives a part of a stream the extents of the whole. Its offset then lies before its buffer.
void extendTo(View &view, const Shape &extent, const Shape &start) {
  view.offset -= elementAt({0, extent, view.stride}, start);
  view.extent = extent;
}

// The reference code touches only what its elements ask for, so it needs no windowed kernel.
Launch launchForReference(const Context &context, const Part &part) {
  const Launch &whole = part.launch;
  Launch launch = launchOfRows(context, part, whole.kernel);
  for (const auto &[window, box, region] : part.windows)
    extendTo(launch.bindings[window->parameter].region.view,
             whole.bindings[window->parameter].region.view.extent,
             {Word(box[0].start), Word(box[1].start), Word(box[2].start), Word(box[3].start)});
  if (whole.kernel.code.isReduction())
    return launch;
  const unsigned axis = part.division.axis;
  launch.domain.origin[axis] = part.rows.start;
  launch.domain.shape[axis] = part.division.extent;
  for (const Operand &operand : part.division.operands) {
    Shape start{};
    start[axis] = operand.rowsFor(part.rows).start;
    extendTo(launch.bindings[operand.parameter].region.view, operand.whole.view.extent, start);
  }
  return launch;
}

/// A row of the input for each of the part's. This is rare, so the host does it.
Region resizedOnHost(const Part &part, const Operand &operand, const Region &held) {
  const Bytes rows = downloaded(held);
  const Span given = operand.rowsFor(part.rows);
  const size_t size = rows.size() / given.size();
  Bytes all(size * part.rows.size());
  for (int64_t row = 0; row < part.rows.size(); ++row) {
    const Word source = resized(part.rows.start + row, operand.rows, operand.launchRows);
    std::memcpy(&all[row * size], &rows[(source - given.start) * size], size);
  }
  Shape shape = held.view.extent;
  shape[operand.axis] = part.rows.size();
  return uploadedRegion(held.backend(), shape, held.elementSize, all.data());
}

bool usesPosition(const ir::Kernel &code) {
  return code.fusion ? code.fusion->footprint.usesPosition : code.usesPosition();
}

Windowing windowingOf(const Part &part) {
  const Kernel &kernel = part.launch.kernel;
  const Span all(0, part.division.extent);
  Windowing windowing;
  if (usesPosition(kernel.code) && part.rows != all) {
    windowing.axis = part.division.axis;
    windowing.origin = !all.contains(part.rows) ? Windowing::Origin::Wrapping
                       : part.division.extent <= Windowing::nearPositions ? Windowing::Origin::Near
                                                                          : Windowing::Origin::Far;
    for (const Operand &operand : part.division.operands)
      if (!kernel.code.fusion && operand.rows != operand.launchRows &&
          findPart(kernel, operand.parameter, Role::IndexOf))
        windowing.resized.insert(operand.parameter);
  }
  for (const auto &[window, box, region] : part.windows) {
    const Shape &extent = part.launch.bindings[window->parameter].region.view.extent;
    if (window->partialAxes != 0)
      windowing.windows[window->parameter] = {
          window->partialAxes, static_cast<Word>(box[window->axis].end) > extent[window->axis],
          std::ranges::max(extent) > INT32_MAX};
  }
  return windowing;
}

int64_t valueOf(const WindowArgument &argument, const Part &part) {
  const int64_t extent = part.division.extent;
  switch (argument.kind) {
  case WindowArgument::Kind::Origin: return (part.rows.start % extent + extent) % extent;
  case WindowArgument::Kind::LaunchExtent: return extent;
  case WindowArgument::Kind::StreamExtent:
    return part.launch.bindings[argument.parameter].region.view.extent[argument.axis];
  case WindowArgument::Kind::Start:
    return std::ranges::find(part.windows, argument.parameter,
                             [](const Part::Held &held) { return held.window->parameter; })
        ->box[argument.axis]
        .start;
  case WindowArgument::Kind::Position: break;
  }
  return 0;
}

Log runOnDevice(const Context &context, Variants &variants, const Part &part, const Mode &mode) {
  static_assert(std::endian::native == std::endian::little, "an int is the start of a long");
  const Windowing windowing = windowingOf(part);
  const Variants::Variant *variant =
      windowing.changesNothing() ? nullptr : &variants.windowed(part.launch.kernel, windowing);
  Launch launch = launchOfRows(context, part, variant ? *variant->kernel : part.launch.kernel);
  for (const Operand &operand : part.division.operands)
    if (Region &region = launch.bindings[operand.parameter].region; operand.isUneven)
      region = resizedOnHost(part, operand, region);
  std::vector<int64_t> values(variant ? variant->code.arguments.size() : 0);
  for (size_t i = 0; i < values.size(); ++i)
    launch.bindings.push_back({{}, &(values[i] = valueOf(variant->code.arguments[i], part))});
  return context.local.run(launch, mode);
}

} // namespace

const Variants::Variant &Variants::windowed(const Kernel &kernel, const Windowing &windowing) {
  Variant &variant = windowed_[{&kernel, windowing}];
  if (!variant.kernel)
    onLargeStack([&] {
      variant.code = brcc::withWindows(variant.arena, variant.fusion, kernel.code, windowing);
      complete(variant, kernel);
    });
  return variant;
}

const Kernel &Variants::operatorOf(const Kernel &kernel) {
  if (!kernel.code.fusion)
    return kernel;
  Variant &variant = operators_[&kernel];
  if (!variant.kernel) {
    variant.code.kernel = {kernel.code.function};
    onLargeStack([&] { complete(variant, kernel); });
  }
  return *variant.kernel;
}

Log runPart(const Context &context, Variants &variants, const Part &part, const Mode &mode) {
  const bool isReference = &context.local == &referenceBackend();
  Log log = isReference ? context.local.run(launchForReference(context, part), mode)
                        : runOnDevice(context, variants, part, mode);
  if (isReference && !part.launch.kernel.code.isReduction())
    return log;
  const Word before = countOf(part.launch.domain.shape) / part.division.extent * part.rows.start;
  for (Finding &finding : log.findings)
    finding.record.element += before;
  for (PrintedLine &line : log.lines)
    line.element += before;
  return log;
}

} // namespace brook::detail::ranks
