#include "codegen/lower/Entry.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;
using Kind = Stmt::Kind;
using Passed = EntryArgument::Kind;
using What = WorkItemQuery::What;

/// The least room for arguments that OpenCL promises.
constexpr uint64_t argumentBytes = 1024;

/// A kernel's symbol is visible to the driver's linker, so it must be short.
std::string stemOf(const Kernel &kernel) { return kernel.function->name.substr(0, 100); }

} // namespace

Entry::Entry(Module &arena, const Kernel &kernel, Bodies bodies, const Schedule &schedule,
             const Target &target)
    : Builder(arena, cat(stemOf(kernel), '_', labelOf(schedule))), kernel(kernel),
      parameters(kernel.function->parameters), bodies(bodies), schedule(schedule), target(target),
      block(arena.records.emplace_back(
          Record{.name = stemOf(kernel) + "_arguments", .synthetic = true})),
      blockVariable(arena.add(Variable{
          .name = "args", .type = Type(block), .role = Role::Arguments, .writable = false})),
      buffers(parameters.size()), windows(parameters.size()) {
  function.isEntry = true;
  function.parameters.push_back(&blockVariable);
  lowered.arguments.push_back({Passed::Block});
  for (unsigned i = 0; i < parameters.size(); ++i) {
    const Variable &each = *parameters[i];
    if (!each.isInput() && !each.isOutput() && !each.isIndexed() && each.role != Role::Reduce)
      continue;
    Variable &buffer = addBuffer(each.name + (each.isIndexed() ? "_data" : ""), each.type,
                                 each.writable, {Passed::Operand, i});
    buffer.unaliased = each.role == Role::Gather || kernel.isReduction();
    buffers[i] = &buffer;
    function.outlinesGathers |= each.isInput() && !each.type.isScalar();
  }
  if (schedule.task == Task::Scan)
    buffers.push_back(&addBuffer("carries", kernel.function->find(Role::Reduce)->type, false,
                                 {Passed::Operand, static_cast<unsigned>(parameters.size())}));
  if (bodies.element->effects.reports)
    log = &addBuffer("log_words", Scalar::UInt, true, {Passed::Log});
  for (unsigned i = 0; i < parameters.size(); ++i)
    if (parameters[i]->isIndexed())
      declareWindow(i);
}

Lowered Entry::complete() {
  padBlockTo(block.alignment);
  lowered.blockSize = block.size;
  lowered.blockInBuffer = block.size + 8 * (function.parameters.size() - 1) > argumentBytes;
  if (lowered.blockInBuffer)
    blockVariable.space = Space::Global;
  lowered.entry = &finish();
  return std::move(lowered);
}

Variable &Entry::addBuffer(std::string name, Type type, bool writable, EntryArgument passed) {
  Variable &buffer = arena.add(Variable{.name = std::move(name),
                                        .type = std::move(type),
                                        .role = Role::Buffer,
                                        .writable = writable,
                                        .rank = 1});
  function.parameters.push_back(&buffer);
  lowered.arguments.push_back(passed);
  return buffer;
}

void Entry::declareWindow(unsigned parameter) {
  const Variable &model = *parameters[parameter];
  Expr window = node(Op::Window, model.type, {offsetOf(parameter), zero(Scalar::ULong)});
  window.variable = buffers[parameter];
  if (schedule.checked && model.writable)
    window.operands[1] = argument(
        parameter, "owners", [=](const Step &step) { return step.operands[parameter].owners; },
        Scalar::ULong);
  for (unsigned axis = 0; axis < model.rank; ++axis)
    window.operands.push_back(extentOf(parameter, axis));
  for (unsigned axis = 1; axis < model.rank; ++axis)
    window.operands.push_back(strideOf(parameter, axis));
  windows[parameter] = &arena.add(Variable{.name = model.name,
                                           .type = model.type,
                                           .role = model.role,
                                           .writable = model.writable,
                                           .rank = model.rank});
  emit(declare(*windows[parameter], std::move(window)));
}

// Not every driver counts padding that is left unsaid.
void Entry::padBlockTo(uint64_t alignment) {
  uint64_t end =
      block.fields.empty() ? 0 : block.fields.back().offset + block.fields.back().type.size();
  Type padding(Scalar::UChar);
  padding.extents = {static_cast<uint32_t>(roundUp(end, alignment) - end)};
  if (padding.count() != 0)
    block.add("padding", std::move(padding));
}

Expr Entry::field(unsigned operand, const std::string &name, Type type, Quantity value) {
  auto [known, isNew] = fieldNumbers.try_emplace({operand, name});
  bool isIndex = type == Scalar::Index;
  if (isNew) {
    if (isIndex)
      type = schedule.wide ? Scalar::Long : Scalar::Int;
    padBlockTo(type.alignment());
    known->second = block.fields.size();
    block.add(operand == noOperand ? name
                                   : cat(parameters[operand]->name, name.empty() ? "" : "_", name),
              type);
    uint64_t offset = block.fields.back().offset;
    if (value)
      lowered.sizes.push_back({offset, type.size(), std::move(value)});
    else
      lowered.constants.push_back({offset, type.size(), operand});
  }
  Expr found = ir::field(read(blockVariable), known->second);
  return isIndex ? convert(std::move(found), Scalar::Index) : found;
}

Number Entry::offsetOf(unsigned operand) {
  return argument(operand, "offset",
                  [=](const Step &step) { return step.operands[operand].view.offset; });
}

Number Entry::extentOf(unsigned operand, unsigned axis) {
  return argument(operand, cat("size_", "xyzw"[axis]),
                  [=](const Step &step) { return step.operands[operand].view.extent[axis]; });
}

Number Entry::strideOf(unsigned operand, unsigned axis) {
  if (axis == 0)
    return 1;
  return argument(operand, cat("stride_", "xyzw"[axis]),
                  [=](const Step &step) { return step.operands[operand].view.stride[axis - 1]; });
}

// NVIDIA's get_global_id wraps at 2^32. A range is split by offsets only in y and z.
Number Entry::itemNumber(unsigned axis) {
  if (!schedule.wide || axis != 0)
    return workItem(What::InLaunch, axis);
  return workItem(What::Group, 0) * workItem(What::GroupSize, 0) + workItem(What::InGroup, 0);
}

Expr Entry::uniformArgument(unsigned parameter) {
  return windows[parameter] ? read(*windows[parameter])
                            : field(parameter, "", parameters[parameter]->type, {});
}

Expr Entry::element(unsigned operand, const Number &offset) const {
  return access(*buffers[operand], {offset});
}

unsigned Entry::addWords(std::string name) {
  auto operand = static_cast<unsigned>(buffers.size());
  buffers.push_back(&addBuffer(std::move(name), Scalar::UInt, true, {Passed::Operand, operand}));
  return operand;
}

void Entry::openLog(const std::function<Number()> &element) {
  if (log)
    emit(statement(Kind::OpenLog, {read(*log), element().as(Scalar::ULong)}));
}

// Such a driver counts all of a work-item's turns together, so a last loop then ends early too.
void Entry::watchForCutLoops() {
  if (!target.faults.limitsTurns)
    return;
  Variable &words = addBuffer("cut_short", Scalar::Int, true, {Passed::Watch});
  words.isVolatile = true;
  Number turn = variable("turn", Number(0));
  loopWhile(turn < Number(access(words, {Number(1)})).as(Scalar::Index) + 2,
            [&] { set(turn, turn + 1); });
  when(turn < 2, [&] { set(access(words, {Number(0)}), integer(Scalar::Int, 1)); });
}

Expr Entry::loadRun(unsigned operand, const Number &first, unsigned count) {
  return loadRun(element(operand, first), count);
}

void Entry::storeRun(unsigned operand, const Number &first, const Expr &array) {
  storeRun(element(operand, first), array);
}

std::vector<Expr> Entry::lanesAt(unsigned operand, const Expr &offsets, unsigned width) const {
  std::vector<Expr> scalars;
  for (ScalarAt member : scalarsOf(buffers[operand]->type)) {
    scalars.push_back(
        node(Op::LoadLanes, Type(member.scalar, width), {offsets, Number(member.offset)}));
    scalars.back().variable = buffers[operand];
  }
  return scalars;
}

void Entry::storeLanes(unsigned operand, const Number &first, const std::vector<Expr> &scalars,
                       const Number &bypassesCache) {
  Stmt store = statement(Kind::StoreLanes, {element(operand, first)});
  store.operands.insert(store.operands.end(), scalars.begin(), scalars.end());
  Stmt bypassing = store;
  bypassing.payload = BypassesCache{};
  when(bypassesCache, [&] { emit(bypassing); }, [&] { emit(store); });
}

void Entry::prefetch(unsigned operand, const Number &first, unsigned count, const Number &bytes) {
  for (uint64_t byte = 0; byte < count * buffers[operand]->type.size(); byte += cacheLineBytes)
    emit(statement(Kind::Prefetch, {element(operand, first), bytes + byte}));
}

Number Entry::bypassesCache() {
  return flag("bypasses_cache", [](const Step &step) { return step.bypassesCache; });
}

// Every buffer starts at a multiple of the size of OpenCL's widest vector.
Number Entry::mayBypassCache(unsigned operand, const Number &first) {
  const Type &type = buffers[operand]->type;
  uint64_t alignment = cacheLineBytes;
  for (ScalarAt member : scalarsOf(type))
    alignment = std::max<uint64_t>(alignment, laneCount * sizeOf(member.scalar));
  return let("bypasses", bypassesCache() && equal(first * type.size() % alignment, 0));
}

} // namespace brcc::lowering
