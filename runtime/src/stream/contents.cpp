// The operations of a stream handle that move elements.
#include "base/profile.h"
#include "base/settings.h"
#include "debug/check.h"
#include "stream/state.h"

#include <algorithm>

namespace brook {

using namespace detail;

namespace {

constexpr const char *cannotRead = "cannot read into the stream";
constexpr const char *cannotWrite = "cannot write out the stream";

/// Returns whether the flags ask for an asynchronous transfer. "nocopy" needs no action, since the
/// back end chooses the fastest path for any memory.
bool parseFlags(const char *flags) {
  if (!flags)
    return false;
  std::string words = flags;
  std::ranges::replace(words, ',', ' ');
  std::istringstream in(words);
  bool async = false;
  for (std::string word; in >> word;) {
    if (word != "async" && word != "nocopy")
      fail("the flag '", word, "' is neither 'async' nor 'nocopy'");
    async = async || word == "async";
  }
  return async;
}

void requireHostMemory(const StreamState &state, const void *address) {
  if (!address && countOf(state.view) != 0)
    fail("the host pointer is null");
}

/// Whether memory of one scalar type is a likely home for another. Bytes stand for anything.
bool isCompatible(abi::Scalar host, abi::Scalar own) {
  const Component a{host, 0}, b{own, 0};
  return host == abi::Scalar::Struct || own == abi::Scalar::Struct || a.size() == 1 ||
         (a.size() == b.size() && a.isFloating() == b.isFloating());
}

void requireElementType(const StreamState &state, const abi::ElementType &type,
                        const char *holder) {
  if (!state.storage)
    fail("the stream could not be created");
  if (!sameType(type, state.type) || isBool(type) != isBool(state.type))
    fail(holder, " has elements of type ", formatType(type), ", but the stream's are ",
         formatType(state.type));
}

void requireFit(const StreamState &state, const HostRange &range) {
  requireElementType(state, range.type, "the host's range");
  if (range.count != countOf(state.view))
    fail("the host's range has ", counted(range.count, "element", "elements"),
         ", but the stream has ", countOf(state.view));
}

void copyToHost(const StreamState &state, void *destination, bool async) {
  requireHostMemory(state, destination);
  Storage &storage = state.elements();
  if (countOf(state.view) == 0)
    return;
  if (!storage.everWritten() && !state.hasPendingError())
    reportUnwritten("the host", state.describe());
  if (async)
    storage.downloadLater(state.view, destination);
  else
    storage.backend().download(state.contents(), destination, Wait::Yes);
}

/// Packed bits need the host's work after the copy, so they are never asynchronous.
void copyToRange(const StreamState &state, const HostRange &range, bool async) {
  requireFit(state, range);
  if (!range.copyBits)
    return copyToHost(state, range.address, async);
  const auto values = std::make_unique<bool[]>(range.count);
  copyToHost(state, values.get(), false);
  range.copyBits(range.address, values.get());
}

} // namespace

bool detail::admits(const stream &handle, const HostMemory &memory, BRerror transfer,
                    Overrun overrun) {
  const StreamState &state = stateOf(handle);
  // Without storage, the settings may be what failed.
  if (!state.storage)
    return true;
  const Word needed = countOf(state.view) * state.type.size;
  if (!settings().check) {
    if (overrun == Overrun::Allowed || memory.isArray || memory.bytes >= needed)
      return true;
    state.attempt(transfer, transfer == BR_ERROR_READ ? cannotRead : cannotWrite, [&] {
      fail("the host's array of ", formatType(memory.type), " has ", memory.bytes,
           " bytes, but the stream has ", needed);
    });
    return false;
  }
  const char *operation = transfer == BR_ERROR_READ ? "streamRead" : "streamWrite";
  const std::string subject = text(operation, " of the stream ", state.describe());
  if (!isCompatible(memory.type.scalar, state.type.scalar))
    reportHostError(text(subject, " is given memory of type ", memory.type.name,
                         ", and copies bytes without converting them"));
  if (memory.bytes >= needed)
    return true;
  reportHostError(
      text(subject, " needs ", needed, " bytes, but is given only ", memory.bytes,
           memory.isArray ? "; if this array starts a larger one, pass a pointer" : ""));
  state.raise(transfer, std::make_shared<Failure>(subject + " would overrun the host's memory"));
  return false;
}

void stream::read(const void *source, const char *flags, CallSite site) const {
  const Caller caller(site, "read");
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_READ, cannotRead, [&] {
    parseFlags(flags);
    requireHostMemory(state, source);
    state.upload(source);
  });
}

void stream::readRange(const HostRange &source, const char *flags, CallSite site) const {
  const Caller caller(site, "read");
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_READ, cannotRead, [&] {
    parseFlags(flags);
    requireFit(state, source);
    requireHostMemory(state, source.address);
    if (!source.copyBits)
      return state.upload(source.address);
    const auto values = std::make_unique<bool[]>(source.count);
    source.copyBits(source.address, values.get());
    state.upload(values.get());
  });
}

void stream::write(void *destination, const char *flags, CallSite site) const {
  const Caller caller(site, "write");
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_WRITE, cannotWrite,
                [&] { copyToHost(state, destination, parseFlags(flags)); });
}

void stream::writeRange(const HostRange &destination, const char *flags, CallSite site) const {
  const Caller caller(site, "write");
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_WRITE, cannotWrite,
                [&] { copyToRange(state, destination, parseFlags(flags)); });
}

void stream::copyTo(const abi::ElementType &type, void *container,
                    HostRange (*resize)(void *container, Word count), CallSite site) const {
  const Caller caller(site, "toVector");
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_WRITE, cannotWrite, [&] {
    requireElementType(state, type, "the vector");
    copyToRange(state, resize(container, countOf(state.view)), false);
  });
}

void stream::fillWith(const abi::ElementType &type, const void *value, CallSite site) const {
  const Caller caller(site, "fill");
  const StreamState &state = stateOf(*this);
  const profile::Work work("fill()", state.shape());
  state.attempt(BR_ERROR_ASSIGN, "cannot fill the stream", [&] {
    state.fill(convertedElement(type, static_cast<const std::byte *>(value), state.type));
  });
}

void stream::assign(const stream &source, CallSite site) const {
  const Caller caller(site, "assign");
  const StreamState &to = stateOf(*this);
  const StreamState &from = stateOf(source);
  from.settle(FlushCause::HostAccess);
  if (from.hasPendingError()) {
    for (const auto &failure : from.errors->pendingFailures())
      to.raise(BR_ERROR_ASSIGN, failure);
    return;
  }
  to.attempt(BR_ERROR_ASSIGN, "cannot assign to the stream", [&] {
    if (!sameType(to.type, from.type) || to.shape() != from.shape())
      fail("the source is ", from.describe());
    if (!from.elements().everWritten() && countOf(from.view) != 0)
      reportUnwritten("assign()", from.describe());
    to.copyFrom(from.contents());
  });
}

} // namespace brook
