// The IR as text, for `--emit=ir` and for tests.
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Text.h"

#include <charconv>

namespace brcc::ir {
namespace {

constexpr const char *roleNames[] = {"local",  "table",   "constant", "input",           "iter",
                                     "out",    "gather",  "scatter",  "reduce",          "vout",
                                     "array",  "indexof", "instance", "instanceInGroup", "shared",
                                     "cursor", "items",   "tickets"};
constexpr const char *statementNames[] = {
    "let",    "set",   "do",    "if",      "loop",   "switch", "case",   "break", "continue",
    "return", "scope", "leave", "barrier", "atomic", "print",  "report", "store"};

std::string headOf(const Expr &expr) {
  if (isUnary(expr.op) || isBinary(expr.op))
    return spellingOf(expr.op);
  switch (expr.op) {
  case Op::Field: return cat('.', expr.operands[0].type.record->fields[expr.index].name);
  case Op::Swizzle: {
    std::string head = ".";
    for (unsigned i = 0; i < expr.type.width; ++i)
      head += "xyzw456789abcdef"[expr.component(i)];
    return head;
  }
  case Op::Element: return "element";
  case Op::Access: return cat("access ", expr.variable->name);
  case Op::Extent: return cat("extent ", expr.variable->name, ' ', "xyzw"[expr.index]);
  case Op::Clamp: return "clamp";
  case Op::InRange: return "in-range";
  case Op::Fma: return "fma";
  case Op::Select: return "select";
  case Op::Intrinsic: return std::string(expr.intrinsic->name);
  case Op::Call: return cat("call ", expr.callee->name);
  case Op::TurnLimit: return "turn-limit";
  case Op::Claim: return cat("claim ", expr.variable->name);
  case Op::Word: return "word";
  case Op::Permute: return "permute";
  case Op::AnyLane: return "any-lane";
  case Op::Stride: return cat("stride ", expr.variable->name, ' ', "xyzw"[expr.index]);
  case Op::Load:
  case Op::LoadLanes: return cat("load ", expr.variable->name);
  default: return expr.type.name(); // conversions and constructors
  }
}

std::string textOf(const Expr &expr) {
  if (expr.op == Op::Variable)
    return expr.variable->name;
  if (expr.op == Op::Literal) {
    char digits[32] = {};
    std::to_chars(digits, digits + 31, expr.real);
    return cat(isReal(expr.type.scalar) ? digits : cat(expr.integer), ':', expr.type.name());
  }
  std::string text = cat('(', headOf(expr));
  for (const Expr &operand : expr.operands)
    text += cat(' ', textOf(operand));
  return text + ')';
}

void printBlock(Printer &out, const Block &block) {
  for (const Stmt &stmt : block) {
    std::string head = statementNames[static_cast<int>(stmt.kind)];
    if (stmt.index != 0)
      head += cat(" #", stmt.index);
    if (stmt.variable)
      head += cat(' ', stmt.variable->name, ": ", stmt.variable->type.name(), " =");
    for (const Expr &operand : stmt.operands)
      head += cat(' ', textOf(operand));
    if (stmt.body.empty() && stmt.other.empty()) {
      out.line(head);
      continue;
    }
    out.open(head);
    printBlock(out, stmt.body);
    if (!stmt.other.empty())
      out.reopen(stmt.kind == Stmt::Kind::If ? "else" : "step");
    printBlock(out, stmt.other);
    out.close();
  }
}

} // namespace

std::string print(const Module &module, const Function &function) {
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size());
  for (const Variable *parameter : function.parameters)
    parameters.push_back(cat(roleNames[static_cast<int>(parameter->role)], ' ', parameter->name,
                             ": ", parameter->type.name()));
  Printer out;
  if (!function.synthetic)
    out.line("; line ", module.positions[function.range.first].line);
  out.open(function.name, '(', join(parameters), "): ", function.result.name());
  printBlock(out, function.body);
  out.close();
  return out.text();
}

} // namespace brcc::ir
