#include "queue/window.h"

#include "base/large_stack.h"

namespace brook::detail {
namespace {

const fusion::Stencil *stencilOf(const WaitingCall &waiting) {
  const fusion::Constants constants = [&](unsigned i) { return waiting.call.data(i); };
  fusion::Stencils &stencils = waiting.history->stencils;
  std::optional<const fusion::Stencil *> stencil = stencils.recall(waiting.domain.shape, constants);
  if (!stencil)
    onLargeStack([&] { stencil = stencils.study(waiting.domain.shape, constants); });
  return *stencil;
}

/// A vout's stream is replaced as a whole, once the window has run.
const StreamState *streamOf(const Call &call, unsigned parameter) {
  return call.role(parameter) == Role::Vout ? nullptr : call.stream(parameter);
}

} // namespace

const fusion::Callee &KernelHistory::callee() {
  if (!callee_)
    callee_.emplace(kernel.module.code, kernel.code, kernel.prospects(), kernel.cost);
  return *callee_;
}

unsigned WindowReader::handleNumberOf(const StreamState &state) {
  const auto [handle, isNew] = numbers_.try_emplace(&state, handles_.size());
  const unsigned number = handle->second;
  if (isNew) {
    const unsigned stream =
        numbers_.try_emplace(state.storage.get(), streams_.size()).first->second;
    if (stream == streams_.size()) {
      streams_.push_back({state.storage->shape(), false});
      handleCounts_.push_back(0);
    }
    ++handleCounts_[stream];
    handles_.push_back({&state, stream, 0});
  }
  ++handles_[number].uses;
  return number;
}

// A count that only the queue holds cannot grow, so another thread cannot make this wrong.
void WindowReader::findSurvivors(const Window &window) {
  for (const auto &[state, stream, uses] : handles_) {
    streams_[stream].outlives |=
        state->references > uses || state->storage.use_count() > handleCounts_[stream];
    streams_[stream].isWanted = state->storage.get() == window.wanted;
  }
  mayKeepProducers_ = window.mayKeepProducers;
  const Call &last = window.calls.back().call;
  for (unsigned i = 0; i < last.size(); ++i)
    if (last.role(i) == Role::Vout && numbers_.contains(last.stream(i)->storage.get()))
      mayKeepProducers_ = false;
}

std::string_view WindowReader::signatureOf(const Window &window) {
  words_.clear();
  numbers_.clear();
  handles_.clear();
  streams_.clear();
  handleCounts_.clear();
  stencils_.clear();
  const auto add = [&](const auto &words) {
    words_.insert(words_.end(), words.begin(), words.end());
  };
  const auto address = [](const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  words_.push_back(window.calls.size());
  for (const WaitingCall &waiting : window.calls) {
    const Domain &domain = waiting.domain;
    words_.push_back(address(waiting.history));
    words_.push_back(address(stencils_.emplace_back(stencilOf(waiting))));
    words_.push_back(static_cast<Word>(scanKindOf(waiting.scan)));
    for (const Shape *shape : {&domain.extent, &domain.origin, &domain.shape, &waiting.blocks})
      add(*shape);
    for (unsigned i = 0; i < waiting.call.size(); ++i)
      if (const StreamState *state = streamOf(waiting.call, i))
        words_.push_back(handleNumberOf(*state));
      else if (waiting.call.role(i) == Role::Reduce)
        words_.push_back(fusion::none);
  }
  findSurvivors(window);
  for (const auto &[state, stream, uses] : handles_) {
    const fusion::Stream &whole = streams_[stream];
    add(std::array<Word, 4>{stream, whole.outlives, whole.isWanted, state->view.offset});
    add(state->view.extent);
    add(whole.shape);
  }
  add(std::array<Word, 2>{window.kept, mayKeepProducers_});
  return {reinterpret_cast<const char *>(words_.data()), words_.size() * sizeof(Word)};
}

fusion::Sequence WindowReader::sequenceOf(const Window &window) const {
  fusion::Sequence sequence{{}, streams_, mayKeepProducers_};
  for (const WaitingCall &waiting : window.calls) {
    const Call &call = waiting.call;
    fusion::Call described{
        &waiting.history->callee(),
        {waiting.domain, std::vector<View>(call.size()), waiting.blocks, scanKindOf(waiting.scan),
         call.kernel.loopBounds.valuesOf([&](unsigned i) { return call.data(i); })},
        std::vector(call.size(), fusion::none),
        stencils_[sequence.calls.size()]};
    for (unsigned i = 0; i < call.size(); ++i)
      if (const StreamState *state = streamOf(call, i)) {
        described.streams[i] = numbers_.at(state->storage.get());
        described.work.views[i] = state->view;
      } else if (call.role(i) == Role::Reduce) {
        described.streams[i] = sequence.streams.size();
        described.work.views[i] = denseView(sequence.streams.emplace_back(oneElement).shape);
      }
    sequence.calls.push_back(std::move(described));
  }
  return sequence;
}

} // namespace brook::detail
