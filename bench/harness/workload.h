// All that a workload's main file needs.
#pragma once

#include "native.h"
#include "opencl.h"
#include "python.h"
#include "trial.h"

#include <brook/brook.h>

namespace bench {

template <class Element, class T, class... Extents>
brook::stream streamOf(const Array<T> &array, Extents... extents) {
  brook::stream stream = brook::stream::create<Element>(extents...);
  streamRead(stream, array.data());
  return stream;
}

template <class T> brook::stream newStream(const Extents &extents) {
  switch (extents.size()) {
  case 1: return brook::stream::create<T>(extents[0]);
  case 2: return brook::stream::create<T>(extents[0], extents[1]);
  default: return brook::stream::create<T>(extents[0], extents[1], extents[2]);
  }
}

/// A stream of the array's own type and shape.
template <class T> brook::stream streamOf(const Array<T> &array) {
  brook::stream stream = newStream<T>(array.extents);
  streamRead(stream, array.data());
  return stream;
}

inline void addBrook(Trial &trial, std::function<void()> start, std::function<void(void *)> fetch) {
  trial.add({Peer::Brook, {std::move(start), [] { brook::finish(); }}, std::move(fetch)});
}

inline void addBrook(Trial &trial, std::function<void()> start, const brook::stream &output) {
  addBrook(trial, std::move(start), [output](void *to) { streamWrite(output, to); });
}

/// A peer that is Brook too. Such peers share their output, so each runs again before it is read.
inline void addBrookPeer(Trial &trial, Peer peer, const std::function<void()> &start,
                         const brook::stream &output) {
  trial.add({peer, {start, [] { brook::finish(); }}, [=](void *to) {
               streamRead(output, to);
               start();
               streamWrite(output, to);
             }});
}

/// `calls` takes a function to run after each call. Asking for an error there keeps the calls
/// apart, and waits for nothing.
template <class Calls>
void addWithAndWithoutFusion(Trial &trial, Calls calls, const brook::stream &output) {
  addBrookPeer(trial, Peer::Brook, [=] { calls([] {}); }, output);
  addBrookPeer(trial, Peer::Unfused, [=] { calls([&] { output.error(); }); }, output);
}

/// A copy that moves as many bytes as the workload must, reads and writes together.
inline void addCopy(Trial &trial) {
  if (trial.onGpu)
    opencl::addDeviceCopy(trial);
  else
    addHostCopy(trial);
}

} // namespace bench
