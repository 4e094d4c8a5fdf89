#include "ir/module/Module.h"
#include "support/Checksum.h"
#include "support/Text.h"

namespace brcc::ir {
namespace {

constexpr std::string_view magic = "brook module ", version = BROOK_MODULE_VERSION;

} // namespace

const char *moduleVersion() { return BROOK_MODULE_VERSION; }

std::string sealed(std::string_view values) {
  return cat(magic, version, ' ', checksumOf(values), '\n', values);
}

std::string_view unsealed(std::string_view bytes) {
  if (!bytes.starts_with(magic))
    throw BadModule("it is not a Brook module");
  bytes.remove_prefix(magic.size());
  constexpr size_t longestVersion = 40;
  if (size_t end = bytes.find(' '); end <= longestVersion && bytes.substr(0, end) != version)
    throw BadModule(cat("it is from version ", commentText(bytes.substr(0, end)),
                        ", and this is version ", version));
  std::string_view values =
      bytes.substr(std::min(bytes.size(), version.size() + checksumLength + 2));
  if (!bytes.starts_with(cat(version, ' ', checksumOf(values), '\n')))
    throw BadModule("it is damaged: its checksum is wrong");
  return values;
}

} // namespace brcc::ir
