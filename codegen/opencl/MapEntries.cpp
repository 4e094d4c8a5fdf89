// The entry points of a kernel that is not a reduction, with one element or a few for a work-item.
#include "codegen/opencl/Entries.h"
#include "codegen/opencl/Writer.h"
#include "codegen/passes/Passes.h"

#include <algorithm>

namespace brcc::opencl {

using ir::Role;

namespace {

/// A body up to this size, without loops, is cheap enough to repeat within a work-item.
constexpr uint64_t smallBody = 600;

std::string positionAs(const char *scalar, const std::string &at, unsigned below) {
  return fill("($S4)(($S)$at[0], ($S)$y, ($S)$at[2], ($S)$at[3])",
              {{"S", scalar},
               {"at", at},
               {"y", below > 0 ? cat('(', at, "[1] + ", below, ')') : at + "[1]"}});
}

} // namespace

// All loads come before all stores, so one stream can be an input and an output.
void EntryWriter::runElement(Printer &out, const ir::Function &body, const SlotText &place,
                             bool resizes, unsigned rows) {
  std::vector<std::string> passed, stores;
  for (const Slot &slot : slots) {
    const ir::Variable &each = slot.variable;
    for (unsigned row = 0; row < (each.role == Role::Constant || each.isIndexed() ? 1 : rows);
         ++row) {
      std::string suffix = rows > 1 ? cat('_', row) : "", value = slot.value + suffix;
      auto element = [&] { return fill(place(slot), {{"row", cat(row)}}); };
      if (each.isInput()) {
        passed.push_back(program.unpack(each.type, element(), true));
      } else if (each.isReference()) {
        bool keeps = each.isOutput() && !each.overwritten;
        out.line(program.typeName(each.type), ' ', value, " = ",
                 keeps ? program.unpack(each.type, element(), true) : program.zeroOf(each.type),
                 ';');
        passed.push_back('&' + value);
        if (each.isOutput())
          stores.push_back(cat(element(), " = ", program.pack(each.type, value, true), ';'));
      } else if (each.role == Role::IndexOf || each.role == Role::Instance) {
        passed.push_back(positionAs(ir::nameOf(each.type.scalar),
                                    resizes && each.source ? slotOf(each.source).at : "at", row));
      } else if (each.role == Role::InstanceInGroup) {
        passed.emplace_back(
            "(int4)((int)get_local_id(0), (int)get_local_id(1), (int)get_local_id(2), 0)");
      } else if (each.role == Role::Shared) {
        passed.push_back(cat(isPointer(each) ? "&" : "", slot.name));
      } else {
        passed.push_back(uniformArgument(slot));
      }
    }
  }
  if (body.effects.reports)
    passed.emplace_back("reports");
  out.line(program.functionName(body), '(', join(passed), ");");
  for (const std::string &store : stores)
    out.line(store);
}

void EntryWriter::sameFlat(Printer &out, const ir::Function &body, unsigned columns) {
  SlotText inBuffer = [](const Slot &slot) { return slot.name + "[i]"; };
  out.line("brook_index count = ", arguments(), "domain.extent[0];");
  if (columns == 1) {
    out.line("brook_index i = brook_id();");
    out.open("if (i < count)");
    runElement(out, body, inBuffer, false);
    return out.close();
  }
  out.line("brook_index first = brook_id() * ", columns, ';');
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

// A work-item takes several rows of one column, or columns a group apart. Either way the group's
// loads stay adjacent; in rows, a stencil's neighbours are also loaded only once.
void EntryWriter::sameGrid(Printer &out, const Bodies &bodies, unsigned columns, unsigned rows) {
  std::string extent = arguments() + "domain.extent";
  out.line("brook_index width = ", extent, "[0], height = ", extent, "[1], depth = ", extent,
           "[2];");
  out.line("brook_index step = get_local_size(0), member = get_local_id(0);");
  out.line("brook_index left = (brook_id() - member) * ", columns, " + member;");
  out.line("brook_index top = get_global_id(1) * ", rows, ", plane = get_global_id(2);");
  out.open("if (left >= width || top >= height || plane >= depth * (brook_index)", extent, "[3])");
  out.line("return;");
  out.close();
  std::string column = columns > 1 ? "left + k * step" : "left", row = rows > 1 ? "top + k" : "top";
  auto run = [&](const ir::Function &body, unsigned together) {
    out.line("brook_index at[4] = {", column, ", ", row, ", plane % depth, plane / depth};");
    out.line("brook_index i = (plane * height + at[1]) * width + at[0];");
    runElement(
        out, body,
        [&](const Slot &slot) { return slot.name + (together > 1 ? "[i + $row * width]" : "[i]"); },
        false, together);
  };
  if (columns * rows == 1)
    return run(*bodies.tuned, 1);
  out.open("if (",
           rows > 1 ? cat("top + ", rows, " <= height")
                    : cat("left + ", columns - 1, " * step < width"),
           ')');
  if (!bodies.rows)
    out.line("#pragma unroll");
  out.open("for (int k = 0; k < ", bodies.rows ? 1 : columns * rows, "; ++k)");
  run(bodies.rows ? *bodies.rows : *bodies.tuned, bodies.rows ? rows : 1);
  out.close();
  out.line("return;");
  out.close();
  out.line("#pragma unroll 1");
  out.open("for (int k = 0; ", rows > 1 ? row + " < height" : column + " < width", "; ++k)");
  run(*bodies.tuned, 1);
  out.close();
}

Entry EntryWriter::same(const Bodies &bodies) {
  const ir::Effects &effects = bodies.tuned->effects;
  bool repeats = !effects.loops && effects.size <= smallBody;
  bool readsRows =
      std::ranges::any_of(slots, [](const Slot &slot) { return slot.variable.rank > 1; });
  unsigned columns = 1, rows = 1;
  if (bodies.rows)
    rows = jammedRows;
  else if (repeats && !layout.usesPosition)
    columns = batchSize(64);
  else if (repeats && readsRows)
    rows = 8;
  else if (repeats)
    columns = 4;
  Entry result = entry("Same", "same", false, [&](const std::string &name) {
    Printer out;
    out.line("// For streams of one shape.");
    out.open(signature(name, false, false));
    if (layout.usesPosition)
      sameGrid(out, bodies, columns, rows);
    else
      sameFlat(out, *bodies.tuned, columns);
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
EntryWriter::SlotText EntryWriter::locate(Printer &out, const std::vector<Slot> &streams,
                                          const std::string &at) {
  for (const Slot &slot : streams)
    if (slot.variable.isInput()) {
      program.needSection("resize");
      out.line("brook_index ", slot.at, "[4];");
      out.line("brook_resize(", slot.at, ", ", at, ", ", views(), slot.name, ", domain);");
    }
  program.needSection("offset");
  return [this, at](const Slot &slot) {
    return cat(slot.name, "[brook_offset(", views(), slot.name,
               slot.variable.isInput() ? ".view, " + slot.at : ", " + at, ")]");
  };
}

Entry EntryWriter::any(const char *kind, const ir::Function &body) {
  std::string suffix = kind;
  suffix[0] = std::tolower(suffix[0]);
  return entry(kind, suffix, body.effects.reports, [&](const std::string &name) {
    Printer out;
    out.line("// For any shapes and views.");
    out.open(signature(name, true, body.effects.reports, true));
    startGroup(out);
    out.line("brook_domain domain = ", arguments(), "domain;");
    out.line("brook_index width = domain.extent[0], height = domain.extent[1], depth = "
             "domain.extent[2];");
    auto [x, y, z] = kernel.groupSize;
    if (x != 0 && y == 1 && z == 1) {
      out.line("brook_index i = brook_id(), line = i / width;");
      out.line(
          "brook_index column = i - line * width, row = line % height, plane = line / height;");
    } else {
      out.line("brook_index column = brook_id(), row = get_global_id(1), plane = "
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
    runElement(out, body, locate(out, slots, "at"), true);
    out.line("brook_watch();");
    out.close('\n');
    return out.text();
  });
}

} // namespace brcc::opencl
