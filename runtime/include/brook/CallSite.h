// Where the program called the runtime, for BRT_PROFILE. Programs do not use this header.
#ifndef BROOK_CALL_SITE_H
#define BROOK_CALL_SITE_H

namespace brook::detail {

struct CallSite {
  /// Null if it is not known.
  const char *file;
  unsigned line;

  /// As a default argument, it is the place of the call.
  static constexpr CallSite here(const char *fileName = __builtin_FILE(),
                                 unsigned lineNumber = __builtin_LINE()) {
    return {fileName, lineNumber};
  }
};

/// While it lives, the thread's launches, transfers and waits belong to one call of the program's.
/// Where they nest, the outermost counts.
class Caller {
public:
  explicit Caller(CallSite site, const char *operation = "kernel call");
  Caller(const Caller &) = delete;
  Caller &operator=(const Caller &) = delete;
  ~Caller();

private:
  bool counts_;
};

} // namespace brook::detail

#endif
