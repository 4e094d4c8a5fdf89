// The operations of a stream handle.
#include "base/settings.h"
#include "base/shutdown.h"
#include "debug/check.h"
#include "device/devices.h"
#include "stream/state.h"

#include <algorithm>

namespace brook {

using namespace detail;

namespace {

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

/// A handle to the same elements, which `narrow` adjusts. If that throws, it has none.
template <class Narrow>
stream derive(const StreamState &parent, BRerror code, const char *operation, Narrow narrow) {
  stream handle = makeHandle(parent);
  StreamState &state = stateOf(handle);
  bool isMade = false;
  state.attempt(code, operation, [&] {
    if (!state.storage)
      fail("the stream could not be created");
    narrow(state);
    isMade = true;
  });
  if (!isMade)
    state.storage = nullptr;
  return handle;
}

/// Null if it keeps none. A program that asks also learns whether the device has room for it.
ErrorState *errorsSoFar(const StreamState &state) {
  state.settle(FlushCause::Error);
  if (state.errors && state.storage && !state.hasPendingError() && !isForkedChild())
    state.attempt(BR_ERROR_DECLARATION, "cannot create the stream",
                  [&] { state.storage->allocate(); });
  return state.errors.get();
}

template <class Index> std::array<long long, 4> widen(const Index *indices, unsigned count) {
  std::array<long long, 4> result{};
  std::copy_n(indices, count, result.begin());
  return result;
}

} // namespace

bool stream::admits(const HostMemory &memory, BRerror transfer) const {
  const StreamState &state = stateOf(*this);
  // Without storage, the settings may be what failed.
  if (!state.storage || !settings().check)
    return true;
  const char *operation = transfer == BR_ERROR_READ ? "streamRead" : "streamWrite";
  const std::string subject = text(operation, " of the stream ", state.describe());
  if (!isCompatible(memory.type.scalar, state.type.scalar))
    reportHostError(text(subject, " is given memory of type ", memory.type.name,
                         ", and copies bytes without converting them"));
  const Word needed = countOf(state.view) * state.type.size;
  if (memory.bytes >= needed)
    return true;
  reportHostError(
      text(subject, " needs ", needed, " bytes, but is given only ", memory.bytes,
           memory.isArray ? "; if this array starts a larger one, pass a pointer" : ""));
  state.raise(transfer, std::make_shared<Failure>(subject + " would overrun the host's memory"));
  return false;
}

void stream::read(const void *source, const char *flags) const {
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_READ, "cannot read into the stream", [&] {
    parseFlags(flags);
    requireHostMemory(state, source);
    state.upload(source);
  });
}

void stream::write(void *destination, const char *flags) const {
  const StreamState &state = stateOf(*this);
  state.attempt(BR_ERROR_WRITE, "cannot write out the stream", [&] {
    const bool async = parseFlags(flags);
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
  });
}

void stream::assign(const stream &source) const {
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

bool stream::isSync() const {
  const StreamState &state = stateOf(*this);
  bool idle = true;
  state.attempt(BR_ERROR_KERNEL, "cannot wait for the stream",
                [&] { idle = !state.storage || state.elements(FlushCause::Wait).isIdle(); });
  return idle;
}

void stream::finish() const {
  const StreamState &state = stateOf(*this);
  if (state.storage)
    state.attempt(BR_ERROR_KERNEL, "cannot wait for the stream",
                  [&] { state.elements(FlushCause::Wait).backend().finish(); });
}

stream stream::part(unsigned rank, const long long *start, const long long *end) const {
  return derive(stateOf(*this), BR_ERROR_DOMAIN, "cannot take a domain of the stream",
                [&](StreamState &state) {
                  Shape shape = state.shape();
                  if (rank < leastRank(shape))
                    fail("the bounds have ", counted(rank, "dimension", "dimensions"));
                  Shape origin{};
                  for (unsigned axis = 0; axis < rank; ++axis) {
                    if (start[axis] < 0 || end[axis] < start[axis] ||
                        static_cast<Word>(end[axis]) > shape[axis])
                      fail("in ", "xyzw"[axis], ", ", start[axis], " to ", end[axis],
                           " is not a range within 0 to ", shape[axis]);
                    origin[axis] = start[axis];
                    shape[axis] = end[axis] - start[axis];
                  }
                  state.view = subView(state.view, origin, shape);
                });
}

stream stream::domain(const int2 &start, const int2 &end) const {
  return part(2, widen<int>(start, 2).data(), widen<int>(end, 2).data());
}

stream stream::domain(const int3 &start, const int3 &end) const {
  return part(3, widen<int>(start, 3).data(), widen<int>(end, 3).data());
}

stream stream::domain(const int4 &start, const int4 &end) const {
  return part(4, widen<int>(start, 4).data(), widen<int>(end, 4).data());
}

stream stream::domain(const unsigned *start, const unsigned *end) const {
  if (!start || !end)
    return derive(stateOf(*this), BR_ERROR_DOMAIN, "cannot take a domain of the stream",
                  [](StreamState &) { fail("a bound is null"); });
  return part(rank(), widen(start, rank()).data(), widen(end, rank()).data());
}

stream stream::execDomain(long long count) const {
  return derive(stateOf(*this), BR_ERROR_INVALID_PARAMATER, "execDomain of the stream",
                [&](StreamState &state) {
                  if (leastRank(state.shape()) != 1)
                    fail("it must have one dimension; use the kernel's domainSize()");
                  if (count < 0)
                    fail("the count ", count, " is negative");
                  state.launchCount = count;
                });
}

BRerror stream::error() const {
  ErrorState *errors = errorsSoFar(stateOf(*this));
  return errors ? errors->take() : BR_NO_ERROR;
}

const char *stream::errorLog() const {
  ErrorState *errors = errorsSoFar(stateOf(*this));
  return errors ? errors->log() : "";
}

unsigned stream::rank() const { return stateOf(*this).rank; }

unsigned long long stream::extent(unsigned dimension) const {
  return dimension < 4 ? stateOf(*this).view.extent[dimension] : 1;
}

unsigned long long stream::size() const { return countOf(stateOf(*this).view); }

const abi::ElementType &stream::elementType() const { return stateOf(*this).type; }

Device *stream::getDevices(unsigned *count) const {
  const StreamState &state = stateOf(*this);
  if (count)
    *count = state.storage ? 1 : 0;
  return state.storage ? deviceOf(state.storage->backend()) : nullptr;
}

void stream::setProperty(const char *name, void * /*value*/) const {
  stateOf(*this).attempt(BR_ERROR_NOT_SUPPORTED, "setProperty of the stream", [&] {
    fail(needsGraphics(text("the property '", name ? name : "", "'")));
  });
}

StreamInterface *stream::operator->() const { return &stateOf(*this); }

} // namespace brook
