// The entry points for CPUs, which run 16 elements at a time.
#include "codegen/opencl/Entries.h"
#include "codegen/opencl/LaneMemory.h"
#include "ir/Analysis.h"

#include <algorithm>

namespace brcc::opencl {

using ir::Role;
using ir::ScalarAt;

namespace {

const char *unrolls(const Bodies &bodies) {
  return bodies.lanes->effects.size <= 400 ? "true" : "false";
}

} // namespace

// Declares a vector for each scalar of the slot's 16 elements, and returns their names.
std::vector<std::string> EntryWriter::loadLanes(Printer &out, const Slot &slot) {
  const ir::Variable &each = slot.variable;
  std::vector<ScalarAt> members = ir::scalarsOf(each.type);
  std::vector<std::string> names;
  LaneMemory row(program, each.type, slot.value),
      here(program, each.type, slot.value + " + column");
  for (ScalarAt member : members) {
    names.push_back(cat(slot.value, '_', names.size(), "_lanes"));
    bool keeps = each.isOutput() && !each.overwritten;
    out.line(program.typeName({member.scalar, lanes::count}), ' ', names.back(), " = ",
             keeps ? here.loadAdjacent(member) : "0", ';');
  }
  if (!each.isInput())
    return names;
  auto assignAll = [&](const std::function<std::string(ScalarAt)> &value) {
    for (size_t i = 0; i < members.size(); ++i)
      out.line(names[i], " = ", value(members[i]), ';');
  };
  std::string input = views() + slot.name;
  program.needSection("resize_lanes");
  out.line("brook_index16 ", slot.at, "_lanes = columns;");
  out.open("if (", input, ".view.extent[0] == domain.shape[0])");
  assignAll([&](ScalarAt member) { return here.loadAdjacent(member); });
  out.reopen("else if (", input, ".view.extent[0] == 1)");
  out.line(slot.at, "_lanes = 0;");
  assignAll([&](ScalarAt member) { return '*' + row.address(member.scalar, cat(member.offset)); });
  out.reopen("else");
  out.line(slot.at, "_lanes = brook_resize_lanes(column, ", input, ", domain);");
  assignAll([&](ScalarAt member) {
    return row.gather(member, slot.at + "_lanes", "", members.size() == 1);
  });
  out.close();
  return names;
}

void EntryWriter::storeLanes(Printer &out, const Slot &slot, const std::vector<std::string> &values,
                             bool streams) {
  LaneMemory memory(program, slot.variable.type, slot.value + " + column");
  if (!streams || !slot.variable.overwritten)
    return memory.storeAdjacent(out, values);
  out.open("if (", slot.at, "_streams)");
  memory.storeAdjacent(out, values, "brook_stream");
  out.reopen("else");
  memory.storeAdjacent(out, values);
  out.close();
}

// Finds the start of one row in each stream, and returns the slots with that row's names.
std::vector<EntryWriter::Slot> EntryWriter::startRow(Printer &out, unsigned row, bool streams) {
  std::vector<Slot> own = slots;
  for (Slot &slot : own) {
    slot.value += cat('_', row);
    slot.at += cat('_', row);
  }
  SlotText place = locate(out, own, cat("rows[", row, ']'));
  for (const Slot &slot : own) {
    if (slot.variable.isInput() || slot.variable.isOutput())
      out.line("global ", slot.variable.writable ? "" : "const ",
               program.elementName(slot.variable.type), " *", slot.value, " = &", place(slot), ';');
    if (streams && slot.variable.overwritten)
      out.line("bool ", slot.at, "_streams = brook_streams(domain, ", slot.value, " + column);");
  }
  return own;
}

std::string EntryWriter::positionInLanes(const std::vector<Slot> &own, const ir::Variable &position,
                                         unsigned row) {
  std::string at =
      position.source ? own[&slotOf(position.source) - slots.data()].at : cat("rows[", row, ']');
  return fill("$x, ($S)$at[1], ($S)$at[2], ($S)$at[3]",
              {{"S", ir::nameOf(position.type.scalar)},
               {"x", program.convertVector({position.type.scalar, lanes::count},
                                           position.source ? at + "_lanes" : "columns")},
               {"at", at}});
}

// Moves `column` along the rows. At the bottom of a chunk, the last row is repeated.
void EntryWriter::runLanes(Printer &out, const ir::Function &body, unsigned rows) {
  // A long loop hides the cost of its stores.
  bool streams = !body.effects.loops;
  program.needSection("streaming");
  program.needSection("lane_numbers");
  out.open("brook_index rows[", rows, "][4] =");
  for (unsigned row = 0; row < rows; ++row)
    out.line("{0, domain.origin[1] + ", row == 0 ? "row" : cat("min(row + ", row, ", bottom - 1)"),
             ", z, w},");
  out.close(';');
  std::vector<std::vector<Slot>> rowSlots;
  rowSlots.reserve(rows);
  for (unsigned row = 0; row < rows; ++row)
    rowSlots.push_back(startRow(out, row, streams));
  out.open("for (; column + 16 <= right; column += 16)");
  out.line("brook_index16 columns = column + brook_lanes;");
  std::vector<std::pair<const Slot *, std::vector<std::string>>> outputs;
  std::vector<std::string> passed;
  for (size_t i = 0; i < slots.size(); ++i) {
    const ir::Variable &each = slots[i].variable;
    if (each.role == Role::Constant || each.isIndexed()) {
      passed.push_back(uniformArgument(slots[i]));
      continue;
    }
    for (unsigned row = 0; row < rows; ++row) {
      if (each.role == Role::IndexOf || each.role == Role::Instance) {
        passed.push_back(positionInLanes(rowSlots[row], each, row));
        continue;
      }
      std::vector<std::string> values = loadLanes(out, rowSlots[row][i]);
      for (const std::string &name : values)
        passed.push_back(cat(each.writable ? "&" : "", name));
      if (each.isOutput())
        outputs.emplace_back(&rowSlots[row][i], std::move(values));
    }
  }
  out.line(program.functionName(body), '(', join(passed), ");");
  for (const auto &[slot, values] : outputs)
    storeLanes(out, *slot, values, streams);
  out.close();
}

Entry EntryWriter::chunks(const char *kind, const char *suffix, const ir::Function &body,
                          const ir::Function *inLanes, unsigned rows) {
  Entry result = entry(kind, suffix, false, [&](const std::string &name) {
    Printer out;
    out.line("// For CPUs: any shapes and views, ", inLanes ? "16 elements" : "one element",
             rows > 1 ? cat(" of ", rows, " rows") : "", " at a time.");
    out.open(signature(name, true, false));
    out.line("brook_domain domain = ", arguments(), "domain;");
    out.line("brook_index left = brook_id() * domain.chunk[0], top = get_global_id(1) * "
             "domain.chunk[1];");
    out.line(
        "brook_index right = domain.origin[0] + min(left + domain.chunk[0], domain.extent[0]);");
    out.line("brook_index bottom = min(top + domain.chunk[1], domain.extent[1]);");
    out.line("brook_index plane = get_global_id(2), depth = domain.extent[2];");
    out.line("brook_index z = domain.origin[2] + plane % depth, w = domain.origin[3] + plane / "
             "depth;");
    out.open("for (brook_index row = top; row < bottom; row += ", rows, ')');
    out.line("brook_index column = domain.origin[0] + left;");
    if (inLanes)
      runLanes(out, *inLanes, rows);
    if (rows > 1)
      out.open("for (brook_index y = row; y < min(row + ", rows, ", bottom); ++y)");
    out.open("for (brook_index x = column; x < right; ++x)");
    out.line("brook_index at[4] = {x, domain.origin[1] + ", rows > 1 ? "y" : "row", ", z, w};");
    runElement(out, body, locate(out, slots, "at"), true);
    for (int open = 0; open < 2 + (rows > 1); ++open)
      out.close();
    if (inLanes)
      out.line("brook_end_streaming();");
    out.close('\n');
    return out.text();
  });
  result.columns = inLanes ? lanes::count : 1;
  result.rows = rows;
  result.slowToBuild = inLanes && lanes::isSlowToBuild(*inLanes);
  return result;
}

// A struct of 16 elements in lanes, and the functions that reduce.cl expects for it.
std::string EntryWriter::laneType(const ir::Function &body) {
  const Slot &input = slotOf(kernel.function->find(Role::Input)),
             &result = slotOf(kernel.function->find(Role::Reduce));
  const ir::Type &type = input.variable.type;
  std::vector<ScalarAt> members = ir::scalarsOf(type);
  std::string name = "brook_" + program.names.of(body);
  auto each = [&](const std::string &pattern) {
    std::vector<std::string> texts;
    texts.reserve(members.size());
    for (size_t i = 0; i < members.size(); ++i)
      texts.push_back(fill(pattern, {{"m", cat('m', i)},
                                     {"T", program.typeName({members[i].scalar, lanes::count})}}));
    return texts;
  };
  program.need(name, [&] {
    std::string element = program.elementName(type),
                head = "static __attribute__((always_inline)) ";
    std::string pair = cat('(', name, " a, ", name, " b", extraParameters(), ')');
    std::vector<std::string> passed, loads;
    for (const Slot &slot : slots)
      passed.push_back(&slot == &input    ? join(each("b.$m"))
                       : &slot == &result ? join(each("&a.$m"))
                                          : uniformArgument(slot));
    loads.reserve(members.size());
    for (ScalarAt member : members)
      loads.push_back(LaneMemory(program, type, "from").loadAdjacent(member));
    Printer out;
    out.line("typedef struct { ", join(each("$T $m;"), " "), " } ", name, ";\n");
    out.open(head, name, ' ', name, "_load(global const ", element, " *from)");
    out.line("return (", name, "){", join(loads), "};");
    out.close('\n');
    out.open(head, "void ", name, "_store(global ", element, " *to, ", name, " a)");
    LaneMemory(program, type, "to").storeAdjacent(out, each("a.$m"));
    out.close('\n');
    out.open(head, name, ' ', name, "_step", pair);
    out.line(program.functionName(body), '(', join(passed), ");");
    out.line("return a;");
    out.close('\n');
    out.line("// Combines each even element with the one after it, which keeps their order.");
    out.open(head, name, ' ', name, "_neighbours", pair);
    out.line(name, " even = {", join(each("($T)(a.$m.even, b.$m.even)")), "};");
    out.line(name, " odd = {", join(each("($T)(a.$m.odd, b.$m.odd)")), "};");
    out.line("return ", name, "_step(even, odd", extraArguments(), ");");
    out.close('\n');
    out.open("static ", program.typeName(type), ' ', name, "_first(", name, " a)");
    out.line("union { ", element, " whole; uchar bytes[", type.size(),
             "]; } first = {.bytes = {0}};");
    for (size_t i = 0; i < members.size(); ++i)
      out.line("{ ", program.typeName(members[i].scalar), " part = a.m", i,
               ".s0; for (int i = 0; i < sizeof part; ++i) first.bytes[", members[i].offset,
               " + i] = ((uchar *)&part)[i]; }");
    out.line("return ", program.unpack(type, "first.whole", true), ';');
    out.close('\n');
    return out.text();
  });
  return name;
}

Entry EntryWriter::foldLaneRows(const Bodies &bodies) {
  Entry result = fold("LaneRows", "lane_rows", *bodies.tuned, [&]() -> Values {
    std::string type = laneType(*bodies.lanes);
    return {{"L", type},
            {"pair",
             type + (ir::classifyOperator(*kernel.function).commutative ? "_step" : "_neighbours")},
            {"unrolls", unrolls(bodies)}};
  });
  result.columns = lanes::count;
  return result;
}

Entry EntryWriter::foldLaneColumns(const Bodies &bodies) {
  // Long enough for the prefetcher, and short enough for the totals to stay in the first cache.
  unsigned columns =
      ir::roundUp(8192 / kernel.function->find(Role::Input)->type.size(), lanes::count);
  Entry result = fold("LaneColumns", "lane_columns", *bodies.tuned, [&]() -> Values {
    return {
        {"L", laneType(*bodies.lanes)}, {"columns", cat(columns)}, {"unrolls", unrolls(bodies)}};
  });
  result.columns = columns;
  return result;
}

} // namespace brcc::opencl
