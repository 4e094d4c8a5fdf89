// A list is its length and then its items. A type, struct or variable is a number, and its
// definition follows the first use of that number. Read.cpp mirrors this file.
#include "ir/Intrinsics.h"
#include "ir/Walk.h"
#include "ir/module/Module.h"
#include "ir/module/Values.h"

#include <bit>
#include <map>
#include <unordered_map>

namespace brcc::ir {
namespace {

class Writer : ValueWriter {
public:
  explicit Writer(const Module &module) : module(module) {}

  std::string run(std::string_view interface) {
    text(interface);
    number(module.math);
    list(module.files, [&](const std::string &file) { text(file); });
    list(module.sites, [&](const Site &each) { site(each); });
    std::vector<const Function *> roots;
    roots.reserve(module.kernels.size());
    for (const Kernel &each : module.kernels) {
      roots.push_back(each.function);
      for (const Kernel &part : each.parts)
        roots.push_back(part.function);
    }
    list(withCallees(roots), [&](const Function *each) { function(*each); });
    list(module.kernels, [&](const Kernel &each) { kernel(each); });
    return sealed(bytes());
  }

private:
  /// Writes the number of something, and returns whether it is new.
  template <class Numbers, class Key> bool refer(Numbers &numbers, const Key &key) {
    auto [known, isNew] = numbers.try_emplace(key, numbers.size());
    number(known->second);
    return isNew;
  }

  /// 0 is no place, 1 is a column on the line of the last place, and 2 is a whole position.
  void place(Range range) {
    Position position = range.first == 0 ? Position{} : module.positions[range.first];
    if (position.line == 0)
      return number(0);
    bool isOnLastLine = position.line == last.line && position.file == last.file;
    number(isOnLastLine ? 1 : 2);
    if (!isOnLastLine) {
      number(position.file);
      number(position.line);
    }
    number(position.column);
    last = position;
  }

  void record(const Record &value) {
    if (!refer(records, &value))
      return;
    text(value.name);
    list(value.fields, [&](const Field &field) {
      text(field.name);
      type(field.type);
    });
  }

  void type(const Type &value) {
    if (!refer(types,
               std::tuple(value.kind, value.scalar, value.width, value.record, value.extents)))
      return;
    number(value.kind);
    if (value.record)
      record(*value.record);
    if (value.kind == Type::Kind::Numeric) {
      number(value.scalar);
      number(value.width);
    }
    list(value.extents, [&](uint32_t extent) { number(extent); });
  }

  void variable(const Variable &value) {
    if (!refer(variables, &value))
      return;
    text(value.name);
    type(value.type);
    number(value.role);
    place(value.range);
    number(value.space);
    number(value.writable);
    number(value.overwritten);
    number(value.rank);
    list(value.declaredExtents, [&](uint32_t extent) { number(extent); });
    optionalVariable(value.source);
    number(value.extentAxis ? *value.extentAxis + 1 : 0);
    if (value.role == Role::Table)
      expression(*value.value);
  }

  void optionalVariable(const Variable *value) {
    number(value != nullptr);
    if (value)
      variable(*value);
  }

  void operands(const Traits &traits, const std::vector<Expr> &values) {
    if (traits.operands == Traits::many)
      number(values.size());
    for (const Expr &value : values)
      expression(value);
  }

  void expression(const Expr &expr) {
    number(expr.op);
    type(expr.type);
    place(expr.range);
    if (has(expr.op, trait::NamesVariable))
      variable(*expr.variable);
    else if (expr.op == Op::InRange)
      optionalVariable(expr.variable);
    else if (expr.op == Op::Call)
      number(functions.at(expr.callee));
    else if (expr.op == Op::Intrinsic)
      text(expr.intrinsic->name);
    else if (expr.op == Op::Literal && isReal(expr.type.scalar))
      number(std::bit_cast<uint64_t>(expr.real));
    else if (expr.op == Op::Literal)
      number(expr.integer);
    if (expr.op == Op::Field)
      number(expr.fieldNumber());
    if (expr.op == Op::Extent)
      number(expr.axis());
    for (unsigned i = 0; expr.op == Op::Swizzle && i < expr.type.width; ++i)
      number(expr.component(i));
    operands(traitsOf(expr.op), expr.operands);
  }

  void block(const Block &statements) {
    list(statements, [&](const Stmt &stmt) {
      number(stmt.kind);
      place(stmt.range);
      if (stmt.kind == Stmt::Kind::Declare || stmt.kind == Stmt::Kind::Atomic)
        optionalVariable(stmt.variable);
      if (stmt.kind == Stmt::Kind::Atomic)
        number(stmt.atomic());
      if (stmt.kind == Stmt::Kind::Print)
        number(stmt.site());
      if (stmt.kind == Stmt::Kind::Case)
        number(stmt.carries<DefaultCase>());
      operands(traitsOf(stmt.kind), stmt.operands);
      if (has(stmt.kind, trait::HasBlocks)) {
        block(stmt.body);
        block(stmt.other);
      }
    });
  }

  void function(const Function &value) {
    text(value.name);
    place(value.range);
    type(value.result);
    number(value.synthetic);
    text(value.implements ? value.implements->name : "");
    list(value.parameters, [&](const Variable *parameter) { variable(*parameter); });
    block(value.body);
    functions.emplace(&value, functions.size());
  }

  void site(const Site &value) {
    number(value.kind);
    place(value.range);
    text(value.text);
    list(value.values, [&](Scalar scalar) { number(scalar); });
  }

  void kernel(const Kernel &value) {
    number(functions.at(value.function));
    for (unsigned size : value.groupSize)
      number(size);
    number(value.groupLayout.withinRows);
    number(value.groupLayout.step);
    number(value.notAssociative);
    list(value.parts, [&](const Kernel &part) { number(functions.at(part.function)); });
  }

  using TypeKey = std::tuple<Type::Kind, Scalar, uint8_t, const Record *, std::vector<uint32_t>>;

  const Module &module;
  Position last{};
  std::map<TypeKey, size_t> types;
  std::unordered_map<const void *, size_t> records, variables, functions;
};

} // namespace

std::string writeModule(const Module &module, std::string_view interface) {
  return Writer(module).run(interface);
}

} // namespace brcc::ir
