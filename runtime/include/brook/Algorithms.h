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
void inclusiveScan(const stream &input, const stream &output, const KernelInterface &operation);

/// output[i] folds `first` and then input[0] to input[i - 1]. `first` is an element, or a number
/// for every component of one.
template <class T>
void exclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   const T &first) {
  detail::exclusiveScan(input, output, operation, {detail::ElementOf<T>::type, &first});
}

/// Resizes `kept` to hold just the values whose flag is not zero, in order. Returns their number.
unsigned long long compact(const stream &values, const stream &flags, const stream &kept);

/// Sorts integer or floating-point scalars into ascending order.
void sort(const stream &keys, const stream &sorted);
inline void sort(const stream &keys) { sort(keys, keys); }

/// Each value goes where its key goes. Equal keys keep their order.
void sortByKey(const stream &keys, const stream &values, const stream &sortedKeys,
               const stream &sortedValues);
inline void sortByKey(const stream &keys, const stream &values) {
  sortByKey(keys, values, keys, values);
}

} // namespace brook

#endif
