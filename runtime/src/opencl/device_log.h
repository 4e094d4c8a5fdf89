// The buffer through which an entry point reports and prints. codegen/emit/Log.h lays it out.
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
  void readLines(const LogHeader &header, Log &log) const;

  const Kernel &kernel_;
  std::vector<Word> owners_;
  Region region_;
};

} // namespace brook::detail
