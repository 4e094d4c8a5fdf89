// Peers from Python's libraries. They run in a child process, python/serve.py, which is driven
// through a socket so that their samples alternate with the others'.
#pragma once

#include "trial.h"

namespace bench::python {

struct Argument {
  template <class T>
  Argument(const Array<T> &array) : layout(Layout::of<T>(array.extents)), data(array.data()) {}
  Argument(const int &value) : layout(Layout::of<int>({})), data(&value) {}

  Layout layout;
  const void *data;
};

/// Adds the function of this name from each peer's module. XLA is added only on a GPU, and the
/// others only on a CPU.
void addPeers(Trial &trial, const std::vector<Peer> &peers, const char *function,
              const std::vector<Argument> &arguments);

} // namespace bench::python
