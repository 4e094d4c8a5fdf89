// The functions that Stanford's runtime gave to C.
#include <brook/brt.hpp>

#include <cstdint>

namespace {
constexpr size_t alignment = 32;
}

void *brmalloc(size_t size) {
  void *memory = nullptr;
  return posix_memalign(&memory, alignment, size) == 0 ? memory : nullptr;
}

void *brcalloc(size_t count, size_t size) {
  size_t bytes = 0;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? nullptr : brmalloc(bytes);
  return memory ? memset(memory, 0, bytes) : nullptr;
}

void *brrealloc(void *memory, size_t size) {
  // Allocating first leaves the old block whole on failure. realloc knows how much it holds.
  void *aligned = brmalloc(size);
  void *moved = aligned ? realloc(memory, size == 0 ? 1 : size) : nullptr;
  if (!moved) {
    free(aligned);
    return nullptr;
  }
  memcpy(aligned, moved, size);
  free(moved);
  return aligned;
}

void brfree(void *memory) { free(memory); }

const char **brruntimes() { return brook::runtimeTargets(); }
void brsetruntime(const char *type) { brook::initialize(type); }
brint64 brmicroseconds() { return brook::microseconds(); }
