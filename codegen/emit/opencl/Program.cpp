#include "codegen/emit/opencl/Program.h"
#include "codegen/emit/OpenCL.h"
#include "ir/Walk.h"

namespace brcc::opencl {
namespace {

constexpr std::string_view library =
#include "library.cl.inc"
    ;
constexpr std::string_view laneLibrary =
#include "lanes.cl.inc"
    ;

/// The text of one section of a .cl file, each of which starts with a line `//: name`.
/// Empty if there is none.
std::string_view sectionOf(std::string_view file, const std::string &section) {
  std::string head = cat("\n//: ", section, '\n');
  size_t start = file.find(head);
  if (start == std::string_view::npos)
    return {};
  file.remove_prefix(start + head.size());
  return file.substr(0, file.find("\n//: "));
}

} // namespace

Printed print(const ir::Module &module, const std::vector<const ir::Function *> &entries,
              const Variant &variant) {
  std::vector<const ir::Function *> functions = ir::withCallees(entries);
  Program program(module, ir::recordsIn(functions), variant.target);
  program.text = cat(variant.wide ? "#define BROOK_WIDE\n" : "",
                     variant.target.faults.misordersLongs ? "#define BROOK_MISORDERS_LONGS\n" : "");
  program.needSection("prelude");
  for (const ir::Function *function : functions)
    program.functionName(*function);
  Printed printed{std::move(program.text)};
  for (const ir::Function *entry : entries)
    printed.entryNames.push_back(program.names.of(*entry));
  return printed;
}

void Program::need(const std::string &key, const std::function<std::string()> &write) {
  if (!defined.insert(key).second)
    return;
  std::string definition = write();
  text += definition;
}

void Program::needSection(const std::string &section) { instantiate(section, section, {}); }

std::string Program::instantiate(const std::string &section, std::string name,
                                 std::vector<std::pair<std::string_view, std::string>> values) {
  need(name, [&] {
    std::string_view lines = sectionOf(library, section);
    if (lines.empty())
      lines = sectionOf(laneLibrary, section);
    // A section may start with lines `//+ other`, which name the sections that it needs.
    for (; lines.starts_with("//+ "); lines.remove_prefix(lines.find('\n') + 1))
      needSection(std::string(lines.substr(4, lines.find('\n') - 4)));
    values.emplace_back("name", name);
    return fill(lines, values) + '\n';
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

} // namespace brcc::opencl
