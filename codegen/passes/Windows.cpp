// A window holds every element that is touched, so it also holds each edge that an index passes.
// Clamping to the window therefore finds the element that clamping to the stream would.
#include "codegen/passes/Windows.h"
#include "codegen/passes/Pipeline.h"
#include "codegen/passes/Rewrite.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {
namespace {

using namespace ir;
using Window = Windowing::Window;
using Origin = Windowing::Origin;
using Wanted = WindowArgument::Kind;

bool isBoundedByExtent(const Expr &expr) {
  return (expr.op == Op::Clamp || expr.op == Op::InRange) && expr.operands[1].op == Op::Extent;
}

const Variable &addConstant(Module &arena, std::string name, Scalar scalar) {
  return arena.add(
      Variable{.name = std::move(name), .type = scalar, .role = Role::Constant, .writable = false});
}

/// What one function knows of a window.
struct Bounds {
  Window window;
  std::array<const Variable *, 4> starts{}, extents{};

  Scalar scalar() const { return window.isLong ? Scalar::Long : Scalar::Int; }

  /// Adds their parameters, in the order of `variables`.
  static Bounds addedTo(Module &arena, Function &function, const Variable &stream, Window window) {
    Bounds bounds{window};
    for (unsigned axis = 0; axis < 4; ++axis)
      if ((window.axes >> axis & 1) != 0) {
        const auto add = [&](const char *what) {
          return &addConstant(arena, cat(stream.name, what, "xyzw"[axis]), bounds.scalar());
        };
        bounds.starts[axis] = function.parameters.emplace_back(add("_start_"));
        bounds.extents[axis] = function.parameters.emplace_back(add("_whole_"));
      }
    return bounds;
  }

  std::vector<const Variable *> variables() const {
    std::vector<const Variable *> all;
    for (unsigned axis = 0; axis < 4; ++axis)
      if (starts[axis])
        all.insert(all.end(), {starts[axis], extents[axis]});
    return all;
  }

  /// An index of the stream as one of the window. It may lie outside both.
  Expr shifted(Expr index, unsigned axis) const {
    if (index.op == Op::Convert && index.type == Scalar::Index)
      index = Expr(index.operands[0]);
    const Scalar given = index.type.scalar;
    if (index.op == Op::Literal && given == Scalar::Index && !window.isLong)
      index = integer(Scalar::Int, std::clamp<int64_t>(index.integer, INT32_MIN, INT32_MAX));
    else if (given == Scalar::Index || isReal(given) || given < scalar())
      index = convert(std::move(index), scalar());
    const Type type = index.type;
    const Expr start = convert(read(*starts[axis]), type.scalar),
               whole = convert(read(*extents[axis]), type.scalar);
    if (!window.wraps)
      return binary(Op::Subtract, std::move(index), start);
    const Expr last = binary(Op::Subtract, whole, number(type, 1));
    index = apply("$min", {apply("$max", {index, zero(type)}), last});
    return binary(Op::Add, binary(Op::Subtract, index, start),
                  select(binary(Op::Less, index, start), whole, zero(type)));
  }
};

/// Gives functions the parameters and the indices for their windows.
class IndexShifter {
public:
  using Streams = std::map<const Variable *, Bounds>;

  explicit IndexShifter(Module &arena) : arena(arena) {}

  void shift(Block &body, const Streams &streams) {
    forEachStmt(body, [&](Stmt &stmt) {
      for (Expr &operand : stmt.operands)
        shift(operand, streams);
    });
  }

private:
  static const Bounds *boundsOf(const Streams &streams, const Variable *stream, unsigned axis) {
    const auto found = streams.find(stream);
    return found != streams.end() && found->second.starts[axis] ? &found->second : nullptr;
  }

  void shiftAccess(Expr &access, const Streams &streams) {
    const Variable &stream = *access.variable;
    for (unsigned axis = 0; axis < stream.rank; ++axis) {
      Expr &index = access.operands[stream.rank - 1 - axis];
      const Bounds *bounds = boundsOf(streams, &stream, axis);
      if (bounds && isBoundedByExtent(index) && index.operands[1].variable == &stream &&
          index.operands[1].axis() == axis)
        index = Expr(index.operands[0]);
      shift(index, streams);
      if (bounds)
        index = clamp(bounds->shifted(std::move(index), axis), extent(stream, axis));
    }
  }

  void shiftCall(Expr &call, const Streams &streams) {
    std::map<unsigned, Window> windows;
    for (unsigned i = 0, count = call.operands.size(); i < count; ++i) {
      const auto passed = streams.find(call.operands[i].variable);
      if (!call.callee->parameters[i]->isIndexed() || passed == streams.end())
        continue;
      windows[i] = passed->second.window;
      for (const Variable *each : passed->second.variables())
        call.operands.push_back(read(*each));
    }
    if (windows.empty())
      return;
    const Function *&callee = callees[{call.callee, windows}];
    if (!callee) {
      Function copy = *call.callee;
      Streams own;
      for (const auto &[i, window] : windows)
        own[call.callee->parameters[i]] =
            Bounds::addedTo(arena, copy, *call.callee->parameters[i], window);
      shift(copy.body, own);
      callee = &arena.add(std::move(copy));
    }
    call.callee = callee;
  }

  void shift(Expr &expr, const Streams &streams) {
    if (expr.op == Op::Access || expr.op == Op::Claim)
      return shiftAccess(expr, streams);
    if (expr.op == Op::InRange && isBoundedByExtent(expr)) {
      const Expr &bound = expr.operands[1];
      shift(expr.operands[0], streams);
      if (const Bounds *bounds = boundsOf(streams, bound.variable, bound.axis()))
        expr.operands[0] = bounds->shifted(std::move(expr.operands[0]), bound.axis());
      return;
    }
    for (Expr &operand : expr.operands)
      shift(operand, streams);
    if (expr.op == Op::Call)
      shiftCall(expr, streams);
    else if (expr.op == Op::Extent)
      if (const Bounds *bounds = boundsOf(streams, expr.variable, expr.axis()))
        expr = convert(read(*bounds->extents[expr.axis()]), Scalar::Index);
  }

  Module &arena;
  std::map<std::pair<const Function *, std::map<unsigned, Window>>, const Function *> callees;
};

/// Rewrites a kernel's function, or that of one of its fused calls.
class Windower {
public:
  /// `operands` has the kernel's parameter for each of the function's, or Fusion::none.
  Windower(Module &arena, const Windowing &windowing, const Function &function,
           const std::vector<unsigned> &operands)
      : arena(arena), windowing(windowing), head(function) {
    for (unsigned i = 0; i < operands.size(); ++i)
      if (const auto window = windowing.windows.find(operands[i]);
          window != windowing.windows.end() && function.parameters[i]->isIndexed())
        addWindow(*function.parameters[i], operands[i], window->second);
    if (windowing.origin != Origin::None &&
        (function.find(Role::Instance) || function.find(Role::IndexOf)))
      shiftPositions(function);
  }

  /// The function, or one with its parameters.
  const Function &rewritten(const Function &function) {
    Function copy = function;
    copy.parameters = head.parameters;
    rename(copy.body, renaming);
    IndexShifter(arena).shift(copy.body, streams);
    copy.body.insert(copy.body.begin(), prologue.begin(), prologue.end());
    const Function &made = arena.add(std::move(copy));
    requireSound("take windows", {&made});
    return made;
  }

  /// One for each parameter that it adds.
  std::vector<WindowArgument> arguments;

private:
  void addWindow(const Variable &stream, unsigned operand, Window window) {
    const Bounds &bounds = streams[&stream] = Bounds::addedTo(arena, head, stream, window);
    for (unsigned axis = 0; axis < 4; ++axis)
      if (bounds.starts[axis])
        arguments.insert(arguments.end(),
                         {{Wanted::Start, operand, axis}, {Wanted::StreamExtent, operand, axis}});
  }

  Expr addArgument(const char *name, Scalar scalar, Wanted kind, unsigned parameter = 0) {
    arguments.push_back({kind, parameter, windowing.axis});
    return read(*head.parameters.emplace_back(&addConstant(arena, name, scalar)));
  }

  Expr coordinateInLaunch() {
    if (!head.find(Role::Instance)) {
      arguments.push_back({Wanted::Position});
      head.parameters.push_back(&arena.add(Variable{.name = "instance",
                                                    .type = {Scalar::Int, 4},
                                                    .role = Role::Instance,
                                                    .writable = false}));
    }
    const Expr own = component(read(*head.find(Role::Instance)), windowing.axis);
    if (windowing.origin == Origin::Far)
      return binary(Op::Add, convert(convert(own, Scalar::UInt), Scalar::Long),
                    addArgument("origin", Scalar::Long, Wanted::Origin));
    const Expr origin = addArgument("origin", Scalar::Int, Wanted::Origin);
    if (windowing.origin == Origin::Wrapping)
      return binary(Op::Remainder, binary(Op::Add, own, origin),
                    addArgument("positions", Scalar::Int, Wanted::LaunchExtent));
    return binary(Op::Add, own,
                  binary(Op::BitAnd, origin, integer(Scalar::Int, Windowing::nearPositions - 1)));
  }

  void shiftPositions(const Function &function) {
    const Expr coordinate = coordinateInLaunch();
    for (const Variable *parameter : function.parameters) {
      if (!isPosition(parameter->role))
        continue;
      Expr at = coordinate;
      if (parameter->source && windowing.resized.contains(function.numberOf(parameter->source))) {
        const Expr own = addArgument("resized_from", Scalar::Long, Wanted::StreamExtent,
                                     function.numberOf(parameter->source));
        at = binary(Op::Divide, binary(Op::Multiply, convert(at, Scalar::Long), own),
                    addArgument("resized_to", Scalar::Long, Wanted::LaunchExtent));
      }
      std::vector<Expr> components;
      components.reserve(4);
      for (unsigned axis = 0; axis < 4; ++axis)
        components.push_back(axis == windowing.axis ? convert(at, parameter->type.scalar)
                                                    : component(read(*parameter), axis));
      const Variable &shifted =
          arena.add(Variable{.name = parameter->name + "_in_launch", .type = parameter->type});
      renaming[parameter] = &shifted;
      prologue.push_back(
          declare(shifted, node(Op::Construct, parameter->type, std::move(components))));
    }
  }

  Module &arena;
  const Windowing &windowing;
  Function head;
  IndexShifter::Streams streams;
  Renaming renaming;
  Block prologue;
};

/// The kernel's own function only lists the operands, or is a reduction's operator.
WindowedKernel withWindowedCalls(Module &arena, Fusion &fusion, const Kernel &kernel,
                                 const Windowing &windowing) {
  WindowedKernel windowed{kernel};
  Function head = *kernel.function;
  fusion = *kernel.fusion;
  std::map<std::tuple<Wanted, unsigned, unsigned>, unsigned> added;
  std::map<std::pair<const Function *, std::vector<unsigned>>,
           std::pair<const Function *, std::vector<WindowArgument>>>
      rewritten;
  for (Fusion::Call &call : fusion.calls) {
    std::vector<unsigned> operands(call.links.size(), Fusion::none);
    for (size_t i = 0; i < call.links.size(); ++i)
      if (call.function->parameters[i]->isIndexed())
        operands[i] = call.links[i].operand;
    auto &[function, arguments] = rewritten[{call.function, operands}];
    if (!function) {
      Windower windower(arena, windowing, *call.function, operands);
      arguments = windower.arguments;
      function = arguments.empty() ? call.function : &windower.rewritten(*call.function);
    }
    call.function = function;
    for (const WindowArgument &argument : arguments) {
      const Variable &taken = *function->parameters[call.links.size()];
      Fusion::Link &link = call.links.emplace_back();
      if (argument.kind == Wanted::Position)
        continue;
      const auto [operand, isNew] = added.try_emplace(
          {argument.kind, argument.parameter, argument.axis}, head.parameters.size());
      if (isNew) {
        head.parameters.push_back(&arena.add(taken));
        windowed.arguments.push_back(argument);
      }
      link.operand = operand->second;
    }
  }
  windowed.kernel.function = &arena.add(std::move(head));
  windowed.kernel.fusion = &fusion;
  return windowed;
}

} // namespace

// Anywhere else, a stream's extent would have to fit an Index of the part's.
bool takesLongWindows(const Kernel &kernel) {
  int64_t loose = 0;
  for (const Function *function : withCallees({kernel.function}))
    forEachExpr(function->body, [&](const Expr &expr) {
      loose += (expr.op == Op::Extent) - (expr.op == Op::InRange && isBoundedByExtent(expr));
      if (expr.op == Op::Access)
        loose -= std::ranges::count_if(expr.operands, isBoundedByExtent);
    });
  return loose == 0 && !kernel.fusion;
}

WindowedKernel withWindows(Module &arena, Fusion &fusion, const Kernel &kernel,
                           const Windowing &windowing) {
  if (kernel.fusion)
    return withWindowedCalls(arena, fusion, kernel, windowing);
  std::vector<unsigned> operands(kernel.function->parameters.size());
  for (unsigned i = 0; i < operands.size(); ++i)
    operands[i] = i;
  Windower windower(arena, windowing, *kernel.function, operands);
  WindowedKernel windowed{kernel, windower.arguments};
  windowed.kernel.function = &windower.rewritten(*kernel.function);
  if (kernel.checked)
    windowed.kernel.checked = &windower.rewritten(*kernel.checked);
  return windowed;
}

} // namespace brcc
