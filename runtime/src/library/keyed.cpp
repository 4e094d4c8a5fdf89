// reduceByKey and inclusiveScanByKey.
#include "base/profile.h"
#include "base/settings.h"
#include "debug/compare.h"
#include "debug/verify.h"
#include "launch/call.h"
#include "launch/execute.h"
#include "library/operation.h"
#include "library/total_kernels.h"
#include "reference/backend.h"

namespace brook::detail {
namespace {

const Kernel &operationFor(const StreamState &values, const KernelInterface *given) {
  if (given) {
    const Kernel &kernel = kernelOf(given->descriptor(&values.type));
    requireBinaryOperator(kernel, values.type);
    return kernel;
  }
  if (values.type.scalar > abi::Scalar::Double)
    fail("the values (", values.describe(),
         ") have no sum of their own type; pass a reduce kernel");
  return foldKernel(Total::Sum, values.type.scalar, values.type.width);
}

/// Allows what BRT_VERIFY allows a scan with this operation.
void verifyFold(const Backend &device, KeyedFold fold, const Pairs &actual) {
  Backend &host = referenceBackend();
  fold.pairs = pairsOn(host, fold.pairs);
  const auto resultsIn = [&](const Pairs &pairs) {
    Results results(2);
    results[*findParameter(fold.operation, Role::Reduce)] = downloaded(pairs.values);
    return results;
  };
  const Pairs exact = host.foldRuns(fold, {}).pairs;
  const Launch launch = fold.asLaunch();
  Expectation expected{launch, device, resultsIn(exact)};
  if (!device.keepsDenormals())
    expected.flushed = resultsIn(host.foldRuns(fold, {.flushesDenormals = true}).pairs);
  const auto [difference, leeways] = compareResults(expected, resultsIn(actual));
  recordVerdict(fold.name(), device, holdSameBytes(exact.keys, actual.keys) && !difference,
                leeways);
}

Pairs foldRuns(Backend &backend, const StreamState &keys, const StreamState &values,
               const KernelInterface *given, bool scans) {
  if (keys.type.scalar == abi::Scalar::Struct)
    fail("the keys (", keys.describe(), ") must be numbers or vectors");
  requireCountable(keys);
  const Kernel &operation = operationFor(values, given);
  if (countOf(keys.view) == 0)
    return {allocateRegion(backend, rowOf(0), keys.type.size),
            allocateRegion(backend, rowOf(0), values.type.size)};
  const KeyedFold fold{operation, pairsOn(backend, {keys.contents(), values.contents()}),
                       keys.type.scalar, scans};
  const FoldedRuns folded = backend.foldRuns(fold, configuredMode());
  if (settings().profile)
    profile::count({profile::Activity::Kernel, fold.name()},
                   fold.pairs.keys.bytes() + fold.pairs.values.bytes() + folded.pairs.keys.bytes() +
                       folded.pairs.values.bytes());
  publish(fold.asLaunch(), folded.log);
  if (settings().verify && &backend != &referenceBackend())
    verifyFold(backend, fold, folded.pairs);
  return folded.pairs;
}

} // namespace

Word foldByKey(AnyStream input, const stream &values, const stream &uniqueKeys,
               const stream &totals, const KernelInterface *operation) {
  const Caller caller(input.site, "reduceByKey");
  const stream &keys = input.handle;
  Word runs = 0;
  settle({&keys, &values});
  runOperation("reduceByKey", {&keys, &values}, {&uniqueKeys, &totals}, [&] {
    StreamState &firsts = stateOf(uniqueKeys), &folds = stateOf(totals);
    requireSameShape(stateOf(values), "the values", stateOf(keys), "the keys");
    requireSameType(firsts, "the unique keys", stateOf(keys), "the keys");
    requireSameType(folds, "the totals", stateOf(values), "the values");
    requireResizable(firsts, "the result for the keys");
    requireResizable(folds, "the result for the totals");
    if (&firsts == &folds)
      fail("the unique keys and the totals are the same stream");
    const Pairs results =
        foldRuns(folds.storage->backend(), stateOf(keys), stateOf(values), operation, false);
    Region firstKeys = denseOn(firsts.storage->backend(), results.keys);
    runs = countOf(results.values.view);
    resize(firsts, std::move(firstKeys));
    resize(folds, results.values);
  });
  return runs;
}

void scanByKey(AnyStream input, const stream &values, const stream &output,
               const KernelInterface *operation) {
  const Caller caller(input.site, "inclusiveScanByKey");
  const stream &keys = input.handle;
  settle({&keys, &values});
  runOperation("inclusiveScanByKey", {&keys, &values}, {&output}, [&] {
    const StreamState &result = stateOf(output);
    requireSameShape(stateOf(values), "the values", stateOf(keys), "the keys");
    requireLike(result, "the output", stateOf(values), "the values");
    const Pairs results =
        foldRuns(result.storage->backend(), stateOf(keys), stateOf(values), operation, true);
    if (countOf(result.view) != 0)
      adopt(result, results.values);
  });
}

} // namespace brook::detail
