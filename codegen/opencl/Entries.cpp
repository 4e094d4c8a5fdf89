#include "codegen/opencl/Entries.h"
#include "codegen/lanes/Lanes.h"
#include "codegen/passes/Passes.h"

#include <algorithm>

namespace brcc::opencl {

using ir::Role;

std::vector<Entry> writeEntries(Program &program, const ir::Kernel &kernel, const Bodies &bodies) {
  EntryWriter writer(program, kernel);
  std::vector<Entry> entries;
  auto general = writer.layout.isReduction ? &EntryWriter::foldAny : &EntryWriter::any;
  // The other entries do not say which element they are at, so they cannot print or assert.
  if (writer.layout.isReduction && !bodies.tuned->effects.reports) {
    // A group keeps 256 elements in local memory, of which OpenCL promises 32 KiB.
    if (kernel.function->find(Role::Reduce)->type.sizeOnDevice() <= 64)
      entries.push_back(writer.foldRows(*bodies.tuned));
    entries.push_back(writer.foldColumns(*bodies.tuned));
    if (bodies.lanes) {
      entries.push_back(writer.foldLaneRows(bodies));
      entries.push_back(writer.foldLaneColumns(bodies));
    }
  } else if (kernel.groupSize[0] == 0 && !bodies.tuned->effects.reports) {
    entries.push_back(writer.same(bodies));
    if (bodies.lanes && !lanes::paysOff(*bodies.lanes))
      entries.push_back(writer.chunks("Runs", "runs", *bodies.tuned, nullptr, 1));
    if (bodies.lanes)
      entries.push_back(writer.chunks("Lanes", "lanes", *bodies.tuned, bodies.lanes, 1));
    if (bodies.rowsInLanes)
      entries.push_back(
          writer.chunks("LaneBands", "bands", *bodies.tuned, bodies.rowsInLanes, jammedRows));
  }
  entries.push_back((writer.*general)("Any", *bodies.tuned));
  // A body that no pass changed needs no entry point of its own.
  entries.push_back(bodies.plain == bodies.tuned ? entries.back()
                                                 : (writer.*general)("Plain", *bodies.plain));
  entries.back().kind = "Plain";
  entries.push_back(bodies.checked == bodies.plain ? entries.back()
                                                   : (writer.*general)("Checked", *bodies.checked));
  entries.back().kind = "Checked";
  // A scan has no way to pass further arguments.
  if (writer.layout.isReduction && kernel.function->parameters.size() == 2)
    std::ranges::move(writer.scans(bodies), std::back_inserter(entries));
  return entries;
}

EntryWriter::EntryWriter(Program &program, const ir::Kernel &kernel)
    : layout(*kernel.function), program(program), kernel(kernel), stem(kernel.function->name),
      argumentsType(program.names.fresh(stem + "_arguments")),
      viewsType(program.names.fresh(stem + "_views")) {
  // The suffixes keep these names apart from the fixed ones in the entry points.
  NameScope scope = program.names.localScope({});
  for (const ir::Variable *each : kernel.function->parameters)
    slots.push_back({*each, scope.claim(each->name + (hasBuffer(*each) ? "_data" : "_value")),
                     scope.claim(each->name + "_element"), scope.claim(each->name + "_at")});
}

const EntryWriter::Slot &EntryWriter::slotOf(const ir::Variable *variable) const {
  return *std::ranges::find(slots, variable, [](const Slot &slot) { return &slot.variable; });
}

Entry EntryWriter::entry(const char *kind, const std::string &suffix, bool logs,
                         const std::function<std::string(const std::string &)> &write) {
  // A kernel's symbol is visible to the driver's linker, so it must be plain and short.
  std::string name = program.names.fresh(cat(stem.substr(0, 100), '_', suffix));
  return {.kind = kind,
          .name = name,
          .piece = program.need("entry " + name, [&] { return write(name); }),
          .logs = logs};
}

std::string EntryWriter::blockType(bool isViews) {
  const std::string &name = isViews ? viewsType : argumentsType;
  program.need("block " + name, [&] {
    Printer out;
    out.open("typedef struct");
    if (!isViews) {
      program.needSection("domain");
      out.line("brook_domain domain;");
    }
    uint64_t end = isViews ? 0 : Layout::domainBytes;
    // Not every driver counts padding that is left unsaid.
    auto padTo = [&](uint64_t offset) {
      if (offset > end)
        out.line("uchar padding_", end, '[', offset - end, "];");
    };
    for (const Slot &slot : slots) {
      const ir::Variable &each = slot.variable;
      bool isView = isViews ? each.isInput() || each.isOutput() : each.isIndexed();
      if (!isView && (isViews || each.role != Role::Constant))
        continue;
      uint64_t offset = layout.offsets[&slot - slots.data()];
      padTo(offset);
      end = offset + Layout::bytesOf(each);
      if (isView) {
        program.needSection(each.isInput() ? "input_view" : "view");
        out.line(each.isInput() ? "brook_input_view " : "brook_view ", slot.name, ';');
      } else {
        out.line(program.packedName(each.type), ' ', slot.name, ';');
      }
    }
    padTo((isViews ? layout.views : layout.arguments).size);
    out.close(' ', name, ";\n");
    return out.text();
  });
  return cat((isViews ? layout.views : layout.arguments).inBuffer ? cat("global const ", name, " *")
                                                                  : name + ' ',
             isViews ? "views" : "args");
}

std::string EntryWriter::bufferOf(const Slot &slot) {
  const ir::Variable &each = slot.variable;
  return cat("global ", each.writable ? "" : "const ", program.elementName(each.type),
             each.role == Role::Gather || layout.isReduction ? " *restrict " : " *", slot.name);
}

std::string EntryWriter::watchParameter() {
  program.needSection("watch");
  return " BROOK_WATCHED";
}

std::string EntryWriter::signature(const std::string &name, bool takesViews, bool logs,
                                   bool isGeneral) {
  std::vector<std::string> parameters{blockType(false)};
  if (layout.isReduction) {
    program.needSection("fold");
    parameters.emplace_back("brook_fold fold");
  } else if (takesViews) {
    parameters.push_back(blockType(true));
  }
  for (const Slot &slot : slots)
    if (hasBuffer(slot.variable))
      parameters.push_back(bufferOf(slot));
  if (logs)
    parameters.emplace_back("global uint *log_words");
  auto [x, y, z] = kernel.groupSize;
  return cat("kernel ",
             x == 0 ? "" : cat("__attribute__((reqd_work_group_size(", x, ", ", y, ", ", z, "))) "),
             "void ", name, "(\n    ", join(parameters, ",\n    "),
             isGeneral ? watchParameter() : "", ')');
}

std::string EntryWriter::uniformArgument(const Slot &slot) {
  std::string field = arguments() + slot.name;
  if (!slot.variable.isIndexed())
    return program.unpack(slot.variable.type, field, false);
  program.needSection("shape_of");
  return cat(slot.name, " + ", field, ".offset, brook_shape_of(", field, ')');
}

std::string EntryWriter::batchType(const ir::Type &type, unsigned count) {
  uint64_t bytes = type.size() * count, wordBytes = std::min<uint64_t>(bytes & -bytes, 16);
  ir::Type word(ir::integerOfSize(std::min<uint64_t>(wordBytes, 4), false),
                std::max<uint64_t>(wordBytes / 4, 1));
  std::string element = program.elementName(type);
  return program.instantiate("batch", cat("brook_", count, "_of_", element),
                             {{"W", word.name()},
                              {"words", cat(bytes / wordBytes)},
                              {"M", element},
                              {"count", cat(count)}});
}

// How many adjacent elements make every stream's loads 16 bytes wide.
unsigned EntryWriter::batchSize(uint64_t mostBytes) const {
  uint64_t count = 1, largest = 1;
  for (const Slot &slot : slots)
    if (uint64_t size = slot.variable.type.size();
        slot.variable.isInput() || slot.variable.isOutput()) {
      count = std::max(count, 16 / std::min<uint64_t>(size & -size, 16));
      largest = std::max(largest, size);
    }
  while (count > 1 && count * largest > mostBytes)
    count /= 2;
  return count;
}

} // namespace brcc::opencl
