// All that a workload's main file needs.
#pragma once

#include "native.h"
#include "opencl.h"
#include "trial.h"

#include <brook/brook.h>

namespace bench {

template <class Element, class T, class... Extents>
brook::stream streamOf(const Array<T> &array, Extents... extents) {
  brook::stream stream = brook::stream::create<Element>(extents...);
  streamRead(stream, array.data());
  return stream;
}

inline void addBrook(Trial &trial, std::function<void()> start, std::function<void(void *)> fetch) {
  trial.add({Peer::Brook, std::move(start), [] { brook::finish(); }, std::move(fetch)});
}

inline void addBrook(Trial &trial, std::function<void()> start, brook::stream &output) {
  addBrook(trial, std::move(start), [&output](void *to) { streamWrite(output, to); });
}

} // namespace bench
