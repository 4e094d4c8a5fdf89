// Receives what a kernel's reference code reports through the functions of <brook/abi.h>.
#pragma once

#include "base/backend.h"

#include <map>
#include <unordered_map>

namespace brook::detail {

/// The calling thread's observer for as long as it lives.
class Observer {
public:
  Observer(const Kernel &kernel, const Mode &mode);
  Observer(const Observer &) = delete;
  Observer &operator=(const Observer &) = delete;
  ~Observer();

  void report(unsigned site, const std::array<Word, 3> &values);
  void print(unsigned site, const Word *values);
  Word claim(const abi::Array &scatter, Word place);
  Log takeLog();

  /// The element of the launch that is running.
  Word element = 0;

private:
  const Kernel &kernel_;
  const bool check_;
  Log log_;
  std::map<unsigned, SiteRecord> records_;
  /// For each buffer, one more than the element that first wrote each place.
  std::unordered_map<const void *, std::vector<Word>> owners_;
};

} // namespace brook::detail
