// Fills in the skeletons of scan.cl.
#include "codegen/opencl/Entries.h"
#include "codegen/opencl/LaneMemory.h"
#include "ir/Analysis.h"

#include <algorithm>
#include <bit>

namespace brcc::opencl {
namespace {

constexpr std::string_view skeletons =
#include "scan.cl.inc"
    ;

} // namespace

std::vector<Entry> EntryWriter::scans(const Bodies &bodies) {
  Entry any = scanRuns("ScanAny", "scan_any", *bodies.tuned);
  Entry plain =
      bodies.plain == bodies.tuned ? any : scanRuns("ScanPlain", "scan_plain", *bodies.plain);
  Entry checked = bodies.checked == bodies.plain
                      ? plain
                      : scanRuns("ScanChecked", "scan_checked", *bodies.checked);
  plain.kind = "ScanPlain";
  checked.kind = "ScanChecked";
  std::vector<Entry> entries{any, plain, checked};
  if (!bodies.tuned->effects.reports && slots[0].variable.type.sizeOnDevice() <= 64)
    entries.push_back(scanTiles(*bodies.tuned));
  if (bodies.lanes)
    entries.push_back(scanLanes(bodies));
  return entries;
}

Entry EntryWriter::scan(const char *kind, const std::string &suffix, const std::string &section,
                        const ir::Function &body, const std::function<Values()> &more) {
  bool logs = body.effects.reports;
  return entry(kind, suffix, logs, [&](const std::string &name) {
    program.need("scan pass", [] { return cat(sectionOf(skeletons, "pass"), '\n'); });
    std::vector<std::string> parameters{blockType(false), "brook_scan_pass pass"};
    for (const Slot &slot : slots)
      parameters.push_back(bufferOf(slot));
    parameters.push_back(
        cat("global const ", program.elementName(slots[0].variable.type), " *carries"));
    if (logs)
      parameters.emplace_back("global uint *log_words");
    Values values = foldValues(body, more());
    values.emplace_back("signature",
                        cat("kernel void ", name, "(\n    ", join(parameters, ",\n    "),
                            section == "runs" ? watchParameter() : "", ')'));
    return fill(sectionOf(skeletons, section), values) + '\n';
  });
}

Entry EntryWriter::scanRuns(const char *kind, const char *suffix, const ir::Function &body) {
  return scan(kind, suffix, "runs", body, [&]() -> Values {
    return {{"vectors", ""},
            {"reports",
             body.effects.reports ? "\n    brook_log reports = {log_words, first + i};" : ""}};
  });
}

Entry EntryWriter::scanTiles(const ir::Function &body) {
  const ir::Type &type = slots[0].variable.type;
  // A group keeps 264 elements in local memory for each batch.
  uint64_t count = 1, depth = 1;
  if (isSmall(body)) {
    count = batchSize(64);
    depth = std::min({64 / type.sizeOnDevice(), 128 / (count * type.size()), 32 / count});
    depth = std::bit_floor(std::clamp<uint64_t>(depth, 1, 8));
  }
  // A pass must shrink its input even with a team of one.
  if (depth * count == 1)
    count = 2;
  Entry result = scan("ScanTiles", "scan_tiles", "tiles", body, [&]() -> Values {
    return {{"depth", cat(depth)}, {"count", cat(count)}, {"batch", batchType(type, count)}};
  });
  result.columns = depth * count;
  return result;
}

// Adds the functions that scan.cl expects to the struct of 16 elements in lanes.
std::string EntryWriter::scannedLaneType(const ir::Function &body) {
  const ir::Type &type = slots[0].variable.type;
  std::string name = laneType(body);
  program.need(name + "_scan", [&] {
    laneType(body);
    program.needSection("streaming");
    std::vector<ir::ScalarAt> members = ir::scalarsOf(type);
    std::string head = cat("static __attribute__((always_inline)) ", name, ' ', name);
    Printer out;
    auto assign = [&](std::string_view pattern) {
      for (size_t i = 0; i < members.size(); ++i)
        out.line(fill(pattern, {{"m", cat('m', i)}}));
    };

    out.open(head, "_spread(global const ", program.elementName(type), " *from)");
    out.line(name, " a;");
    LaneMemory memory(program, type, "from");
    for (size_t i = 0; i < members.size(); ++i)
      out.line("a.m", i, " = *", memory.address(members[i].scalar, cat(members[i].offset)), ';');
    out.line("return a;");
    out.close('\n');

    out.open(head, "_last(", name, " a)");
    assign("a.$m = a.$m.sf;");
    out.line("return a;");
    out.close('\n');

    out.open(head, "_slide(", name, " before, ", name, " a)");
    assign("a.$m = a.$m.s00123456789abcde;");
    assign("a.$m.s0 = before.$m.sf;");
    out.line("return a;");
    out.close('\n');

    out.open("static __attribute__((always_inline)) void ", name, "_stream(global ",
             program.elementName(type), " *to, ", name, " a)");
    std::vector<std::string> values(members.size());
    for (size_t i = 0; i < members.size(); ++i)
      values[i] = cat("a.m", i);
    LaneMemory(program, type, "to").storeAdjacent(out, values, "brook_stream");
    out.close('\n');

    out.line("// In runs of 2, 4, 8 and 16, the upper half takes in the last of the lower half.");
    out.open(head, "_scan(", name, " a)");
    out.line(name, " b;");
    for (auto [last, upper] :
         {std::pair("0022446688aaccee", "13579bdf"), std::pair("111155559999dddd", "2367abef"),
          std::pair("33333333bbbbbbbb", "4567cdef"), std::pair("7777777777777777", "89abcdef")}) {
      assign(cat("b.$m = a.$m.s", last, ';'));
      out.line("b = ", name, "_step(b, a);");
      assign(cat("a.$m.s", upper, " = b.$m.s", upper, ';'));
    }
    out.line("return a;");
    out.close('\n');
    return out.text();
  });
  return name;
}

Entry EntryWriter::scanLanes(const Bodies &bodies) {
  Entry result = scan("ScanLanes", "scan_lanes", "runs", *bodies.tuned, [&]() -> Values {
    return {{"reports", ""},
            {"vectors",
             fill(sectionOf(skeletons, "vectors"),
                  {{"L", scannedLaneType(*bodies.lanes)},
                   {"commutes",
                    ir::classifyOperator(*kernel.function).commutative ? "true" : "false"}})}};
  });
  result.columns = lanes::count;
  return result;
}

} // namespace brcc::opencl
