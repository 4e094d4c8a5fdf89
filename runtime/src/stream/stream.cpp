// The operations of a stream handle that move no elements.
#include "base/profile.h"
#include "base/shutdown.h"
#include "device/devices.h"
#include "stream/state.h"

#include <algorithm>

namespace brook {

using namespace detail;

namespace {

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

// A handle that a function returned may name that function's last line, so the handles vote. A tie
// goes to the later one, since an output is more often a variable.
CallSite detail::callSiteOf(std::initializer_list<const stream *> parameters) {
  CallSite best{};
  if (!profile::isOn())
    return best;
  std::ptrdiff_t mostVotes = 0;
  for (const stream *each : parameters) {
    const std::ptrdiff_t votes = std::ranges::count_if(parameters, [&](const stream *other) {
      return other->site_.file && other->site_.line == each->site_.line;
    });
    if (votes >= mostVotes) {
      best = each->site_;
      mostVotes = votes;
    }
  }
  return best;
}

bool stream::isSync() const {
  const StreamState &state = stateOf(*this);
  bool idle = true;
  state.attempt(BR_ERROR_KERNEL, "cannot wait for the stream",
                [&] { idle = !state.storage || state.elements(FlushCause::Wait).isIdle(); });
  return idle;
}

void stream::finish(CallSite site) const {
  const Caller caller(site, "finish");
  const StreamState &state = stateOf(*this);
  if (state.storage)
    state.attempt(BR_ERROR_KERNEL, "cannot wait for the stream",
                  [&] { state.elements(FlushCause::Wait).backend().finish(); });
}

stream stream::part(unsigned rank, const long long *start, const long long *end,
                    CallSite site) const {
  stream view = derive(stateOf(*this), BR_ERROR_DOMAIN, "cannot take a domain of the stream",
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
  view.site_ = site;
  return view;
}

stream stream::domain(const int2 &start, const int2 &end, CallSite site) const {
  return part(2, widen<int>(start, 2).data(), widen<int>(end, 2).data(), site);
}

stream stream::domain(const int3 &start, const int3 &end, CallSite site) const {
  return part(3, widen<int>(start, 3).data(), widen<int>(end, 3).data(), site);
}

stream stream::domain(const int4 &start, const int4 &end, CallSite site) const {
  return part(4, widen<int>(start, 4).data(), widen<int>(end, 4).data(), site);
}

stream stream::domain(const unsigned *start, const unsigned *end, CallSite site) const {
  if (!start || !end)
    return derive(stateOf(*this), BR_ERROR_DOMAIN, "cannot take a domain of the stream",
                  [](StreamState &) { fail("a bound is null"); });
  return part(rank(), widen(start, rank()).data(), widen(end, rank()).data(), site);
}

stream stream::execDomain(long long count, CallSite site) const {
  stream view = derive(stateOf(*this), BR_ERROR_INVALID_PARAMATER, "execDomain of the stream",
                       [&](StreamState &state) {
                         if (leastRank(state.shape()) != 1)
                           fail("it must have one dimension; use the kernel's domainSize()");
                         if (count < 0)
                           fail("the count ", count, " is negative");
                         state.launchCount = count;
                       });
  view.site_ = site;
  return view;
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
