// The constants that describe a file's kernels to the runtime. brook/abi.h defines them.
#include "codegen/Generator.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {
namespace {

const char *abiName(ir::Scalar scalar) {
  using enum ir::Scalar;
  switch (scalar) {
  case Char: return "Char";
  case UChar: return "UChar";
  case Short: return "Short";
  case UShort: return "UShort";
  case Int: return "Int";
  case UInt: return "UInt";
  case Long: return "Long";
  case ULong: return "ULong";
  case Float: return "Float";
  case Double: return "Double";
  case Fixed: return "Fixed";
  case ShortFixed: return "ShortFixed";
  case Bool:
  case Index: break; // no launch sees these
  }
  return "";
}

const char *abiName(ir::Role role) {
  using enum ir::Role;
  switch (role) {
  case Constant: return "Constant";
  case Input: return "Input";
  case Iterator: return "Iterator";
  case Output: return "Output";
  case Gather: return "Gather";
  case Scatter: return "Scatter";
  case Reduce: return "Reduce";
  case Vout: return "Vout";
  case IndexOf: return "IndexOf";
  case Instance: return "Instance";
  case InstanceInGroup: return "InstanceInGroup";
  case Shared: return "Shared";
  case VoutCursor: return "VoutCursor";
  case VoutItems: return "VoutItems";
  case VoutTickets: return "VoutTickets";
  case Local:
  case Table:
  case Buffer:
  case Arguments:
  case Array: break; // no launch sees these
  }
  return "";
}

const char *abiName(ir::SiteKind kind) {
  using enum ir::SiteKind;
  switch (kind) {
  case GatherIndex: return "GatherIndex";
  case ScatterIndex: return "ScatterIndex";
  case ArrayIndex: return "ArrayIndex";
  case DivideByZero: return "DivideByZero";
  case ScatterRace: return "ScatterRace";
  case NotANumber: return "NotANumber";
  case EndlessLoop: return "EndlessLoop";
  case Assert: return "Assert";
  case Print: return "Print";
  }
  return "";
}

std::string scalarText(ir::Scalar scalar) { return cat("abi::Scalar::", abiName(scalar)); }
const char *truth(bool value) { return value ? "true" : "false"; }

/// Defines an array, and returns what initializes an abi::List of it.
std::string defineList(std::string &out, const char *type, const std::string &name,
                       const std::vector<std::string> &items, bool oneLine = false) {
  if (items.empty())
    return "{}";
  out += cat("constexpr ", type, ' ', name, "[] = {", oneLine ? "" : "\n  ",
             join(items, oneLine ? ", " : ",\n  "), "};\n");
  return name;
}

std::vector<std::string> runsOf(const ir::Type &type) {
  std::vector<ir::ScalarAt> scalars = ir::scalarsOf(type);
  std::vector<std::string> runs;
  for (size_t first = 0, end = 0; first < scalars.size(); first = end) {
    auto [scalar, offset] = scalars[first];
    while (end < scalars.size() &&
           scalars[end] == ir::ScalarAt{scalar, offset + (end - first) * ir::sizeOf(scalar)})
      ++end;
    runs.push_back(cat('{', scalarText(scalar), ", ", offset, ", ", end - first, '}'));
  }
  return runs;
}

/// One literal for each line.
std::string textLiteral(std::string_view text) {
  std::string literal;
  for (size_t end = 0; !text.empty(); text.remove_prefix(end)) {
    end = std::min(text.find('\n'), text.size() - 1) + 1;
    literal += cat(literal.empty() ? "" : "\n   ", stringLiteral(text.substr(0, end)));
  }
  return literal;
}

/// The first site that a function can report, and one past the last.
std::pair<int64_t, int64_t> sitesOf(const ir::Function &function,
                                    std::unordered_set<const ir::Function *> &seen) {
  std::pair<int64_t, int64_t> range{UINT32_MAX, 0};
  auto include = [&](int64_t first, int64_t end) {
    range = {std::min(range.first, first), std::max(range.second, end)};
  };
  ir::forEachStmt(function.body, [&](const ir::Stmt &stmt) {
    if (stmt.kind == ir::Stmt::Kind::Print || stmt.kind == ir::Stmt::Kind::Report) {
      int64_t site = stmt.kind == ir::Stmt::Kind::Print ? stmt.site() : stmt.operands[0].integer;
      include(site, site + 1);
    }
  });
  ir::forEachExpr(function.body, [&](const ir::Expr &expr) {
    if (expr.op == ir::Op::Claim)
      include(expr.site(), expr.site() + 1);
    if (!expr.callee || !expr.callee->effects.reports)
      return;
    if (expr.callee->synthetic)
      include(expr.operands[0].integer, expr.operands[0].integer + 1);
    else if (seen.insert(expr.callee).second)
      std::apply(include, sitesOf(*expr.callee, seen));
  });
  return range;
}

/// An abi::Demands.
std::string demandsOf(const ir::Kernel &kernel, const ir::Function &tuned) {
  // A loop that is marked for unrolling counts as its turns.
  constexpr uint64_t briefSize = 20'000;
  const ir::Function &function = *kernel.function;
  uint64_t localBytes = 0, tableBytes = 0;
  for (const ir::Variable *each : function.parameters)
    if (each->role == ir::Role::Shared)
      localBytes =
          ir::roundUp(localBytes, each->type.alignmentOnDevice()) + each->type.sizeOnDevice();
  for (const ir::Variable *table : function.effects.tables)
    tableBytes += table->type.sizeOnDevice();
  std::vector<std::string> positions;
  for (uint64_t limit : ir::positionLimits(function))
    positions.push_back(cat(limit, "ULL"));
  bool hasPaddedConstant = std::ranges::any_of(function.parameters, [](const ir::Variable *each) {
    const ir::Record *record = each->type.record;
    return each->role == ir::Role::Constant && record && record->payload != record->size;
  });
  return cat(
      "{{", join(positions), "}, ", kernel.groupLayout.step, ", ", localBytes, ", ", tableBytes,
      ", ", function.effects.tables.size(), ", ", truth(kernel.groupLayout.withinRows), ", ",
      truth(tuned.effects.loops || tuned.effects.atomics || tuned.effects.size > briefSize), ", ",
      truth(function.effects.narrowStructs), ", ", truth(function.effects.paddedStructs), ", ",
      truth(function.effects.aggregates || hasPaddedConstant), '}');
}

} // namespace

std::string Generator::moduleTables(const OutputOptions &options) const {
  std::string out;
  std::vector<std::string> pieces, sites;
  for (size_t i = 0; i < module.files.size(); ++i)
    out += cat("constexpr const char *file", i, " = ", stringLiteral(module.files[i]), ";\n");
  for (const opencl::Piece &piece : program.pieces) {
    std::vector<std::string> needs;
    needs.reserve(piece.needs.size());
    for (unsigned need : piece.needs)
      needs.push_back(cat(need));
    pieces.push_back(cat('{', textLiteral(piece.text), ", ",
                         defineList(out, "unsigned", cat("needs", pieces.size()), needs, true),
                         '}'));
  }
  for (const ir::Site &site : module.sites) {
    std::string values;
    for (ir::Scalar value : site.values)
      values += value == ir::Scalar::Float    ? 'f'
                : value == ir::Scalar::Double ? 'd'
                : ir::isSigned(value)         ? 'i'
                                              : 'u';
    ir::Position place = module.positions[site.range.first];
    sites.push_back(cat("{abi::SiteKind::", abiName(site.kind), ", file", place.file, ", ",
                        place.line, ", ", place.column, ", ", stringLiteral(site.text), ", \"",
                        values, "\"}"));
  }
  std::string pieceList = defineList(out, "abi::Piece", "pieces", pieces),
              siteList = defineList(out, "abi::Site", "sites", sites);
  return cat(out, "constexpr abi::Module all = {", pieceList, ", ", siteList, ", ",
             truth(options.fastMath), "};\n");
}

std::string Generator::kernelTables(size_t index) const {
  const ir::Function &function = *compiled[index].kernel.function;
  Layout layout(function);
  std::string out;
  std::vector<std::string> parameters, entries;
  for (const ir::Variable *each : function.parameters) {
    const ir::Type &type = each->type;
    std::string runs =
        defineList(out, "abi::Run", cat("runs", index, '_', parameters.size()), runsOf(type), true);
    std::vector<std::string> extents;
    for (auto extent = each->declaredExtents.rbegin(); extent != each->declaredExtents.rend();
         ++extent)
      extents.push_back(cat(*extent));
    // The position of the launch has itself as its source.
    size_t source = std::ranges::find(function.parameters, each->source ? each->source : each) -
                    function.parameters.begin();
    parameters.push_back(cat(
        '{', stringLiteral(each->name), ", abi::Role::", abiName(each->role), ", {",
        stringLiteral(type.name()), ", ",
        type.record ? "abi::Scalar::Struct" : scalarText(type.scalar), ", ", type.width, ", ",
        type.size(), ", ", runs, "}, ", each->rank, ", {", join(extents), "}, ", source, ", ",
        layout.offsets[parameters.size()], ", ", truth(each->overwritten), ", ",
        truth(each->role == ir::Role::Scatter && ir::isPlacedByPosition(function, *each)), '}'));
  }
  for (const opencl::Entry &entry : compiled[index].entries)
    entries.push_back(cat("{abi::EntryKind::", entry.kind, ", \"", entry.name, "\", ", entry.piece,
                          ", ", entry.columns, ", ", entry.rows, ", ", truth(entry.logs), ", ",
                          truth(entry.slowToBuild), '}'));
  defineList(out, "abi::Parameter", cat("parameters", index), parameters);
  defineList(out, "abi::Entry", cat("entries", index), entries);
  return out;
}

std::string Generator::kernelDescriptor(size_t index) const {
  const ir::Kernel &kernel = compiled[index].kernel;
  const ir::Effects &effects = kernel.function->effects;
  Layout layout(*kernel.function);
  ir::Position place = module.positions[kernel.function->range.first];
  std::unordered_set<const ir::Function *> seen;
  auto [firstSite, endSite] = sitesOf(*compiled[index].bodies.checked, seen);
  return cat(
      "{\n  &all, ", stringLiteral(kernel.function->name), ", file", place.file, ", ", place.line,
      ", parameters", index, ", entries", index, ", reference::brook_run_", index, ",\n  {",
      layout.arguments.size, ", ", truth(layout.arguments.inBuffer), "}, {", layout.views.size,
      ", ", truth(layout.views.inBuffer), "}, {", kernel.groupSize[0], ", ", kernel.groupSize[1],
      ", ", kernel.groupSize[2], "}, ", std::min(firstSite, endSite), ", ", endSite, ",\n  ",
      demandsOf(kernel, *compiled[index].bodies.tuned), ",\n  ",
      join({truth(layout.usesPosition), truth(effects.usesDouble), truth(effects.barrier),
            truth(effects.atomics), truth(effects.usesRace), truth(effects.approximate),
            truth(effects.looselyRounded), truth(!compiled[index].bodies.tuned->effects.loops),
            truth(kernel.notAssociative)}),
      '}');
}

} // namespace brcc
