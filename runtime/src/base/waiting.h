// Calls wait in a queue, so that adjacent ones can be fused. This is what lower layers know of it.
#pragma once

#include <cstdint>

namespace brook::detail {

class Storage;

enum class FlushCause : uint8_t {
  HostAccess,
  /// It flushes only if a call uses the stream.
  SmallUpload,
  Wait,
  Error,
  /// The last call has a result that its caller needs.
  Result,
  /// A call came that cannot wait.
  DirectCall,
  OtherThread,
  /// For these two, the last calls may wait on.
  Full,
  Old,
  /// The program has turned to other work.
  Idle,
  Exit,
};

class WaitingCalls {
public:
  virtual ~WaitingCalls() = default;

  /// Hands the calls to the device, because of what is about to happen to `subject`, if that is not
  /// null. Their errors go to their streams, end the program, or are thrown; but
  /// FlushCause::Exit throws nothing.
  virtual void flush(FlushCause cause, const Storage *subject) = 0;
};

} // namespace brook::detail
