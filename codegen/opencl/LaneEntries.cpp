// The entry points for CPUs, which run 16 elements at a time.
#include "codegen/opencl/Entries.h"
#include "codegen/opencl/LaneMemory.h"
#include "ir/Analysis.h"

#include <algorithm>

namespace brcc::opencl {

using ir::Role;
using lanes::ScalarAt;

// Declares a vector for each scalar of the slot's 16 elements, and returns their names.
std::vector<std::string> EntryWriter::loadLanes(Printer &out, const Slot &slot) {
  const ir::Variable &each = slot.variable;
  std::vector<ScalarAt> members = lanes::scalarsOf(each.type);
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
  assignAll([&](ScalarAt member) { return row.gather(member, slot.at + "_lanes"); });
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

// Moves `column` along the row.
void EntryWriter::runLanes(Printer &out, const ir::Function &body) {
  SlotText place = locate(out);
  // A long loop hides the cost of its stores.
  bool streams = !body.effects.loops;
  program.needSection("streaming");
  program.needSection("lane_numbers");
  for (const Slot &slot : slots) {
    if (slot.variable.isInput() || slot.variable.isOutput())
      out.line("global ", slot.variable.writable ? "" : "const ",
               program.elementName(slot.variable.type), " *", slot.value, " = &", place(slot), ';');
    if (streams && slot.variable.overwritten)
      out.line("bool ", slot.at, "_streams = brook_streams(domain, ", slot.value, " + column);");
  }
  out.open("for (; column + 16 <= right; column += 16)");
  out.line("brook_index16 columns = column + brook_lanes;");
  std::vector<std::vector<std::string>> values;
  std::vector<std::string> passed;
  for (const Slot &slot : slots) {
    const ir::Variable &each = slot.variable;
    values.emplace_back();
    if (each.isInput() || each.isReference()) {
      values.back() = loadLanes(out, slot);
      for (const std::string &name : values.back())
        passed.push_back(cat(each.writable ? "&" : "", name));
    } else if (each.role == Role::IndexOf || each.role == Role::Instance) {
      std::string at = each.source ? slotOf(each.source).at : "at";
      passed.push_back(fill("$x, ($S)$at[1], ($S)$at[2], ($S)$at[3]",
                            {{"S", ir::nameOf(each.type.scalar)},
                             {"x", program.convertVector({each.type.scalar, lanes::count},
                                                         each.source ? at + "_lanes" : "columns")},

                             {"at", at}}));
    } else {
      passed.push_back(uniformArgument(slot));
    }
  }
  out.line(program.functionName(body), '(', join(passed), ");");
  for (size_t i = 0; i < slots.size(); ++i)
    if (slots[i].variable.isOutput())
      storeLanes(out, slots[i], values[i], streams);
  out.close();
}

Entry EntryWriter::lanes(const Bodies &bodies, bool vectors) {
  Entry result = entry("Lanes", vectors ? "lanes" : "runs", false, [&](const std::string &name) {
    Printer out;
    out.line("// For CPUs: any shapes and views, ", vectors ? "16 elements" : "one element",
             " at a time.");
    out.open(signature(name, true, false));
    out.line("brook_domain domain = ", arguments(), "domain;");
    out.line("brook_index left = brook_id() * domain.chunk[0], top = get_global_id(1) * "
             "domain.chunk[1];");
    out.line(
        "brook_index right = domain.origin[0] + min(left + domain.chunk[0], domain.extent[0]);");
    out.line("brook_index bottom = min(top + domain.chunk[1], domain.extent[1]);");
    out.line(
        "brook_index plane = get_global_id(2), depth = domain.extent[2], block = plane / depth;");
    out.open("for (brook_index row = top; row < bottom && block < (brook_index)domain.extent[3]; "
             "++row)");
    out.line("brook_index at[4] = {0, domain.origin[1] + row, domain.origin[2] + plane % depth, "
             "domain.origin[3] + block};");
    out.line("brook_index column = domain.origin[0] + left;");
    if (vectors) {
      out.open();
      runLanes(out, *bodies.lanes);
      out.close();
    }
    out.open("for (; column < right; ++column)");
    out.line("at[0] = column;");
    runElement(out, *bodies.tuned, locate(out), true);
    out.close();
    out.close();
    if (vectors)
      out.line("brook_end_streaming();");
    out.close('\n');
    return out.text();
  });
  result.columns = vectors ? lanes::count : 1;
  return result;
}

// A struct of 16 elements in lanes, and the functions that reduce.cl expects for it.
std::string EntryWriter::laneType(const ir::Function &body) {
  const Slot &input = slotOf(kernel.function->find(Role::Input)),
             &result = slotOf(kernel.function->find(Role::Reduce));
  const ir::Type &type = input.variable.type;
  std::vector<ScalarAt> members = lanes::scalarsOf(type);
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
            {"unrolls", bodies.lanes->effects.size <= 400 ? "true" : "false"}};
  });
  result.columns = lanes::count;
  return result;
}

Entry EntryWriter::foldLaneColumns(const Bodies &bodies) {
  // Long enough for the prefetcher, and short enough for the totals to stay in the first cache.
  unsigned columns =
      ir::roundUp(8192 / kernel.function->find(Role::Input)->type.size(), lanes::count);
  Entry result = fold("LaneColumns", "lane_columns", *bodies.tuned, [&]() -> Values {
    return {{"L", laneType(*bodies.lanes)}, {"columns", cat(columns)}};
  });
  result.columns = columns;
  return result;
}

} // namespace brcc::opencl
