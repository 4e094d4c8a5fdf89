#pragma once

#include <filesystem>
#include <string_view>

namespace brook::detail {

/// Writes a file whole or not at all, whoever else is writing it. Makes its folder. Throws.
void replaceFile(const std::filesystem::path &path, std::string_view contents);

} // namespace brook::detail
