#include "queue/fused_launch.h"

#include "debug/verify.h"
#include "launch/execute.h"
#include "launch/run.h"
#include "launch/vout.h"
#include "support/Text.h"

#include <algorithm>

namespace brook::detail {

using Use = fusion::Operand::Use;

FusedLaunch::FusedLaunch(Backend &backend, const Kernel &kernel, const fusion::Group &group,
                         const Window &window)
    : backend_(backend), group_(group), operands_(group.recipe.operands), window_(window),
      launch_{kernel, group.domain, std::vector<Binding>(kernel.parameters.size()), group.blocks,
              window.calls[group.recipe.members.size() - 1].scan} {}

const StreamState *FusedLaunch::streamOf(unsigned operand) const {
  return callOf(operands_[operand]).stream(operands_[operand].parameter);
}

bool FusedLaunch::isWritten(unsigned operand) const {
  return operands_[operand].use == Use::Stored ||
         launch_.kernel.parameters[operand].role == Role::Scatter;
}

bool FusedLaunch::takesPieces(unsigned operand) const {
  return group_.parts > 1 && operands_[operand].use == Use::Stored &&
         callOf(operands_[operand]).kernel.code.isReduction();
}

Region FusedLaunch::resultOf(unsigned operand, bool isCopy) const {
  const StreamState *state = streamOf(operand);
  if (!state || group_.fresh.contains(operand))
    return allocateRegion(backend_, state ? state->shape() : oneElement,
                          launch_.kernel.parameters[operand].type.size);
  if (isCopy) {
    const Region whole = state->storage->contents(denseView(state->storage->shape()));
    return {cloneRegion(backend_, whole).buffer, state->view, whole.elementSize};
  }
  const bool overwrites =
      operands_[operand].use == Use::Stored && group_.domain.extent == group_.domain.shape;
  return overwrites ? state->storage->destination(state->view) : state->contents();
}

void FusedLaunch::bind(bool toCopies) {
  for (unsigned i = 0; i < launch_.bindings.size(); ++i) {
    const Parameter &parameter = launch_.kernel.parameters[i];
    auto &[region, constant] = launch_.bindings[i];
    if (parameter.role == Role::Constant)
      constant =
          i < operands_.size() ? callOf(operands_[i]).data(operands_[i].parameter) : &hiddenZero;
    else if (!parameter.isPassedByCaller || parameter.role == Role::Vout)
      continue;
    else if (operands_[i].use == Use::Computed)
      region = {backend_.allocate(parameter.type.size), denseView(group_.domain.shape), 0};
    else if (takesPieces(i))
      region = allocateRegion(backend_, {group_.parts, countOf(group_.blocks), 1, 1},
                              parameter.type.size);
    else
      region = isWritten(i) ? resultOf(i, toCopies) : streamOf(i)->contents();
  }
}

bool FusedLaunch::changesItsInput() const {
  for (unsigned i = 0; i < operands_.size(); ++i)
    if (isWritten(i) &&
        (operands_[i].use != Use::Stored ||
         std::ranges::count(launch_.bindings, launch_.bindings[i].region.buffer,
                            [](const Binding &each) { return each.region.buffer; }) > 1))
      return true;
  return false;
}

// Each piece is a subtree of its row's, so the totals fold as the rest of that tree.
Region FusedLaunch::foldPieces(unsigned operand, bool isCopy) const {
  const Call &call = callOf(operands_[operand]);
  const Region &totals = launch_.bindings[operand].region;
  const Shape shape = totals.view.extent;
  Launch launch{
      call.kernel, {shape, {}, shape}, std::vector<Binding>(call.size()), {1, shape[1], 1, 1}};
  for (unsigned i = 0; i < call.size(); ++i)
    launch.bindings[i] = {call.role(i) == Role::Input ? totals : Region{}, call.data(i)};
  Region &result = launch.bindings[operands_[operand].parameter].region = resultOf(operand, isCopy);
  execute(backend_, launch);
  return result;
}

void FusedLaunch::commit(unsigned operand) {
  const Region result =
      takesPieces(operand) ? foldPieces(operand, false) : launch_.bindings[operand].region;
  const StreamState *state = streamOf(operand);
  if (!state) {
    const void *variable = callOf(operands_[operand]).data(operands_[operand].parameter);
    return backend_.download(result, const_cast<void *>(variable), Wait::UnlessInterrupted);
  }
  if (state->storage->isWhole(state->view))
    state->storage->replace(result.buffer);
  state->storage->markWritten();
}

void FusedLaunch::run() {
  bind(false);
  std::optional<Call> pushing;
  for (unsigned i = 0; i < operands_.size(); ++i)
    if (launch_.kernel.parameters[i].role == Role::Vout)
      (pushing ? *pushing : pushing.emplace(launch_.kernel))
          .pass(i, callOf(operands_[i]).stream(operands_[i].parameter));
  try {
    pushing ? executeWithVouts(*pushing, backend_, launch_) : execute(backend_, launch_);
  } catch (const std::exception &) {
    if (!launch_.isUnderWay || !changesItsInput())
      throw;
    for (size_t i = 0; i < group_.recipe.members.size(); ++i)
      deliverCurrentError(window_.calls[i].call);
    return;
  }
  for (unsigned i = 0; i < operands_.size(); ++i)
    try {
      if (isWritten(i))
        commit(i);
    } catch (const std::exception &) {
      deliverCurrentError(callOf(operands_[i]));
    }
  if (pushing)
    commitVouts(*pushing, launch_);
}

std::string FusedLaunch::differenceIn(unsigned operand, const Bytes &fused) const {
  const Call &call = callOf(operands_[operand]);
  const Parameter &parameter = call.kernel.parameters[operands_[operand].parameter];
  const StreamState *state = streamOf(operand);
  const auto *variable = static_cast<const std::byte *>(call.data(operands_[operand].parameter));
  const Bytes alone =
      state ? downloaded(state->contents()) : Bytes(variable, variable + parameter.type.size);
  return differenceWhenFused(call.kernel, operands_[operand].parameter,
                             state ? state->shape() : oneElement, alone, fused);
}

// Scatters may race, so they are not compared.
void FusedLaunch::verify() {
  bind(true);
  execute(backend_, launch_);
  std::map<unsigned, Bytes> results;
  for (unsigned i = 0; i < operands_.size(); ++i)
    if (operands_[i].use == Use::Stored)
      results[i] = downloaded(takesPieces(i) ? foldPieces(i, true) : launch_.bindings[i].region);
  const size_t count = group_.recipe.members.size();
  for (size_t i = 0; i < count; ++i)
    runAlone(window_.calls[i]);
  std::string difference;
  for (const auto &[operand, fused] : results)
    try {
      if (difference.empty())
        difference = differenceIn(operand, fused);
    } catch (const std::exception &) {
      deliverCurrentError(callOf(operands_[operand]));
    }
  recordFusedVerdict(formatCalls(kernelsOf(window_, count)), backend_, difference);
}

std::string formatCalls(const std::vector<const Kernel *> &kernels) {
  std::vector<std::string> runs;
  for (auto first = kernels.begin(), end = first; first != kernels.end(); first = end) {
    const Kernel &kernel = **first;
    end = std::find_if(first, kernels.end(), [&](const Kernel *each) { return each != &kernel; });
    runs.push_back(text(end - first > 1 ? text(end - first, " times ") : "", kernel.name,
                        kernel.line == 0 ? "" : text(" (", kernel.file, ':', kernel.line, ')')));
  }
  return brcc::join(runs);
}

std::vector<const Kernel *> kernelsOf(const Window &window, size_t count) {
  std::vector<const Kernel *> kernels(count);
  for (size_t i = 0; i < count; ++i)
    kernels[i] = &window.calls[i].call.kernel;
  return kernels;
}

} // namespace brook::detail
