#include "driver/lsp/Channel.h"
#include "driver/Options.h"
#include "frontend/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstdio>
#include <poll.h>
#include <unistd.h>

namespace brcc::lsp {

bool Channel::readMore() {
  char bytes[1 << 16];
  size_t count =
      llvm::expectedToOptional(llvm::sys::fs::readNativeFile(STDIN_FILENO, bytes)).value_or(0);
  buffer.append(bytes, count);
  return count > 0;
}

bool Channel::hasInput() const {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return !buffer.empty() || poll(&input, 1, 0) > 0;
}

std::optional<std::string> Channel::receive() {
  constexpr std::string_view blankLine = "\r\n\r\n";
  constexpr size_t longestHeader = 4096;
  while (buffer.find(blankLine) == std::string::npos && buffer.size() < longestHeader)
    if (!readMore())
      return {};
  size_t header = buffer.find(blankLine), length = 0;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(buffer).take_front(header), "\r\n"))
    if (line.consume_front_insensitive("content-length:"))
      line.trim().getAsInteger(10, length);
  // An escape in JSON takes up to six bytes for one.
  if (header == std::string::npos || length == 0 || length > 6 * limits::sourceBytes) {
    reportError("a message to the language server has no valid Content-Length");
    return {};
  }
  size_t start = header + blankLine.size();
  while (buffer.size() < start + length)
    if (!readMore())
      return {};
  std::string message = buffer.substr(start, length);
  buffer.erase(0, start + length);
  return message;
}

void Channel::send(json::Object message) {
  message["jsonrpc"] = "2.0";
  std::string text = llvm::formatv("{0}", json::Value(std::move(message)));
  std::printf("Content-Length: %zu\r\n\r\n%s", text.size(), text.c_str());
  std::fflush(stdout);
}

} // namespace brcc::lsp
