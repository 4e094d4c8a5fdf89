#include "capi/boundary.h"
#include "capi/modules.h"
#include "capi/streams.h"
#include "capi/types.h"

#include <brook/Algorithms.h>

namespace brook::detail::capi {
namespace {

/// Its call stands in no source file.
AnyStream unplaced(const brook_stream *given, const char *name) {
  return {handleOf(given, name), {}};
}

/// A reduce kernel or none, for the device of a result.
class Operation {
public:
  Operation(const brook_kernel *kernel, const stream &result) {
    if (kernel)
      kernel_.emplace(descriptorOf(kernel, backendOf(result)));
  }

  const KernelInterface *get() const { return kernel_ ? &*kernel_ : nullptr; }

private:
  std::optional<KernelInterface> kernel_;
};

void total(brook_total_kind kind, AnyStream input, const Destination &result) {
  switch (kind) {
  case BROOK_SUM: return computeTotal(Total::Sum, input, result);
  case BROOK_MINIMUM: return computeTotal(Total::Minimum, input, result);
  case BROOK_MAXIMUM: return computeTotal(Total::Maximum, input, result);
  case BROOK_ARGMAX: return findLargest(input, result);
  }
  fail("there is no total of the kind ", kind);
}

} // namespace
} // namespace brook::detail::capi

using namespace brook::detail;
using namespace brook::detail::capi;

brook_status brook_total(brook_total_kind kind, const brook_stream *input, const brook_type *type,
                         const brook_result *result) {
  return guarded([&] {
    const AnyStream source = unplaced(input, "the input");
    if (required(result, "the result").stream)
      return total(kind, source, result->stream->handle);
    const brook::abi::ElementType element = elementTypeOf(type);
    total(kind, source, {element, &required(static_cast<char *>(result->value), "the result")});
  });
}

brook_status brook_scan(const brook_stream *input, const brook_stream *output,
                        const brook_kernel *operation, const void *first) {
  return guarded([&] {
    const brook::stream &from = handleOf(input, "the input"), &to = handleOf(output, "the output");
    const Operation folding(&required(operation, "the operation"), to);
    if (!first)
      return brook::inclusiveScan(from, to, *folding.get(), {});
    const Caller caller({}, "exclusiveScan");
    exclusiveScan(from, to, *folding.get(), FirstValue{stateOf(from).type, first});
  });
}

brook_status brook_compact(const brook_stream *values, const brook_stream *flags,
                           brook_stream *kept) {
  return guarded([&] {
    brook::compact(handleOf(values, "the stream of values"), handleOf(flags, "the stream of flags"),
                   handleOf(kept, "the result"), {});
  });
}

brook_status brook_sort(const brook_stream *keys, const brook_stream *values,
                        const brook_stream *sorted_keys, const brook_stream *sorted_values) {
  return guarded([&] {
    const brook::stream &from = handleOf(keys, "the stream of keys"),
                        &to = handleOf(sorted_keys, "the result for the keys");
    if (!values && !sorted_values)
      return brook::sort(from, to, {});
    brook::sortByKey(from, handleOf(values, "the stream of values"), to,
                     handleOf(sorted_values, "the result for the values"), {});
  });
}

brook_status brook_reduce_by_key(const brook_stream *keys, const brook_stream *values,
                                 brook_stream *unique_keys, brook_stream *totals,
                                 const brook_kernel *operation) {
  return guarded([&] {
    const brook::stream &result = handleOf(totals, "the result for the totals");
    foldByKey(unplaced(keys, "the stream of keys"), handleOf(values, "the stream of values"),
              handleOf(unique_keys, "the result for the keys"), result,
              Operation(operation, result).get());
  });
}

brook_status brook_scan_by_key(const brook_stream *keys, const brook_stream *values,
                               const brook_stream *output, const brook_kernel *operation) {
  return guarded([&] {
    const brook::stream &result = handleOf(output, "the output");
    scanByKey(unplaced(keys, "the stream of keys"), handleOf(values, "the stream of values"),
              result, Operation(operation, result).get());
  });
}

brook_status brook_lower_bound(const brook_stream *sorted, const brook_stream *queries,
                               const brook_stream *indices) {
  return guarded([&] {
    findLowerBounds(unplaced(sorted, "the stream of keys"),
                    handleOf(queries, "the stream of queries"), handleOf(indices, "the result"));
  });
}
