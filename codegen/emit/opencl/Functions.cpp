// Functions, tables, and the statements that OpenCL spells in its own way.
#include "codegen/emit/Log.h"
#include "codegen/emit/opencl/Writer.h"
#include "codegen/passes/SkippedBarriers.h"
#include "ir/Build.h"
#include "ir/Walk.h"

namespace brcc::opencl {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using Kind = ir::Stmt::Kind;

const std::string &Program::functionName(const ir::Function &function) {
  const std::string &name = names.of(function);
  need("function " + name, [&] { return Writer(*this, function).definition(); });
  return name;
}

void Program::needLog() {
  auto word = [](size_t offset) { return cat(offset / sizeof(unsigned)); };
  instantiate("log", "log",
              {{"turnLimit", word(offsetof(LogHeader, turnLimit))},
               {"groupTurnLimit", word(offsetof(LogHeader, groupTurnLimit))},
               {"firstSite", word(offsetof(LogHeader, firstSite))},
               {"printStart", word(offsetof(LogHeader, printStart))},
               {"printCapacity", word(offsetof(LogHeader, printCapacity))},
               {"printUsed", word(offsetof(LogHeader, printUsed))},
               {"printDropped", word(offsetof(LogHeader, printDropped))},
               {"headerWords", word(sizeof(LogHeader))},
               {"countLow", word(offsetof(SiteRecord, countLow))},
               {"countHigh", word(offsetof(SiteRecord, countHigh))},
               {"lowest", word(offsetof(SiteRecord, lowest))},
               {"highest", word(offsetof(SiteRecord, highest))},
               {"element", word(offsetof(SiteRecord, element))},
               {"values", word(offsetof(SiteRecord, values))},
               {"recordWords", word(sizeof(SiteRecord))}});
}

std::string Writer::contentsOf(Program &program, const ir::Variable &table) {
  const ir::Function none;
  Writer writer(program, none);
  writer.isInTable = true;
  return writer.initializer(*table.value);
}

void Program::needTable(const ir::Variable &table) {
  need("table " + names.of(table), [&] {
    return cat("constant ", typeName(table.type.base()), ' ', names.of(table),
               extentsOf(table.type), " = ", Writer::contentsOf(*this, table), ";\n\n");
  });
}

namespace {

std::set<const ir::Variable *> changedStructs(const ir::Function &function) {
  std::set<const ir::Variable *> changed;
  ir::forEachStmt(function.body, [&](const ir::Stmt &stmt) {
    ir::forEachWritten(stmt, [&](const ir::Variable *variable) {
      if (variable->type.isRecord() && !variable->isIndexed() && !isPointer(*variable))
        changed.insert(variable);
    });
  });
  return changed;
}

} // namespace

std::string Writer::pointerTo(const ir::Variable &indexed, bool restricted) {
  return cat(indexed.isVolatile ? "volatile " : "", "global ", indexed.writable ? "" : "const ",
             program.elementName(indexed.type), restricted ? " *restrict " : " *",
             declare(indexed));
}

std::string Writer::parameter(const ir::Variable &variable) {
  if (variable.role == ir::Role::Buffer)
    return pointerTo(variable, variable.unaliased);
  if (variable.role == ir::Role::Arguments)
    return cat(isPointer(variable) ? "global const " : "", program.packedName(variable.type),
               isPointer(variable) ? " *" : " ", declare(variable));
  if (!variable.isIndexed())
    return cat(variable.space == ir::Space::Private ? "" : cat(spaceOf(variable), ' '),
               typeName(variable.type.base()), isPointer(variable) ? " *" : " ", declare(variable),
               extentsOf(variable.type));
  program.needSection("shape");
  std::string pointer = pointerTo(variable, !variable.writable);
  return cat(pointer, ", brook_shape ", shapes[&variable] = scope.claim(variable.name + "_shape"));
}

std::string Writer::head(const std::vector<std::string> &parameters) {
  if (!function.isEntry)
    return cat("static ",
               function.outlined  ? "__attribute__((noinline)) "
               : function.inlined ? "__attribute__((always_inline)) "
                                  : "",
               typeName(function.result), ' ', globals.of(function), '(',
               parameters.empty() ? "void" : join(parameters), ')');
  auto [x, y, z] = function.requiredGroup;
  // The hint says that the kernel has vectors already, so the driver makes none.
  return cat("kernel ",
             program.target.faults.misvectorises ? "__attribute__((vec_type_hint(float4))) " : "",
             x == 0 ? "" : cat("__attribute__((reqd_work_group_size(", x, ", ", y, ", ", z, "))) "),
             "void ", globals.of(function), "(\n    ", join(parameters, ",\n    "), ')');
}

void Writer::beforeLoop(const ir::Stmt &loop) {
  if (loop.carries<ir::Unrolling>())
    out.line("#pragma unroll", loop.unrolledTurns() == 0 ? " 1" : "");
  // LLVM's vectoriser assumes that a count from zero, such as 3 * i & 63, never wraps round.
  if (function.effects.truncates && !function.isEntry && loop.isOpenLoop())
    out.line("#pragma clang loop vectorize(disable) interleave(disable)");
}

std::string Writer::definition() {
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size() + 1);
  // Some drivers pass a struct as a pointer to the caller's own, so a function changes only a copy.
  std::set<const ir::Variable *> changed = changedStructs(function);
  std::vector<std::string> copies;
  for (const ir::Variable *each : function.parameters) {
    parameters.push_back(parameter(*each));
    if (changed.contains(each)) {
      std::string passed = scope.claim(each->name + "_passed");
      copies.push_back(cat(parameters.back(), " = ", passed, ';'));
      parameters.back() = cat(typeName(each->type), ' ', passed);
    }
  }
  if (function.effects.reports) {
    program.needLog();
    log = scope.claim("reports");
    if (!function.isEntry)
      parameters.push_back("brook_log " + log);
  }
  if (!function.synthetic) {
    ir::Position place = program.module.positions[function.range.first];
    out.line("// ", commentText(function.name), ", ", commentText(program.module.files[place.file]),
             ':', place.line);
  }
  out.open(head(parameters));
  for (const std::string &copy : copies)
    out.line(copy);
  if (!function.effects.barrier || !program.target.faults.followsFirstItem)
    block(function.body);
  else if (function.isEntry && hasTangledBarriers(function))
    bodyWithOneBarrier();
  else
    block(withBarriersAfterLoops(function.body));
  out.close('\n');
  return out.text();
}

// Each wait jumps to the one barrier, and back. Clang keeps the variables of a block that a goto
// enters. The barrier at the top only stops LLVM from joining the two tests of the stage.
void Writer::bodyWithOneBarrier() {
  ir::Module arena;
  const ir::Block body = withOwnBarriers(arena, function);
  unsigned count = 0;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) { count += stmt.kind == Kind::Barrier; });
  stage = scope.claim("stage");
  out.line("int ", stage, " = 0;");
  out.line("brook_again: barrier(CLK_LOCAL_MEM_FENCE);");
  out.open("switch (", stage, ')');
  for (unsigned wait = 1; wait <= count; ++wait)
    out.line("case ", wait, ": goto brook_after_", wait, ';');
  out.close();
  block(body);
  out.line(stage, " = 0;");
  out.line("brook_wait: barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
  out.line("if (", stage, " != 0) goto brook_again;");
}

void Writer::barrier(const ir::Stmt &stmt) {
  if (stage.empty())
    return out.line("barrier(CLK_LOCAL_MEM_FENCE",
                    stmt.carries<ir::LocalMemoryOnly>() ? "" : " | CLK_GLOBAL_MEM_FENCE", ");");
  ++waits;
  out.line(stage, " = ", waits, "; goto brook_wait; brook_after_", waits, ":;");
}

// It writes the pointer, and gives the declaration of the shape.
std::string Writer::window(const ir::Variable &variable, const Expr &value) {
  program.needSection("shape");
  std::vector<std::string> numbers = texts(value.operands), members;
  for (unsigned axis = 0; axis < variable.rank; ++axis)
    members.push_back(cat(".size_", "xyzw"[axis], " = ", numbers[2 + axis]));
  for (unsigned axis = 1; axis < variable.rank; ++axis)
    members.push_back(cat(".stride_", "xyzw"[axis], " = ", numbers[1 + variable.rank + axis]));
  if (!ir::isLiteral(value.operands[1], 0))
    members.push_back(cat(".offset = ", numbers[0], ", .owners = ", numbers[1]));
  out.line(pointerTo(variable, false), " = ", nameOf(*value.variable), " + ",
           code(value.operands[0]).within(Code::Product), ';');
  return cat("brook_shape ", shapes[&variable] = scope.claim(variable.name + "_shape"), " = {",
             join(members), '}');
}

std::string Writer::declaration(const ir::Variable &variable, const Expr &value) {
  if (value.op == Op::Window)
    return window(variable, value);
  if (value.op != Op::Unset)
    return FunctionWriter::declaration(variable, value);
  // Runs and lanes may move parts of a long array.
  constexpr uint64_t cacheLine = 64;
  bool isLocal = variable.space == ir::Space::Group;
  bool mayHoldRuns = variable.type.extents.size() == 1 && variable.type.base().isScalar() &&
                     (isLocal || variable.type.size() >= 4 * cacheLine);
  return cat(isLocal ? "local " : "", typeName(variable.type.base()), ' ', declare(variable),
             extentsOf(variable.type),
             mayHoldRuns ? cat(" __attribute__((aligned(", isLocal ? 16 : cacheLine, ")))") : "");
}

// Assigning to a component rewrites its whole vector, which other elements may be writing too.
std::string Writer::scalarPlace(const Expr &place) {
  if (place.op != Op::Swizzle)
    return path(place);
  return cat("((", spaceOf(*ir::rootOf(place).variable), ' ', typeName(place.type), " *)&",
             path(place.operands[0]), ")[", place.component(0), ']');
}

std::string Writer::assignment(const Expr &place, const Expr &value) {
  const Expr &root = ir::rootOf(place);
  bool inMemory = root.op == Op::Access;
  if (place.op == Op::Swizzle && (inMemory || root.variable->space == ir::Space::Group)) {
    if (place.type.width == 1)
      return cat(scalarPlace(place), " = ", code(value).text);
    std::vector<std::string> parts;
    parts.reserve(place.type.width);
    for (unsigned i = 0; i < place.type.width; ++i)
      parts.push_back(assignment(ir::component(place, i), ir::component(value, i)));
    return join(parts);
  }
  if (inMemory)
    return cat(path(place), " = ",
               program.pack(value.type, code(value).text, place.op == Op::Access));
  if (place.op == Op::Swizzle && place.type == ir::Type(Scalar::Bool))
    return cat(path(place), " = -(int)", code(value).within(Code::Unary));
  std::string target = place.op == Op::Variable ? code(place).text : path(place);
  Code assigned = code(value);
  if (ir::isBinary(value.op) && !ir::has(value.op, ir::trait::Compares | ir::trait::Logical) &&
      ir::sameTree(value.operands[0], place) && assigned.level < Code::Unary &&
      value.type.scalar != Scalar::Bool)
    return cat(target, ' ', ir::spellingOf(value.op), "= ", code(value.operands[1]).text);
  return cat(target, " = ", assigned.text);
}

std::string Writer::atomic(const ir::Stmt &stmt) {
  const Expr &place = stmt.operands[0];
  std::string name = program.atomicFunction(stmt.atomic(), place.type.scalar,
                                            spaceOf(*ir::rootOf(place).variable));
  std::vector<std::string> arguments{'&' + scalarPlace(place)};
  for (size_t i = stmt.operands.size() - 1; i > 0; --i)
    arguments.push_back(code(stmt.operands[i]).text);
  return cat(stmt.variable ? nameOf(*stmt.variable) + " = " : "", name, '(', join(arguments), ')');
}

std::string Writer::word(const Expr &value) {
  if (!ir::isReal(value.type.scalar))
    return code(value).text;
  return cat(value.type.scalar == Scalar::Float ? "as_uint(" : "as_ulong(", code(value).text, ')');
}

std::string Writer::report(const ir::Stmt &stmt) {
  std::vector<std::string> words;
  words.reserve(stmt.operands.size());
  for (const Expr &value : stmt.operands)
    words.push_back(word(value));
  program.needSection(stmt.kind == Kind::Print ? "print" : "report");
  if (stmt.kind == Kind::Print)
    return cat("brook_print(", log, ", ", stmt.site(), ", ", words.size(), ", (private ulong[]){",
               words.empty() ? "0" : join(words), "})");
  words.resize(4, "0");
  return cat("brook_report(", log, ", ", join(words), ')',
             stmt.carries<ir::EndsAllLoops>()
                 ? cat(", atomic_xchg(", log, ".words + BROOK_TURN_LIMIT, 0u)")
                 : "");
}

std::string Writer::moveRun(const ir::Stmt &stmt) {
  bool loads = stmt.kind == Kind::LoadRun;
  const Expr &array = stmt.operands[loads ? 0 : 1], &first = stmt.operands[loads ? 1 : 0];
  uint32_t bytes = std::get<ir::Alignment>(stmt.payload).bytes;
  ir::Type word(ir::integerOfSize(std::min(bytes, 4U), false), std::max(bytes / 4, 1U));
  const char *section = loads ? "load_run" : "store_run";
  std::string element = program.elementName(first.type);
  const char *space = spaceOf(*ir::rootOf(first).variable);
  std::string name = program.instantiate(
      section,
      cat("brook_", section, '_', space, '_', array.type.count(), '_', word.name(), '_', element),
      {{"T", typeName(first.type)},
       {"M", element},
       {"space", space},
       {"W", word.name()},
       {"words", cat(array.type.size() / bytes)},
       {"count", cat(array.type.count())},
       {"value", loads ? program.unpack(first.type, "brook_run.at[brook_i]", true)
                       : program.pack(first.type, "brook_array[brook_i]", true)}});
  return cat(name, '(', nameOf(*array.variable), ", &", path(first), ')');
}

void Writer::action(const ir::Stmt &stmt) {
  switch (stmt.kind) {
  case Kind::Barrier: return barrier(stmt);
  case Kind::Atomic: return out.line(atomic(stmt), ';');
  case Kind::Store: return out.line(laneStore(stmt), ';');
  case Kind::LoadRun:
  case Kind::StoreRun: return out.line(moveRun(stmt), ';');
  case Kind::StoreLanes: return storeAdjacent(stmt);
  case Kind::Prefetch:
    program.needSection("prefetch");
    return out.line("brook_prefetch(&", path(stmt.operands[0]), ", ", code(stmt.operands[1]).text,
                    ");");
  case Kind::FlushStores:
    program.needSection("streaming");
    return out.line("brook_end_streaming();");
  case Kind::OpenLog:
    program.needLog();
    return out.line("brook_log ", log, " = {", join(texts(stmt.operands)), "};");
  default: return out.line(report(stmt), ';');
  }
}

} // namespace brcc::opencl
