// Calls a kernel of hosts.br through its header.
#include "hosts.h"

void call_from_cxx(const brook::stream &s) {
  stir(1, s, s); // header
}
