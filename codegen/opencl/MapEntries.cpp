// The entry points of a kernel that is not a reduction, with one element or a few for a work-item.
#include "codegen/opencl/Entries.h"
#include "codegen/opencl/Writer.h"

#include <algorithm>

namespace brcc::opencl {

using ir::Role;

namespace {

/// A body up to this size, without loops, is cheap enough to repeat within a work-item.
constexpr uint64_t smallBody = 600;

std::string positionAs(const char *scalar, const std::string &at) {
  return fill("($S4)(($S)$at[0], ($S)$at[1], ($S)$at[2], ($S)$at[3])", {{"S", scalar}, {"at", at}});
}

} // namespace

// All loads come before all stores, so one stream can be an input and an output.
void EntryWriter::runElement(Printer &out, const ir::Function &body, const SlotText &place,
                             bool resizes) {
  std::vector<std::string> passed;
  for (const Slot &slot : slots) {
    const ir::Variable &each = slot.variable;
    if (each.isInput()) {
      passed.push_back(program.unpack(each.type, place(slot), true));
    } else if (each.isReference()) {
      bool keeps = each.isOutput() && !each.overwritten;
      out.line(program.typeName(each.type), ' ', slot.value, " = ",
               keeps ? program.unpack(each.type, place(slot), true) : program.zeroOf(each.type),
               ';');
      passed.push_back('&' + slot.value);
    } else if (each.role == Role::IndexOf || each.role == Role::Instance) {
      passed.push_back(positionAs(ir::nameOf(each.type.scalar),
                                  resizes && each.source ? slotOf(each.source).at : "at"));
    } else if (each.role == Role::InstanceInGroup) {
      passed.emplace_back(
          "(int4)((int)get_local_id(0), (int)get_local_id(1), (int)get_local_id(2), 0)");
    } else if (each.role == Role::Shared) {
      passed.push_back(cat(isPointer(each) ? "&" : "", slot.name));
    } else {
      passed.push_back(uniformArgument(slot));
    }
  }
  if (body.effects.reports)
    passed.emplace_back("reports");
  out.line(program.functionName(body), '(', join(passed), ");");
  for (const Slot &slot : slots)
    if (slot.variable.isOutput())
      out.line(place(slot), " = ", program.pack(slot.variable.type, slot.value, true), ';');
}

void EntryWriter::sameFlat(Printer &out, const ir::Function &body, unsigned columns) {
  SlotText inBuffer = [](const Slot &slot) { return slot.name + "[i]"; };
  out.line("brook_index count = ", arguments(), "domain.extent[0];");
  if (columns == 1) {
    out.line("brook_index i = get_global_id(0);");
    out.open("if (i < count)");
    runElement(out, body, inBuffer, false);
    return out.close();
  }
  out.line("brook_index first = get_global_id(0) * ", columns, ';');
  out.open("if (first + ", columns, " <= count)");
  for (const Slot &slot : slots)
    if (slot.variable.isInput() || slot.variable.isOutput()) {
      std::string batch = batchType(slot.variable.type, columns);
      out.line(batch, ' ', slot.at,
               slot.variable.overwritten ? "" : cat(" = ", batch, "_load(", slot.name, " + first)"),
               ';');
    }
  out.line("#pragma unroll");
  out.open("for (int i = 0; i < ", columns, "; ++i)");
  runElement(out, body, [](const Slot &slot) { return slot.at + ".at[i]"; }, false);
  out.close();
  for (const Slot &slot : slots)
    if (slot.variable.isOutput())
      out.line(batchType(slot.variable.type, columns), "_store(", slot.name, " + first, &", slot.at,
               ");");
  out.line("return;");
  out.close();
  out.line("#pragma unroll 1");
  out.open("for (brook_index i = first; i < count; ++i)");
  runElement(out, body, inBuffer, false);
  out.close();
}

// Rows of one column keep the loads of a group adjacent, and a stencil's neighbours are loaded
// once.
void EntryWriter::sameGrid(Printer &out, const ir::Function &body, unsigned rows) {
  std::string extent = arguments() + "domain.extent";
  out.line("brook_index width = ", extent, "[0], height = ", extent, "[1], depth = ", extent,
           "[2];");
  out.line("brook_index column = get_global_id(0), top = get_global_id(1) * ", rows,
           ", plane = get_global_id(2);");
  out.open("if (column >= width || top >= height || plane >= depth * (brook_index)", extent,
           "[3])");
  out.line("return;");
  out.close();
  auto runRow = [&](const char *row) {
    out.line("brook_index at[4] = {column, ", row, ", plane % depth, plane / depth};");
    out.line("brook_index i = (plane * height + at[1]) * width + column;");
    runElement(out, body, [](const Slot &slot) { return slot.name + "[i]"; }, false);
  };
  if (rows == 1)
    return runRow("top");
  out.open("if (top + ", rows, " <= height)");
  out.line("#pragma unroll");
  out.open("for (int row = 0; row < ", rows, "; ++row)");
  runRow("top + row");
  out.close();
  out.line("return;");
  out.close();
  out.line("#pragma unroll 1");
  out.open("for (brook_index row = top; row < height; ++row)");
  runRow("row");
  out.close();
}

Entry EntryWriter::same(const ir::Function &body) {
  bool repeats = !body.effects.loops && body.effects.size <= smallBody;
  unsigned columns = repeats && !layout.usesPosition ? batchSize(64) : 1;
  unsigned rows = repeats && layout.usesPosition ? 4 : 1;
  Entry result = entry("Same", "same", false, [&](const std::string &name) {
    Printer out;
    out.line("// For streams of one shape.");
    out.open(signature(name, false, false));
    if (layout.usesPosition)
      sameGrid(out, body, rows);
    else
      sameFlat(out, body, columns);
    out.close('\n');
    return out.text();
  });
  result.columns = columns;
  result.rows = rows;
  return result;
}

void EntryWriter::startGroup(Printer &out) {
  auto [x, y, z] = kernel.groupSize;
  for (const Slot &slot : slots)
    if (slot.variable.role == Role::Shared)
      out.line("local ", program.typeName(slot.variable.type.base()), ' ', slot.name,
               extentsOf(slot.variable.type), ';');
  if (!kernel.function->find(Role::Shared))
    return;
  out.line("uint member = get_local_id(0) + ", x, " * (get_local_id(1) + ", y,
           " * get_local_id(2));");
  for (const Slot &slot : slots) {
    const ir::Type &type = slot.variable.type;
    if (slot.variable.role != Role::Shared)
      continue;
    std::string element = program.typeName(type.base());
    out.open("for (uint i = member; i < ", type.count(), "; i += ", x * y * z, ')');
    out.line(element, " zero = ", program.zeroOf(type.base()), ';');
    out.line("((local ", element, " *)&", slot.name, ")[i] = zero;");
    out.close();
  }
  out.line("barrier(CLK_LOCAL_MEM_FENCE);");
}

// Finds each stream's element for the position `at`, through the views.
EntryWriter::SlotText EntryWriter::locate(Printer &out) {
  for (const Slot &slot : slots)
    if (slot.variable.isInput()) {
      program.needSection("resize");
      out.line("brook_index ", slot.at, "[4];");
      out.line("brook_resize(", slot.at, ", at, ", views(), slot.name, ", domain);");
    }
  program.needSection("offset");
  return [this](const Slot &slot) {
    return cat(slot.name, "[brook_offset(", views(), slot.name,
               slot.variable.isInput() ? ".view, " + slot.at : ", at", ")]");
  };
}

Entry EntryWriter::any(const char *kind, const ir::Function &body) {
  std::string suffix = kind;
  suffix[0] = std::tolower(suffix[0]);
  return entry(kind, suffix, body.effects.reports, [&](const std::string &name) {
    Printer out;
    out.line("// For any shapes and views.");
    out.open(signature(name, true, body.effects.reports));
    startGroup(out);
    out.line("brook_domain domain = ", arguments(), "domain;");
    out.line("brook_index width = domain.extent[0], height = domain.extent[1], depth = "
             "domain.extent[2];");
    auto [x, y, z] = kernel.groupSize;
    if (x != 0 && y == 1 && z == 1) {
      out.line("brook_index i = get_global_id(0), line = i / width;");
      out.line(
          "brook_index column = i - line * width, row = line % height, plane = line / height;");
    } else {
      out.line("brook_index column = get_global_id(0), row = get_global_id(1), plane = "
               "get_global_id(2);");
    }
    if (x == 0) {
      out.open("if (column >= width || row >= height || plane >= depth * "
               "(brook_index)domain.extent[3])");
      out.line("return;");
      out.close();
    }
    out.line("brook_index block = plane < depth ? 0 : plane / depth;");
    out.line("brook_index at[4] = {domain.origin[0] + column, domain.origin[1] + row,");
    out.line("                     domain.origin[2] + plane - block * depth, domain.origin[3] + "
             "block};");
    if (body.effects.reports) {
      program.needSection("log");
      out.line("brook_log reports = {log_words, at[0] + domain.shape[0] * (at[1] + domain.shape[1] "
               "* (at[2] + domain.shape[2] * at[3]))};");
    }
    runElement(out, body, locate(out), true);
    out.close('\n');
    return out.text();
  });
}

} // namespace brcc::opencl
