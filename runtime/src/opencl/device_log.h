// The buffer through which an entry point reports and prints. See abi::LogHeader.
#pragma once

#include "base/backend.h"

namespace brook::detail {

class DeviceLog {
public:
  DeviceLog(Backend &backend, const Launch &launch, bool check);

  const Region &region() const { return region_; }
  /// The word where the owners of a scatter's elements start.
  Word ownersOf(unsigned parameter) const { return owners_[parameter]; }
  /// Waits for the launch.
  Log read() const;

private:
  Region words(Word start, Word count) const;
  void readLines(const abi::LogHeader &header, Log &log) const;

  const abi::Kernel &kernel_;
  std::vector<Word> owners_;
  Region region_;
};

} // namespace brook::detail
