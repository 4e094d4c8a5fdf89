// Functions, tables, and the statements that OpenCL spells in its own way.
#include "codegen/opencl/Writer.h"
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

void Program::needTable(const ir::Variable &table) {
  need("table " + names.of(table), [&] {
    ir::Function none;
    return cat("constant ", typeName(table.type.base()), ' ', names.of(table),
               extentsOf(table.type), " = ", Writer(*this, none).initializer(*table.value),
               ";\n\n");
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

std::string Writer::parameter(const ir::Variable &variable) {
  const std::string &name = declare(variable);
  if (!variable.isIndexed())
    return cat(variable.space == ir::Space::Private ? "" : cat(spaceOf(variable), ' '),
               typeName(variable.type.base()), isPointer(variable) ? " *" : " ", name,
               extentsOf(variable.type));
  program.needSection("shape");
  shapes[&variable] = scope.claim(variable.name + "_shape");
  return cat("global ", variable.writable ? "" : "const ", program.elementName(variable.type),
             variable.writable ? " *" : " *restrict ", name, ", brook_shape ", shapes[&variable]);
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
    program.needSection("log");
    parameters.push_back("brook_log " + (log = scope.claim("reports")));
  }
  if (!function.synthetic) {
    ir::Position place = program.module.positions[function.range.first];
    out.line("// ", commentText(function.name), ", ", commentText(program.module.files[place.file]),
             ':', place.line);
  }
  out.open("static ", function.inlined ? "__attribute__((always_inline)) " : "",
           typeName(function.result), ' ', globals.of(function), '(',
           parameters.empty() ? "void" : join(parameters), ')');
  for (const std::string &copy : copies)
    out.line(copy);
  block(function.body);
  out.close('\n');
  return out.text();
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
  const char *operation = ir::nameOf(stmt.atomic());
  std::string update = stmt.atomic() == ir::Atomic::Add
                           ? "as_float(expected) + value"
                           : cat('f', operation, "(as_float(expected), value)");
  const Expr &place = stmt.operands[0];
  const char *space = spaceOf(*ir::rootOf(place).variable);
  std::string name = cat("atomic_", operation);
  if (place.type.scalar == Scalar::Float)
    name = program.instantiate("atomic_float", cat("brook_", name, '_', space),
                               {{"space", space}, {"update", update}});
  return cat(stmt.variable ? nameOf(*stmt.variable) + " = " : "", name, "(&", scalarPlace(place),
             ", ", code(stmt.operands[1]).text, ')');
}

std::string Writer::word(const Expr &value) {
  if (!ir::isReal(value.type.scalar))
    return code(value).text;
  return cat(value.type.scalar == Scalar::Float ? "as_uint(" : "as_ulong(", code(value).text, ')');
}

std::string Writer::action(const ir::Stmt &stmt) {
  if (stmt.kind == Kind::Barrier)
    return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
  if (stmt.kind == Kind::Atomic)
    return atomic(stmt);
  if (stmt.kind == Kind::Store)
    return laneStore(stmt);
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
             stmt.carries<ir::EndsAllLoops>() ? cat(", atomic_xchg(", log, ".words, 0u)") : "");
}

} // namespace brcc::opencl
