#include "codegen/host/Reference.h"
#include "codegen/emit/FunctionWriter.h"
#include "ir/Analysis.h"
#include "ir/Atomics.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brcc {
namespace {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Type;

std::string cxxType(const Type &type, const GlobalNames &names) {
  if (type.isVoid() || type.record)
    return type.record ? names.of(*type.record) : "void";
  return type.width > 1 ? cat("ref::Vec<", cxxNameOf(type.scalar), ", ", type.width, '>')
                        : cxxNameOf(type.scalar);
}

/// A debugger finds a function by the last parts of its path. So an overload, an instance or a
/// method keeps the user's names, inside a namespace that tells it from the others.
std::vector<std::string> scopesOf(const ir::Function &function, GlobalNames &names) {
  std::vector<std::string> path{names.of(function)};
  if (function.synthetic || path[0] == function.name)
    return path;
  std::string part;
  int depth = 0;
  for (char letter : function.name + ':') {
    depth += letter == '<';
    if (depth == 0 && letter != ':')
      part += letter;
    else if (depth == 0 && !part.empty())
      path.push_back(legalName(std::exchange(part, ""), Dialect::Cxx));
    depth -= letter == '>';
  }
  auto hides = [&](const std::string &name) {
    return name == "reference" ||
           std::ranges::any_of(function.effects.tables,
                               [&](const ir::Variable *table) { return names.of(*table) == name; });
  };
  if (function.name.find("operator") != std::string::npos || std::ranges::any_of(path, hides))
    path.resize(1);
  return path;
}

std::string pathOf(const ir::Function &function, GlobalNames &names) {
  return join(scopesOf(function, names), "::");
}

std::string componentList(const Expr &swizzle) {
  std::vector<std::string> components;
  components.reserve(swizzle.type.width);
  for (unsigned i = 0; i < swizzle.type.width; ++i)
    components.push_back(cat(swizzle.component(i)));
  return join(components);
}

class Writer : public FunctionWriter {
public:
  Writer(const ir::Module &module, const ir::Function &function, GlobalNames &globals)
      : FunctionWriter(function, globals), module(module), lastRange(function.range) {}

  std::string definition() {
    std::vector<std::string> parameters, scopes = scopesOf(function, globals);
    std::string name = scopes.back();
    scopes.pop_back();
    prefix = scopes.empty() ? "" : "reference::";
    if (!scopes.empty())
      out.line("namespace ", join(scopes, "::"), " {");
    for (const ir::Variable *each : function.parameters) {
      std::string type = typeName(each->type.base());
      const std::string &own = declare(*each);
      parameters.push_back(
          each->isIndexed() ? cat("ref::Indexed<", type, ", ", each->rank, "> ", own)
          : each->type.isArray()
              ? cat(each->writable ? "" : "const ", type, " (&", own, ')', extentsOf(each->type))
              : cat(type, each->writable ? " &" : " ", own));
    }
    beforeStatement(function.range);
    out.open(function.synthetic ? "inline " : "", typeName(function.result), ' ', name, '(',
             join(parameters), ')');
    block(function.body);
    beforeStatement({});
    out.close(scopes.empty() ? "" : "}");
    return out.text();
  }

private:
  std::string typeName(const Type &base) override {
    return (base.record ? prefix : "") + cxxType(base, globals);
  }
  std::string zeroInitializer(const Type &) override { return "{}"; }

  void beforeStatement(ir::Range range) override {
    if (function.synthetic)
      return;
    if (range.first != 0)
      lastRange = range;
    ir::Position place = module.positions[lastRange.first];
    out.line("#line ", place.line,
             std::exchange(lastFile, place.file) == place.file
                 ? ""
                 : ' ' + stringLiteral(module.files[place.file]));
  }

  std::string assignment(const Expr &place, const Expr &value) override {
    if (place.op == Op::Swizzle && place.type.width > 1)
      return cat("ref::put<", componentList(place), ">(", code(place.operands[0]).text, ", ",
                 code(value).text, ')');
    return cat(code(place).text, " = ", code(value).text);
  }

  void action(const ir::Stmt &stmt) override { out.line(actionText(stmt), ';'); }

  std::string actionText(const ir::Stmt &stmt) {
    using enum ir::Stmt::Kind;
    std::vector<std::string> operands = texts(stmt.operands);
    if (stmt.kind == Barrier)
      return "::brook::abi::barrier()";
    if (stmt.kind == Print)
      operands.insert(operands.begin(), cat(stmt.site()));
    if (stmt.kind != Atomic)
      return cat(stmt.kind == Print ? "ref::print(" : "ref::report(", join(operands), ')');
    const std::string old = nameOf(*stmt.variable);
    std::string value = operands[1];
    if (stmt.atomic() == ir::Atomic::CompareExchange)
      value = cat("ref::wordOf(", old, ") == ref::wordOf(", operands[2], ") ? ", value, " : ", old);
    else if (!ir::exchanges(stmt.atomic()))
      value = code(ir::combined(stmt.atomic(), ir::read(*stmt.variable), stmt.operands[1])).text;
    return cat(old, " = ", operands[0], ", ", operands[0], " = ", value);
  }

  Code library(const std::string &name, const Expr &expr) {
    return cat("ref::", name, '(', join(texts(expr.operands)), ')');
  }

  Code literal(const Expr &expr) {
    Scalar scalar = expr.type.scalar;
    if (scalar == Scalar::Bool)
      return std::string(expr.integer ? "true" : "false");
    if (!std::isfinite(expr.real))
      return Code(cat(expr.real < 0 ? "-" : "",
                      std::isnan(expr.real) ? "__builtin_nan" : "__builtin_inf",
                      scalar == Scalar::Float ? "f" : "", std::isnan(expr.real) ? "(\"\")" : "()"),
                  Code::Unary);
    if (scalar == Scalar::Index)
      return literalCode(ir::integer(Scalar::Long, expr.integer));
    return ir::sizeOf(scalar) < 4
               ? cat("static_cast<", cxxNameOf(scalar), ">(", literalCode(expr).text, ')')
               : literalCode(expr);
  }

  Code operation(const Expr &expr) {
    const Type &type = expr.operands[0].type;
    // C++ defines these as the language does.
    bool native =
        type.width == 1 && (ir::has(expr.op, ir::trait::Compares | ir::trait::Logical) ||
                            (ir::isBinary(expr.op) && ir::has(expr.op, ir::trait::Bitwise)) ||
                            (ir::isReal(type.scalar) && expr.op != Op::Multiply));
    if (native)
      return ir::isUnary(expr.op)
                 ? unaryCode(ir::spellingOf(expr.op), code(expr.operands[0]))
                 : binaryCode(expr.op, code(expr.operands[0]), code(expr.operands[1]));
    return library(ir::traitsOf(expr.op).name, expr);
  }

  Code code(const Expr &expr) override {
    if (ir::isUnary(expr.op) || ir::isBinary(expr.op))
      return operation(expr);
    auto whole = [&] { return code(expr.operands[0]).within(Code::Primary); };
    switch (expr.op) {
    case Op::Literal: return literal(expr);
    case Op::Variable: return nameOf(*expr.variable);
    case Op::Field:
      return cat(whole(), '.', globals.field(*expr.operands[0].type.record, expr.fieldNumber()));
    case Op::Swizzle:
      return expr.type.width == 1 ? cat(whole(), '.', "xyzw"[expr.component(0)])
                                  : library(cat("pick<", componentList(expr), '>'), expr);
    case Op::Element: return cat(whole(), '[', code(expr.operands[1]).text, ']');
    case Op::Access: return cat(nameOf(*expr.variable), '(', join(texts(expr.operands)), ')');
    case Op::Extent: return cat(nameOf(*expr.variable), ".extent(", expr.axis(), ')');
    case Op::Clamp: return library("clamp", expr);
    case Op::InRange: return library("inRange", expr);
    case Op::Convert: return library(cat("convert<", cxxNameOf(expr.type.scalar), '>'), expr);
    case Op::Splat: return library(cat("splat<", expr.type.width, '>'), expr);
    case Op::Fma: return library("fma", expr);
    case Op::Select:
      if (expr.operands[0].type.width > 1)
        return library("select", expr);
      return conditionalCode(code(expr.operands[0]), code(expr.operands[1]),
                             code(expr.operands[2]));
    case Op::Intrinsic: {
      std::vector<std::string> arguments = texts(expr.operands);
      arguments.resize(3);
      return fill(expr.intrinsic->reference,
                  {{"0", arguments[0]}, {"1", arguments[1]}, {"2", arguments[2]}});
    }
    case Op::Call:
      return cat(prefix, pathOf(*expr.callee, globals), '(', join(texts(expr.operands)), ')');
    case Op::TurnLimit:
      return cat("static_cast<unsigned long>(::brook::abi::",
                 std::get<ir::TurnLimitKind>(expr.payload) == ir::TurnLimitKind::Fixed
                     ? "groupTurnLimit"
                     : "turnLimit",
                 ')');
    case Op::Claim:
      return cat(nameOf(*expr.variable), ".claim(", expr.site(), ", ", join(texts(expr.operands)),
                 ')');
    default: // Zero and Construct
      return cat(typeName(expr.type), expr.type.isNumeric()
                                          ? cat('{', join(texts(expr.operands)), '}')
                                          : initializer(expr));
    }
  }

  const ir::Module &module;
  /// It reaches types and functions that the function's own path may hide.
  std::string prefix;
  ir::Range lastRange;
  uint32_t lastFile = UINT32_MAX;
};

class FileWriter {
public:
  FileWriter(const ir::Module &module, const std::vector<const ir::Record *> &records)
      : module(module), names(records, Dialect::Cxx) {
    for (const ir::Record *record : records)
      define(*record);
  }

  ReferenceCode run(const std::vector<const ir::Function *> &kernels,
                    const std::map<size_t, const ir::Function *> &calls) {
    Printer runners;
    for (const auto &[number, function] : calls)
      writeCaller(runners, *function, number);
    std::vector<std::string> parts;
    for (size_t i = 0; i < kernels.size(); ++i) {
      writeRunner(runners, *kernels[i], cat("brook_run_", i));
      parts.push_back(writeParts(runners, i));
    }
    return {declarations + bodies, runners.text(), std::move(parts)};
  }

  std::string definitionsOf(const std::vector<const ir::Function *> &functions) {
    for (const ir::Function *function : functions)
      define(*function);
    return declarations + bodies;
  }

private:
  std::string writeParts(Printer &out, size_t kernel) {
    std::vector<std::string> runners;
    for (const ir::Kernel &part : module.kernels[kernel].parts)
      writeRunner(out, *part.checked,
                  runners.emplace_back(cat("brook_run_", kernel, '_', runners.size())));
    if (runners.empty())
      return "nullptr";
    out.line("void (*const brook_parts_", kernel, "[])(void *const *) = {", join(runners), "};");
    return cat("reference::brook_parts_", kernel);
  }

  void define(const ir::Record &record) {
    Printer out;
    out.open("struct ", names.of(record));
    for (size_t i = 0; i < record.fields.size(); ++i) {
      const Type &type = record.fields[i].type;
      out.line(cxxType(type.base(), names), ' ', names.field(record, i), extentsOf(type), ';');
    }
    out.close(';');
    declarations += out.text();
  }

  void define(const ir::Function &function) {
    if (!defined.insert(&function).second)
      return;
    ir::forEachExpr(function.body, [&](const Expr &expr) {
      if (expr.callee)
        define(*expr.callee);
      if (const ir::Variable *table = expr.variable;
          table && table->role == ir::Role::Table && defined.insert(table).second)
        declarations += cat("const ", cxxType(table->type.base(), names), ' ', names.of(*table),
                            extentsOf(table->type), " = ",
                            Writer(module, {}, names).initializer(*table->value), ";\n");
    });
    (function.synthetic ? declarations : bodies) += Writer(module, function, names).definition();
  }

  // Host code has types of its own for these values, so they cross as bytes.
  void writeCaller(Printer &out, const ir::Function &function, size_t number) {
    define(function);
    out.open("void brook_call_", number, "(void *const *brook_slots)");
    std::vector<std::string> passed;
    auto copy = [&](size_t i, bool toHost) {
      std::string own = cat("&brook_", i), host = cat("brook_slots[", i, ']');
      out.line("__builtin_memcpy(", toHost ? host : own, ", ", toHost ? own : host,
               ", sizeof brook_", i, ");");
    };
    for (const ir::Variable *each : function.parameters) {
      out.line(cxxType(each->type, names), ' ', passed.emplace_back(cat("brook_", passed.size())),
               ';');
      copy(passed.size() - 1, false);
    }
    out.line("auto brook_", passed.size(), " = ", pathOf(function, names), '(', join(passed), ");");
    for (size_t i = 0; i <= passed.size(); ++i)
      if (i == passed.size() || function.parameters[i]->writable)
        copy(i, true);
    out.close();
  }

  // Outputs are copies, so that a stream passed twice behaves as it does on a device.
  void writeRunner(Printer &out, const ir::Function &kernel, const std::string &name) {
    define(kernel);
    out.open("void ", name, "(void *const *brook_slots)");
    std::vector<std::string> passed, stores;
    for (const ir::Variable *each : kernel.parameters) {
      std::string type = cxxType(each->type.base(), names),
                  slot = cat("brook_slots[", passed.size(), ']');
      std::string value =
          cat("*static_cast<", type, " (*)", extentsOf(each->type), ">(", slot, ')');
      if (!each->type.isArray())
        value = cat("*static_cast<", type, " *>(", slot, ')');
      if (each->isIndexed())
        value = cat("{static_cast<const ::brook::abi::Array *>(", slot, ")}");
      if (each->isOutput()) {
        out.line(type, " brook_", passed.size(), " = ", value, ';');
        stores.push_back(cat(value, " = brook_", passed.size(), ';'));
        value = cat("brook_", passed.size());
      }
      passed.push_back(value);
    }
    out.line(pathOf(kernel, names), '(', join(passed), ");");
    for (const std::string &store : stores)
      out.line(store);
    out.close();
  }

  const ir::Module &module;
  GlobalNames names;
  std::unordered_set<const void *> defined;
  std::string declarations, bodies;
};

} // namespace

const char *cxxNameOf(Scalar scalar) {
  switch (scalar) {
  case Scalar::Char: return "signed char";
  case Scalar::UChar:
  case Scalar::Fixed: return "unsigned char";
  case Scalar::UShort:
  case Scalar::ShortFixed: return "unsigned short";
  case Scalar::UInt: return "unsigned";
  case Scalar::ULong: return "unsigned long";
  case Scalar::Index: return "long";
  case Scalar::Bool:
  case Scalar::Short:
  case Scalar::Int:
  case Scalar::Long:
  case Scalar::Float:
  case Scalar::Double: break;
  }
  return ir::nameOf(scalar);
}

std::string writeFunctions(const ir::Module &module,
                           const std::vector<const ir::Function *> &functions) {
  return FileWriter(module, {}).definitionsOf(functions);
}

ReferenceCode writeReference(const ir::Module &module,
                             const std::vector<const ir::Function *> &kernels,
                             const std::map<size_t, const ir::Function *> &calls) {
  std::vector<const ir::Function *> roots = kernels;
  for (const auto &[number, function] : calls)
    roots.push_back(function);
  for (const ir::Kernel &kernel : module.kernels)
    for (const ir::Kernel &part : kernel.parts)
      roots.push_back(part.checked);
  return FileWriter(module, ir::recordsIn(ir::withCallees(roots))).run(kernels, calls);
}

} // namespace brcc
