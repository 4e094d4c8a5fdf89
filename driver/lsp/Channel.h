// The protocol's framing, on standard input and output.
#pragma once

#include "driver/Json.h"

namespace brcc::lsp {

class Channel {
public:
  /// The next message's bytes; nothing at the end of the input, or if its framing is broken.
  std::optional<std::string> receive();
  /// Whether more input has already arrived.
  bool hasInput() const;
  void send(json::Object message);

private:
  bool readMore();

  std::string buffer;
};

} // namespace brcc::lsp
