#pragma once

#include <filesystem>

namespace brcc {

/// Removes a cache's files, those written or touched longest ago first, until they take at most
/// 256 MiB. It spares the one named `kept`. Other processes may use the folder meanwhile.
void pruneCache(const std::filesystem::path &folder, const std::string &kept);

/// Marks a file as just used, so that pruning takes it last.
void touch(const std::filesystem::path &file);

} // namespace brcc
