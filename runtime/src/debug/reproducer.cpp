#include "debug/reproducer.h"

#include "base/error.h"
#include "base/files.h"
#include "base/settings.h"
#include "support/Checksum.h"

#include <algorithm>
#include <iomanip>

namespace brook::detail {
namespace {

constexpr const char *hostProgram =
#include "reproduce.c.in.inc"
    ;

std::string_view asText(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

std::string cLiteral(std::string_view bytes) {
  std::ostringstream out;
  out << '"' << std::oct << std::setfill('0');
  for (const unsigned char byte : bytes)
    if (byte < ' ' || byte > '~' || std::strchr("\"\\?", byte))
      out << '\\' << std::setw(3) << unsigned{byte};
    else
      out << byte;
  out << '"';
  return out.str();
}

std::string cSizes(const Size3 &sizes) {
  return text("(size_t[]){", sizes[0], ", ", sizes[1], ", ", sizes[2], "}");
}

} // namespace

std::string saveReproducer(const std::string &kernel, const std::string &device,
                           const Recording &recording, const RightBytes &expectation) {
  const auto folder =
      std::filesystem::path(settings().reproducerFolder) / ("brook-verify-" + kernel);
  const auto &memories = recording.memories;
  const auto checked = std::ranges::find(memories, expectation.buffer, &Recording::Memory::buffer);
  if (checked == memories.end())
    fail("no kernel wrote the result");

  std::ostringstream steps;
  steps << "open_device(" << cLiteral(device) << ");\n";
  for (size_t i = 0; i < memories.size(); ++i) {
    const std::string file = text("buffer", i, ".bin");
    replaceFile(folder / file, asText(memories[i].initial));
    steps << "cl_mem buffer" << i << " = load_buffer(" << cLiteral(file) << ");\n";
  }
  for (const Recording::Dispatch &dispatch : recording.dispatches) {
    const std::string file =
        text(dispatch.name, '-', brcc::checksumOf(dispatch.source).substr(0, 8), ".cl");
    replaceFile(folder / file, dispatch.source);
    steps << "\nbuild(" << cLiteral(file) << ", " << cLiteral(dispatch.name) << ", "
          << cLiteral(dispatch.options) << ");\n";
    for (const auto &argument : dispatch.arguments)
      if (const auto *bytes = std::get_if<Bytes>(&argument))
        steps << "add_argument(" << bytes->size() << ", " << cLiteral(asText(*bytes)) << ");\n";
      else
        steps << "add_argument(sizeof(cl_mem), &buffer" << std::get<size_t>(argument) << ");\n";
    steps << "run(" << cSizes(dispatch.range.items) << ", " << cSizes(dispatch.range.group)
          << ");\n";
  }
  steps << "\nreturn expect(buffer" << checked - memories.begin() << ", " << expectation.offset
        << "ULL, " << expectation.bytes.size() << ", " << cLiteral(asText(expectation.bytes))
        << ");\n";
  replaceFile(folder / "steps.inc", steps.str());
  replaceFile(folder / "reproduce.c", hostProgram);
  return folder.string();
}

} // namespace brook::detail
