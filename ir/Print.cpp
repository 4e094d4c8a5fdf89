// The IR as text, for `--emit=ir`, for BRT_DUMP and for tests.
#include "ir/Analysis.h"
#include "ir/Intrinsics.h"
#include "support/Text.h"

#include <charconv>

namespace brcc::ir {
namespace {

template <class... Cases> struct Overloads : Cases... {
  using Cases::operator()...;
};
template <class... Cases> Overloads(Cases...) -> Overloads<Cases...>;

const char *nameOf(WorkItemQuery::What what) {
  switch (what) {
  case WorkItemQuery::What::InLaunch: return "in-launch";
  case WorkItemQuery::What::InGroup: return "in-group";
  case WorkItemQuery::What::Group: return "group";
  case WorkItemQuery::What::GroupSize: break;
  }
  return "group-size";
}

std::string payloadOf(const Expr &expr) {
  auto components = [&](const Components &picked) {
    std::string text = " ";
    for (unsigned i = 0; i < expr.type.width; ++i)
      text += expr.operands[0].type.width <= 4 ? cat("xyzw"[picked[i]])
                                               : cat(i == 0 ? "" : ",", picked[i]);
    return text;
  };
  return std::visit(
      Overloads{
          [](NoPayload) { return std::string(); },
          [&](FieldNumber) { return ' ' + expr.field().name; }, components,
          [](Axis axis) { return cat(' ', "xyzw"[axis.number]); },
          [](SiteNumber site) { return cat(" site ", site.number); },
          [](TurnLimitKind kind) { return cat(kind == TurnLimitKind::Fixed ? " fixed" : ""); },
          [](WorkItemQuery query) { return cat(' ', nameOf(query.what), ' ', "xyz"[query.axis]); }},
      expr.payload);
}

std::string payloadOf(const Stmt &stmt) {
  return std::visit(Overloads{[](NoPayload) { return std::string(); },
                              [](Unrolling each) {
                                return each.turns == 0 ? " rolled" : cat(" unrolled ", each.turns);
                              },
                              [](Label label) { return cat(" #", label.number); },
                              [](Atomic atomic) { return cat(' ', nameOf(atomic)); },
                              [](SiteNumber site) { return cat(" site ", site.number); },
                              [](Alignment alignment) { return cat(" aligned ", alignment.bytes); },
                              [](DefaultCase) { return cat(" default"); },
                              [](LocalMemoryOnly) { return cat(" local"); },
                              [](EndsAllLoops) { return cat(" ends-all-loops"); },
                              [](BypassesCache) { return cat(" bypassing-cache"); }},
                    stmt.payload);
}

std::string headOf(const Expr &expr) {
  if (has(expr.op, trait::Operator))
    return cat(spellingOf(expr.op), expr.safe ? "!" : "");
  if (expr.op == Op::Convert || expr.op == Op::Splat || expr.op == Op::Construct ||
      expr.op == Op::Zero)
    return expr.type.name();
  if (expr.op == Op::Intrinsic)
    return std::string(expr.intrinsic->name);
  return cat(traitsOf(expr.op).name, expr.callee ? ' ' + expr.callee->name : "",
             expr.variable ? ' ' + expr.variable->name : "", payloadOf(expr));
}

void append(std::string &text, const Expr &expr) {
  if (expr.op == Op::Variable) {
    text += expr.variable->name;
  } else if (expr.op == Op::Literal) {
    char digits[32] = {};
    std::to_chars(digits, digits + 31, expr.real);
    text += cat(isReal(expr.type.scalar) ? digits : cat(expr.integer), ':', expr.type.name());
  } else {
    text += cat('(', headOf(expr));
    for (const Expr &operand : expr.operands)
      append(text += ' ', operand);
    text += ')';
  }
}

void printBlock(Printer &out, const Block &block) {
  for (const Stmt &stmt : block) {
    std::string head = traitsOf(stmt.kind).name + payloadOf(stmt);
    if (const Variable *variable = stmt.variable)
      head += cat(variable->space == Space::Group ? " local " : " ", variable->name, ": ",
                  variable->type.name(), " =");
    for (const Expr &operand : stmt.operands)
      append(head += ' ', operand);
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

const char *nameOf(Atomic atomic) {
  switch (atomic) {
  case Atomic::Add: return "add";
  case Atomic::Min: return "min";
  case Atomic::Max: return "max";
  case Atomic::And: return "and";
  case Atomic::Or: return "or";
  case Atomic::Xor: return "xor";
  case Atomic::Exchange: return "xchg";
  case Atomic::CompareExchange: break;
  }
  return "cmpxchg";
}

const char *nameOf(Role role) {
  switch (role) {
  case Role::Local: return "local";
  case Role::Table: return "table";
  case Role::Constant: return "constant";
  case Role::Input: return "input";
  case Role::Iterator: return "iter";
  case Role::Output: return "out";
  case Role::Gather: return "gather";
  case Role::Scatter: return "scatter";
  case Role::Reduce: return "reduce";
  case Role::Vout: return "vout";
  case Role::Array: return "array";
  case Role::IndexOf: return "indexof";
  case Role::Instance: return "instance";
  case Role::InstanceInGroup: return "instanceInGroup";
  case Role::Shared: return "shared";
  case Role::VoutCursor: return "cursor";
  case Role::VoutItems: return "items";
  case Role::VoutTickets: return "tickets";
  case Role::Buffer: return "buffer";
  case Role::Arguments: break;
  }
  return "arguments";
}

std::string print(const Expr &expr) {
  std::string text;
  append(text, expr);
  return text;
}

std::string print(const Function &function) {
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size());
  for (const Variable *parameter : function.parameters)
    parameters.push_back(
        cat(nameOf(parameter->role), ' ', parameter->name, ": ", parameter->type.name()));
  Printer out;
  out.open(function.isEntry ? "entry " : "", function.name, '(', join(parameters),
           "): ", function.result.name());
  printBlock(out, function.body);
  out.close();
  return out.text();
}

} // namespace brcc::ir
