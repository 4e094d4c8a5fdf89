// Sorting and compaction, which move elements without computing on them.
#include "base/profile.h"
#include "base/settings.h"
#include "debug/verify.h"
#include "library/operation.h"
#include "queue/submit.h"
#include "reference/backend.h"

#include <brook/Algorithms.h>

namespace brook {
namespace detail {
namespace {

using Reordering = Pairs (Backend::*)(const Pairs &, abi::Scalar);

Pairs reorder(const char *name, Reordering reordering, Backend &backend, const Pairs &given,
              abi::Scalar keyType) {
  const Pairs pairs = pairsOn(backend, given);
  Pairs result = (backend.*reordering)(pairs, keyType);
  if (settings().profile)
    profile::count({profile::Activity::Kernel, name},
                   pairs.keys.bytes() + result.keys.bytes() + 2 * result.values.bytes());
  if (Backend &host = referenceBackend(); settings().verify && &host != &backend) {
    const Pairs expected = (host.*reordering)(pairsOn(host, pairs), keyType);
    recordVerdict(name, backend,
                  holdSameBytes(expected.keys, result.keys) &&
                      holdSameBytes(expected.values, result.values));
  }
  return result;
}

/// `values` may be null.
void sortInto(const StreamState &keys, const StreamState *values, const StreamState &sortedKeys,
              const StreamState *sortedValues) {
  requireScalars(keys, "the keys");
  requireLike(sortedKeys, "the sorted keys", keys, "the keys");
  requireCountable(keys);
  if (countOf(keys.view) == 0)
    return;
  const Pairs sorted =
      reorder("sort", &Backend::sort, sortedKeys.storage->backend(),
              {keys.contents(), values ? values->contents() : Region{}}, keys.type.scalar);
  adopt(sortedKeys, sorted.keys);
  if (values)
    adopt(*sortedValues, sorted.values);
}

} // namespace
} // namespace detail

void sort(const stream &keys, const stream &sorted, detail::CallSite site) {
  const detail::Caller caller(site, "sort");
  using namespace detail;
  settle({&keys});
  runOperation("sort", {&keys}, {&sorted},
               [&] { sortInto(stateOf(keys), nullptr, stateOf(sorted), nullptr); });
}

void sortByKey(const stream &keys, const stream &values, const stream &sortedKeys,
               const stream &sortedValues, detail::CallSite site) {
  const detail::Caller caller(site, "sortByKey");
  using namespace detail;
  settle({&keys, &values});
  runOperation("sortByKey", {&keys, &values}, {&sortedKeys, &sortedValues}, [&] {
    requireSameShape(stateOf(values), "the values", stateOf(keys), "the keys");
    requireLike(stateOf(sortedValues), "the sorted values", stateOf(values), "the values");
    sortInto(stateOf(keys), &stateOf(values), stateOf(sortedKeys), &stateOf(sortedValues));
  });
}

unsigned long long compact(const stream &values, const stream &flags, const stream &kept,
                           detail::CallSite site) {
  const detail::Caller caller(site, "compact");
  using namespace detail;
  Word count = 0;
  const std::optional<Pairs> narrowed = narrowFlags(flags, values);
  if (!narrowed)
    settle({&values, &flags});
  runOperation("compact", {&values, &flags}, {&kept}, [&] {
    const StreamState &source = stateOf(values);
    StreamState &result = stateOf(kept);
    requireScalars(stateOf(flags), "the flags");
    requireSameShape(stateOf(flags), "the flags", source, "the values");
    requireCountable(source);
    requireSameType(result, "the result", source, "the values");
    requireResizable(result, "the result");
    Backend &backend = result.storage->backend();
    Region items =
        countOf(source.view) == 0 ? allocateRegion(backend, rowOf(0), source.type.size)
        : narrowed
            ? reorder("compact", &Backend::compact, backend, *narrowed, abi::Scalar::UChar).values
            : reorder("compact", &Backend::compact, backend,
                      {stateOf(flags).contents(), source.contents()}, stateOf(flags).type.scalar)
                  .values;
    count = countOf(items.view);
    resize(result, std::move(items));
  });
  return count;
}

} // namespace brook
