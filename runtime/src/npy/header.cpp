#include "npy/header.h"

#include "base/error.h"
#include "support/Geometry.h"

#include <algorithm>
#include <map>

namespace brook::detail::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

size_t lengthBytesOf(unsigned version) { return version == 1 ? 2 : 4; }

std::string readHeaderBytes(const File &file, size_t count) {
  if (file.bytesLeft() < count)
    fail("the file is truncated: it ends inside its header");
  std::string bytes(count, '\0');
  file.read(bytes.data(), count);
  return bytes;
}

unsigned readVersion(const File &file) {
  const std::string start = readHeaderBytes(file, std::min<Word>(magic.size(), file.bytesLeft()));
  if (start.empty())
    fail("the file is empty");
  if (start.starts_with("PK"))
    fail("it is a .npz or zip archive, not a .npy file; unzip it, or write it with numpy.save");
  if (!magic.starts_with(start))
    fail("it is not a .npy file, since it does not start with the magic string \\x93NUMPY");
  const std::string version = readHeaderBytes(file, 2);
  const unsigned major = static_cast<unsigned char>(version[0]),
                 minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0)
    fail("it has version ", major, '.', minor, " of the format; 1.0, 2.0 and 3.0 can be read");
  return major;
}

Header headerOf(const Literal &dictionary) {
  if (dictionary.kind != Literal::Kind::Dictionary)
    damaged("it is not a dictionary");
  std::map<std::string, const Literal *> values{
      {"descr", {}}, {"fortran_order", {}}, {"shape", {}}};
  for (size_t i = 0; i < dictionary.items.size(); i += 2) {
    const Literal &key = dictionary.items[i];
    if (key.kind != Literal::Kind::String || !values.contains(key.value))
      damaged("it has the unknown key " + excerpt(key.value));
    values[key.value] = &dictionary.items[i + 1];
  }
  for (const auto &[key, value] : values)
    if (!value)
      damaged("it lacks the key " + excerpt(key));
  const Literal &order = *values["fortran_order"];
  if (order.kind != Literal::Kind::Atom || (order.value != "True" && order.value != "False"))
    damaged("'fortran_order' is neither True nor False");
  return {dtypeOf(*values["descr"]), order.value == "True", axesOf(*values["shape"])};
}

void requireShortHeader(size_t length) {
  if (length > longestHeader)
    fail("its header claims ", length, " bytes, but may have at most ", longestHeader);
}

} // namespace

Header readHeader(const File &file) {
  const unsigned version = readVersion(file);
  uint32_t length = 0;
  const std::string lengthBytes = readHeaderBytes(file, lengthBytesOf(version));
  lengthBytes.copy(reinterpret_cast<char *>(&length), sizeof length);
  requireShortHeader(length);
  Header header = headerOf(
      parseLiteral(readHeaderBytes(file, length), version < 3 ? Encoding::Latin1 : Encoding::Utf8));
  const Word needed = bytesOf(header.axes, header.type.size), left = file.bytesLeft();
  if (left < needed)
    fail("the file is truncated: the shape ", formatAxes(header.axes), " needs ", needed,
         " bytes of data, but it has only ", left);
  return header;
}

std::string headerFor(const std::string &descr, const Axes &axes) {
  constexpr size_t alignment = 64;
  std::string dictionary =
      text("{'descr': ", descr, ", 'fortran_order': False, 'shape': ", formatAxes(axes), ", }");
  const auto lengthIn = [&](unsigned version) {
    const size_t start = magic.size() + 2 + lengthBytesOf(version);
    return brcc::geometry::roundUp(start + dictionary.size() + 1, alignment) - start;
  };
  const bool isAscii = std::ranges::none_of(descr, [](char byte) { return byte & 0x80; });
  const unsigned version = !isAscii ? 3 : lengthIn(1) > UINT16_MAX ? 2 : 1;
  const Word length = lengthIn(version);
  requireShortHeader(length);
  dictionary.resize(length - 1, ' ');
  return text(magic, static_cast<char>(version), '\0',
              std::string_view(reinterpret_cast<const char *>(&length), lengthBytesOf(version)),
              dictionary, '\n');
}

} // namespace brook::detail::npy
