// Applies edits to the bytes of the source. Comments, directives and line breaks all stay, so every
// line keeps its number. A macro call with an edit inside it is written out expanded, and an
// included file that holds an edit is written in place of its #include.
#include "frontend/host/Host.h"
#include "support/Checksum.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace brcc {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path &path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

/// No directive can name a file whose path holds a quote, except in angle brackets.
std::string headerName(const fs::path &file, const fs::path &folder) {
  std::string relative = resolved(file).lexically_relative(resolved(folder));
  if (relative.find('"') == std::string::npos)
    return cat('"', relative, '"');
  return cat('<', resolved(file).string(), '>');
}

/// Stands in for the `#pragma once` of a file that is written out, where a generated header would
/// include it again.
std::string onceMacro(const SourceFile &file) { return "BROOK_ONCE_" + checksumOf(file.text); }

/// The files that hold an edit, or include one that does.
std::set<fs::path> editedFiles(const Source &source, const Edits &edits) {
  std::set<uint32_t> visits;
  for (const auto &[token, edit] : edits)
    visits.insert(source[token].file);
  for (const auto &[place, text] : edits.insertions)
    visits.insert(place.first);
  std::map<fs::path, std::vector<uint32_t>> includers;
  for (uint32_t i = 0; i < source.files.size(); ++i)
    for (const Inclusion &inclusion : source.files[i].inclusions)
      if (!inclusion.isName)
        includers[resolved(inclusion.path)].push_back(i);
  std::set<fs::path> edited;
  for (std::vector<uint32_t> pending(visits.begin(), visits.end()); !pending.empty();) {
    fs::path path = resolved(source.files[pending.back()].path);
    pending.pop_back();
    if (edited.insert(path).second)
      std::ranges::copy(includers[path], std::back_inserter(pending));
  }
  return edited;
}

/// The old runtimes' headers included these, so old programs use them without asking.
std::string assumedIncludes(const Source &source) {
  static const std::map<std::string_view, std::string_view> headers = {
      {"cout", "iostream"}, {"cerr", "iostream"}, {"cin", "iostream"},
      {"string", "string"}, {"vector", "vector"}, {"map", "map"}};
  std::set<std::string_view> needed;
  bool usesStd = false;
  for (uint32_t i = 1; i < source.size(); ++i) {
    usesStd |= source[i] == "std" && source[i - 1] == "namespace";
    if (auto found = headers.find(source[i].text);
        found != headers.end() && (usesStd || (source[i - 1] == "::" && source[i - 2] == "std")))
      needed.insert(found->second);
    if (source[i] == "toVector")
      needed.insert("brook/ToVector.h");
  }
  std::string text;
  for (std::string_view header : needed)
    text += cat("#include <", header, ">\n");
  if (std::ranges::any_of(source.files,
                          [](const SourceFile &file) { return !file.counterSteps.empty(); }))
    text += "#define BROOK_COUNT(step) BROOK_DROP(step)\n#define BROOK_DROP(step)\n";
  return text;
}

class Rewriter {
public:
  Rewriter(const Source &source, const Edits &edits, const std::string &outputFolder)
      : source(source), edits(edits), folder(resolved(outputFolder)),
        edited(editedFiles(source, edits)), patches(source.files.size()) {
    uint32_t done = 0;
    for (const auto &[token, edit] : edits)
      if (token > done)
        done = addPatch(token, edit);
    for (const auto &[place, text] : edits.insertions)
      patches[place.first].emplace(place.second, Patch{.end = place.second, .text = text});
    for (uint32_t file = 0; file < source.files.size(); ++file) {
      for (const Inclusion &inclusion : source.files[file].inclusions)
        patches[file].emplace(inclusion.begin, Patch{inclusion.end, {}, &inclusion});
      // The host compiler warns of it in a main file.
      for (auto [begin, end] : source.files[file].onceDirectives)
        patches[file].emplace(
            begin, Patch{.end = end, .text = "#define " + onceMacro(source.files[file])});
    }
  }

  std::vector<ir::HostCode::Segment> run() {
    out() += assumedIncludes(source);
    writeFile(0);
    return std::move(segments);
  }

private:
  struct Patch {
    uint32_t end;
    ir::Range tokens;
    const Inclusion *inclusion = nullptr;
    /// What it writes if it has neither tokens nor an inclusion.
    std::string text;
  };

  uint32_t addPatch(uint32_t token, const Edit &edit) {
    ir::Range range = source.callOf(token);
    uint32_t last = std::max(range.last, edit.removesThrough);
    patches[source[token].file].emplace(source[range.first].begin, Patch{source[last].end, range});
    return last;
  }

  std::string &out() { return segments.back().text; }

  const Edit &editOf(uint32_t token) const {
    static const Edit none;
    auto found = edits.find(token);
    return found == edits.end() ? none : found->second;
  }

  void writeTokens(ir::Range range) {
    // The host compiler's counter must still take the call's steps.
    const std::vector<uint32_t> &steps = source.files[source[range.first].file].counterSteps;
    for (auto step = std::ranges::lower_bound(steps, source[range.first].begin);
         step != steps.end() && *step < source[range.last].end; ++step)
      out() += " BROOK_COUNT(__COUNTER__) ";
    for (uint32_t token = range.first; token <= range.last; ++token) {
      const Edit &edit = editOf(token);
      out() += cat(edit.before, edit.replacement.value_or(std::string(source[token].text)));
      if (edit.hole.kind != ir::Hole::Kind::None) {
        segments.back().hole = edit.hole;
        segments.emplace_back();
      }
      out() += edit.after;
      if (source[token].fromMacro && edit.replacement != "")
        out() += ' ';
    }
  }

  /// Returns whether it wrote another file's text.
  bool writeInclusion(const Inclusion &inclusion, const SourceFile &includer,
                      std::string_view directive) {
    fs::path path = resolved(inclusion.path);
    if (edited.contains(path) && !inclusion.isName) {
      if (inclusion.entered != 0)
        writeFile(inclusion.entered);
      return inclusion.entered != 0;
    }
    // The host compiler looks first beside the generated file, where brcc's headers also are.
    bool moved = resolved(includer.path).parent_path() != folder;
    if (inclusion.angled || !moved)
      out() += directive;
    else
      out() += inclusion.isName ? headerName(path, folder) : "#include " + headerName(path, folder);
    return false;
  }

  void writeFile(uint32_t index) {
    const SourceFile &file = source.files[index];
    size_t done = file.text.starts_with("\xEF\xBB\xBF") ? 3 : 0, line = 1;
    auto advance = [&](size_t end) {
      std::string_view passed = file.text.substr(done, end - done);
      done = end;
      line += std::ranges::count(passed, '\n');
      return passed;
    };
    auto copy = [&](size_t end) { out() += advance(end); };
    out() += cat("\n#line 1 ", stringLiteral(file.path), '\n');
    bool removing = false;
    for (const auto &[begin, patch] : patches[index]) {
      if (begin < done)
        continue;
      bool removes = patch.tokens.first != 0 && patch.tokens.first == patch.tokens.last &&
                     edits.at(patch.tokens.first).replacement == "";
      if (std::exchange(removing, removes) && removes &&
          file.text.find_first_not_of(" \t", done) == begin)
        advance(begin);
      copy(begin);
      size_t lineBefore = line;
      std::string_view replaced = advance(patch.end);
      if (patch.tokens.first != 0 && !isWrittenOut(edits, patch.tokens)) {
        out() += cat(editOf(patch.tokens.first).before, replaced, editOf(patch.tokens.last).after);
      } else if (!patch.inclusion) {
        out() += patch.text;
        if (patch.tokens.first != 0)
          writeTokens(patch.tokens);
        out().append(line - lineBefore, '\n');
      } else if (writeInclusion(*patch.inclusion, file, replaced)) {
        out() += cat("\n#line ", line, ' ', stringLiteral(file.path), '\n');
      }
    }
    copy(file.text.size());
    // Two, in case the file ends in a backslash.
    out() += "\n\n";
  }

  const Source &source;
  const Edits &edits;
  fs::path folder;
  std::set<fs::path> edited;
  std::vector<std::multimap<uint32_t, Patch>> patches;
  std::vector<ir::HostCode::Segment> segments{1};
};

} // namespace

bool isWrittenOut(const Edits &edits, ir::Range call) {
  return std::any_of(edits.lower_bound(call.first), edits.upper_bound(call.last),
                     [&](const auto &each) {
                       const auto &[token, edit] = each;
                       return edit.replacement || (!edit.before.empty() && token != call.first) ||
                              (!edit.after.empty() && token != call.last);
                     });
}

void Edits::replace(ir::Range range, std::string text) {
  for (uint32_t token = range.first; token <= range.last; ++token)
    (*this)[token].replacement = "";
  (*this)[range.first].replacement = std::move(text);
}

void Edits::remove(const Source &source, ir::Range range) {
  auto continuesRun = [&](uint32_t token) {
    const Token &left = source[token - 1], &right = source[token];
    return !left.fromMacro && !right.fromMacro && left.file == right.file &&
           source.files[left.file].text.find_first_not_of(" \t\r\n", left.end) == right.begin;
  };
  for (uint32_t token = range.first; token <= range.last; ++token) {
    Edit &edit = (*this)[token];
    edit.replacement = "";
    while (token < range.last && continuesRun(token + 1))
      edit.removesThrough = ++token;
  }
}

void Edits::wrap(const Source &source, ir::Range range, const std::string &callee) {
  bool isWhole = source.callOf(range.first).first == range.first &&
                 source.callOf(range.last).last == range.last;
  std::optional<Token> first = source.asSpelled(range.first), last = source.asSpelled(range.last);
  if (!isWhole && first && last && first->file == last->file && first->begin <= last->begin) {
    // Both ends must lie in one definition or one argument, as a line that is spelled alike shows.
    std::string_view text =
        source.files[first->file].text.substr(first->begin, last->end - first->begin);
    if (text.find('\n') == std::string_view::npos &&
        std::ranges::count(text, '(') == std::ranges::count(text, ')')) {
      insertions[{first->file, first->begin}] = callee + '(';
      insertions[{last->file, last->end}] = ")";
      return;
    }
  }
  (*this)[range.first].before += callee + '(';
  (*this)[range.last].after += ')';
}

std::vector<ir::HostCode::Segment> rewrite(const Source &source, const Edits &edits,
                                           const std::string &outputFolder) {
  return Rewriter(source, edits, outputFolder).run();
}

std::function<std::optional<std::string>(uint32_t)>
inclusionsFor(const Source &source, const Edits &edits, const std::string &outputFolder) {
  return [&, edited = editedFiles(source, edits)](uint32_t token) -> std::optional<std::string> {
    const SourceFile &file = source.files[source[token].file];
    if (source[token].file == 0 || edited.contains(resolved(file.path)))
      return {};
    const std::string directive = cat("#include ", headerName(file.path, outputFolder), '\n');
    return file.onceDirectives.empty()
               ? directive
               : cat("#ifndef ", onceMacro(file), '\n', directive, "#endif\n");
  };
}

} // namespace brcc
