// Plain C++ that knows structs from a generated header, and uses them before main().
#include "other.h"

#include <filesystem>
#include <string>

namespace {

const bool hasCopied = [] {
  const char *folder = getenv("COPY_EARLY");
  if (folder)
    brook::save(brook::load<Label>(std::filesystem::path(folder) / "in.npy"),
                std::string(folder) + "/out.npy");
  return folder != nullptr;
}();

} // namespace

// A program's own functions keep these names, even where their arguments need converting.
int save(brook::StreamInterface *, const std::string &);
int load(const std::string &);

using namespace brook;
static_assert(std::is_same_v<decltype(save(Stream<float>(), "a")), int>);
static_assert(std::is_same_v<decltype(load("a")), int>);
