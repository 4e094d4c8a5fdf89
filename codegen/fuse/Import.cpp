#include "codegen/fuse/Import.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::fusion {

using namespace ir;

Importer::Importer(Module &module) : module(module) { module.positions.emplace_back(); }

Range Importer::import(const Module &source, Range range) {
  if (range.first == 0)
    return {};
  Position place = source.positions[range.first];
  const std::string &file = source.files[place.file];
  place.file = std::ranges::find(module.files, file) - module.files.begin();
  if (place.file == module.files.size())
    module.files.push_back(file);
  const auto token = static_cast<uint32_t>(module.positions.size());
  module.positions.push_back(place);
  return {token, token};
}

Variable &Importer::import(const Module &source, const Variable &variable) {
  Variable &copy = module.add(variable);
  copy.range = import(source, variable.range);
  variables[&variable] = &copy;
  return copy;
}

const Function &Importer::import(const Module &source, const Function &function) {
  for (const Function *each : withCallees({&function})) {
    if (functions.contains(each))
      continue;
    Function copy = *each;
    copy.range = import(source, copy.range);
    std::vector<Variable *> parameters;
    for (const Variable *&parameter : copy.parameters)
      parameter = parameters.emplace_back(&import(source, *parameter));
    for (Variable *parameter : parameters)
      if (parameter->source)
        parameter->source = variables.at(parameter->source);
    forEachStmt(copy.body, [&](Stmt &stmt) {
      stmt.range = import(source, stmt.range);
      if (stmt.kind == Stmt::Kind::Declare)
        import(source, *stmt.variable);
    });
    forEachExpr(copy.body, [&](Expr &expr) {
      expr.range = import(source, expr.range);
      if (expr.callee)
        expr.callee = functions.at(expr.callee);
    });
    rename(copy.body, variables);
    functions[each] = &module.add(std::move(copy));
  }
  return *functions.at(&function);
}

} // namespace brcc::fusion
