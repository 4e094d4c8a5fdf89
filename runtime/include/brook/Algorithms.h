// Scan, compaction and sort. Each takes a stream's elements in row-major order, runs on its
// result's device, and may write to a stream that it reads.
#ifndef BROOK_ALGORITHMS_H
#define BROOK_ALGORITHMS_H

#include "KernelInterface.h"

namespace brook {

namespace detail {

/// A scan's first value, before it has the type of the elements.
struct FirstValue {
  const abi::ElementType &type;
  const void *data;
};

void exclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   const FirstValue &first);

} // namespace detail

/// output[i] folds input[0] to input[i] with a reduce kernel.
void inclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   detail::CallSite site = detail::CallSite::here());

/// output[i] folds `first` and then input[0] to input[i - 1]. `first` is an element, or a number
/// for every component of one.
template <class T>
void exclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   const T &first, detail::CallSite site = detail::CallSite::here()) {
  const detail::Caller caller(site, "exclusiveScan");
  detail::exclusiveScan(input, output, operation, {detail::ElementOf<T>::type, &first});
}

/// Resizes `kept` to hold just the values whose flag is not zero, in order. Returns their number.
unsigned long long compact(const stream &values, const stream &flags, const stream &kept,
                           detail::CallSite site = detail::CallSite::here());

/// Sorts integer or floating-point scalars into ascending order.
void sort(const stream &keys, const stream &sorted,
          detail::CallSite site = detail::CallSite::here());
inline void sort(const stream &keys, detail::CallSite site = detail::CallSite::here()) {
  sort(keys, keys, site);
}

/// Each value goes where its key goes. Equal keys keep their order.
void sortByKey(const stream &keys, const stream &values, const stream &sortedKeys,
               const stream &sortedValues, detail::CallSite site = detail::CallSite::here());
inline void sortByKey(const stream &keys, const stream &values,
                      detail::CallSite site = detail::CallSite::here()) {
  sortByKey(keys, values, keys, values, site);
}

} // namespace brook

#endif
