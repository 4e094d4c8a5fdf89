#include "driver/Fix.h"
#include "frontend/diagnostics/Render.h"

#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace brcc {
namespace {

namespace fs = std::filesystem;

/// A mended line can reveal the next mistake, and one run reports only so many.
constexpr unsigned mostRounds = 20;

bool touches(const Replacement &a, const Replacement &b) {
  return a.span.begin.offset <= b.span.end.offset && b.span.begin.offset <= a.span.end.offset;
}

std::string mended(std::vector<Replacement> replacements) {
  std::ranges::sort(replacements, std::greater(),
                    [](const Replacement &each) { return each.span.begin.offset; });
  std::string text(replacements[0].span.fileText);
  for (const auto &[span, replacement] : replacements)
    text.replace(span.begin.offset, span.end.offset - span.begin.offset, replacement);
  return text;
}

std::optional<WriteFailure> rewrite(const std::string &path, const std::string &text) {
  if (std::error_code error = llvm::sys::fs::access(path, llvm::sys::fs::AccessMode::Write))
    return WriteFailure{path, error};
  std::error_code ignored;
  fs::perms permissions = fs::status(path, ignored).permissions();
  std::optional<WriteFailure> failure = writeFiles({{path, text}});
  fs::permissions(path, permissions, ignored);
  return failure;
}

} // namespace

std::optional<WriteFailure> applyFixes(const FrontendOptions &frontend, bool quiet) {
  for (unsigned round = 0; round < mostRounds; ++round) {
    Compilation compilation(frontend);
    // By their real paths, so that a link stays a link.
    std::map<std::string, std::vector<Replacement>> files;
    std::string account;
    for (const Diagnostic &diagnostic : compilation.diagnostics.sorted()) {
      std::vector<Replacement> fix = replacementsOf(compilation.source, diagnostic);
      std::error_code missing;
      std::string path = fix.empty() ? "" : fs::canonical(fix[0].span.path, missing);
      if (path.empty() || std::ranges::find_first_of(fix, files[path], touches) != fix.end())
        continue;
      files[path].insert(files[path].end(), fix.begin(), fix.end());
      account += cat(fix[0].span.path, ':', fix[0].span.begin.line, ':', fix[0].span.begin.column,
                     ": fixed: ", diagnostic.message(), " [", diagnostic.code(), "]\n");
    }
    if (files.empty())
      break;
    for (const auto &[path, replacements] : files)
      if (std::optional<WriteFailure> failure = rewrite(path, mended(replacements)))
        return failure;
    if (!quiet)
      std::fputs(account.c_str(), stderr);
  }
  return {};
}

} // namespace brcc
