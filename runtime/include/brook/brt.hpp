// Everything that Stanford's runtime offered, apart from the name brook::Stream.
#ifndef BROOK_BRT_HPP
#define BROOK_BRT_HPP

#include "StreamOperators.h"

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BRTALIGNED __attribute__((aligned(16)))
#define BRTTLS __thread

typedef long long brint64;
typedef brook::iter __BRTIter;

inline float finite_float(double x) { return __builtin_isfinite(x) ? 1 : 0; }
inline float isinf_float(double x) { return __builtin_isinf(x) ? 1 : 0; }
inline float isnan_float(double x) { return __builtin_isnan(x) ? 1 : 0; }

extern "C" {
/// As C's functions, with 32-byte alignment. free() and brfree() are the same.
void *brmalloc(size_t size);
void *brcalloc(size_t count, size_t size);
void *brrealloc(void *memory, size_t size);
void brfree(void *memory);

const char **brruntimes();
void brsetruntime(const char *type);
brint64 brmicroseconds();
}

// Write masks and queries were a graphics card's depth buffer. Each use is refused.
namespace brook {

namespace detail {
[[noreturn]] void refuseGraphics(const char *feature);
}

class write_mask {
public:
  static write_mask create(int /*height*/, int /*width*/) { refuse(); }
  void bind() { refuse(); }
  void unbind() { refuse(); }
  void enableTest() { refuse(); }
  void disableTest() { refuse(); }
  void enableSet() { refuse(); }
  void disableSet() { refuse(); }
  void clear() { refuse(); }

private:
  [[noreturn]] static void refuse() { detail::refuseGraphics("a write mask"); }
};

class write_query {
public:
  static write_query create() { refuse(); }
  void begin() { refuse(); }
  void end() { refuse(); }
  bool poll() { refuse(); }
  void wait() { refuse(); }
  size_t count() { refuse(); }

private:
  [[noreturn]] static void refuse() { detail::refuseGraphics("a write query"); }
};

} // namespace brook

inline void streamEnableWriteMask() { brook::write_mask().enableTest(); }
inline void streamDisableWriteMask() { brook::write_mask().disableTest(); }
inline void streamSetWriteMask(const brook::stream & /*mask*/) { brook::write_mask().bind(); }
inline void streamBeginWriteQuery() { brook::write_query().begin(); }
inline int streamEndWriteQuery() { return static_cast<int>(brook::write_query().count()); }

#endif
