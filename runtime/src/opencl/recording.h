// What a launch sent to a device, in enough detail to send it again without the runtime.
#pragma once

#include "base/backend.h"

#include <variant>

namespace brook::detail {

struct Recording {
  struct Memory {
    std::shared_ptr<Buffer> buffer;
    /// Its bytes when a dispatch first used it.
    Bytes initial;
  };

  struct Dispatch {
    std::string source;
    std::string options;
    std::string name;
    /// A place in `memories`, or a value.
    std::vector<std::variant<size_t, Bytes>> arguments;
    Range range;
  };

  std::vector<Memory> memories;
  std::vector<Dispatch> dispatches;
};

} // namespace brook::detail
