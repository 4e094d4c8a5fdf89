#include "codegen/opencl/Program.h"

namespace brcc::opencl {
namespace {

constexpr std::string_view library =
#include "library.cl.inc"
    ;
constexpr std::string_view laneLibrary =
#include "lanes.cl.inc"
    ;

} // namespace

std::string_view sectionOf(std::string_view file, const std::string &section) {
  std::string head = cat("\n//: ", section, '\n');
  size_t start = file.find(head);
  if (start == std::string_view::npos)
    return {};
  file.remove_prefix(start + head.size());
  return file.substr(0, file.find("\n//: "));
}

unsigned Program::need(const std::string &key, const std::function<std::string()> &write) {
  auto known = indices.find(key);
  if (known == indices.end()) {
    writing.emplace_back();
    if (key != "prelude")
      needSection("prelude");
    std::string written = write();
    pieces.push_back({std::move(written), std::move(writing.back())});
    writing.pop_back();
    known = indices.emplace(key, pieces.size() - 1).first;
  }
  if (!writing.empty())
    writing.back().insert(known->second);
  return known->second;
}

void Program::needSection(const std::string &section) { instantiate(section, section, {}); }

std::string Program::instantiate(const std::string &section, std::string name,
                                 std::vector<std::pair<std::string_view, std::string>> values) {
  need(name, [&] {
    std::string_view text = sectionOf(library, section);
    if (text.empty())
      text = sectionOf(laneLibrary, section);
    // A section may start with lines `//+ other`, which name the sections that it needs.
    for (; text.starts_with("//+ "); text.remove_prefix(text.find('\n') + 1))
      needSection(std::string(text.substr(4, text.find('\n') - 4)));
    values.emplace_back("name", name);
    return fill(text, values) + '\n';
  });
  return name;
}

std::string Program::helper(const std::string &section, const ir::Type &type) {
  std::string name =
      cat("brook_", section, type == ir::Type(ir::Scalar::Int) ? "" : '_' + type.name());
  return instantiate(
      section, std::move(name),
      {{"T", typeName(type)},
       {"S", typeName(type.scalar)},
       {"U", type.scalar == ir::Scalar::Index
                 ? "ulong"
                 : type.with(ir::integerOfSize(ir::sizeOf(type.scalar), false)).name()},
       {"N", widthSuffix(type.width)}});
}

std::string Program::text(const std::vector<unsigned> &roots) const {
  std::set<unsigned> needed(roots.begin(), roots.end());
  // What a piece needs comes before it, and so is still ahead of this walk.
  for (auto next = needed.end(); next != needed.begin();) {
    const Piece &piece = pieces[*--next];
    needed.insert(piece.needs.begin(), piece.needs.end());
  }
  std::string whole;
  for (unsigned piece : needed)
    whole += pieces[piece].text;
  return whole;
}

} // namespace brcc::opencl
