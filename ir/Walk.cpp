#include "ir/Walk.h"

#include <unordered_set>

namespace brcc::ir {
namespace {

void addWithCallees(const Function *function, std::unordered_set<const Function *> &seen,
                    std::vector<const Function *> &ordered) {
  if (!seen.insert(function).second)
    return;
  std::vector<const Function *> callees;
  forEachExpr(function->body, [&](const Expr &expr) {
    if (expr.callee)
      callees.push_back(expr.callee);
  });
  for (const Function *callee : callees)
    addWithCallees(callee, seen, ordered);
  ordered.push_back(function);
}

void addWithMembers(const Record *record, std::unordered_set<const Record *> &seen,
                    std::vector<const Record *> &ordered) {
  if (!record || !seen.insert(record).second)
    return;
  for (const Field &field : record->fields)
    addWithMembers(field.type.record, seen, ordered);
  ordered.push_back(record);
}

} // namespace

std::vector<const Function *> withCallees(const std::vector<const Function *> &roots) {
  std::unordered_set<const Function *> seen;
  std::vector<const Function *> ordered;
  for (const Function *root : roots)
    addWithCallees(root, seen, ordered);
  return ordered;
}

std::vector<const Record *> recordsIn(const std::vector<const Function *> &functions) {
  std::unordered_set<const Record *> seen;
  std::vector<const Record *> ordered;
  for (const Function *function : functions) {
    addWithMembers(function->result.record, seen, ordered);
    for (const Variable *parameter : function->parameters)
      addWithMembers(parameter->type.record, seen, ordered);
    forEachExpr(function->body,
                [&](const Expr &expr) { addWithMembers(expr.type.record, seen, ordered); });
  }
  return ordered;
}

} // namespace brcc::ir
