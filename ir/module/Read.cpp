// Mirrors Write.cpp, and trusts nothing that it reads.
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/module/Module.h"
#include "ir/module/Values.h"

#include <algorithm>
#include <bit>

namespace brcc::ir {
namespace {

// All are well above what the front end allows.
constexpr unsigned deepestNesting = 40'000, deepestStruct = 64, deepestCalls = 128;
constexpr uint64_t largestGroup = 1 << 12;

bool isConstant(const Expr &value) {
  return value.op == Op::Literal || value.op == Op::Zero ||
         ((value.op == Op::Splat || value.op == Op::Construct) &&
          std::ranges::all_of(value.operands, isConstant));
}

class Reader {
public:
  explicit Reader(std::string_view values) : in(values) {}

  Module run() {
    in.text(); // the interface
    module.positions.emplace_back();
    module.math = static_cast<Math>(in.number(static_cast<uint64_t>(Math::Fast)));
    repeat([&] { module.files.emplace_back(in.text()); });
    repeat([&] { module.sites.push_back(site()); });
    repeat([&] { function(); });
    repeat([&] { module.kernels.push_back(kernel()); });
    requireOfModule(in.atEnd(), "it goes on after its end");
    return std::move(module);
  }

private:
  /// Counts one level of nesting while it lives.
  struct Nested {
    explicit Nested(unsigned &depth) : depth(++depth) {
      requireOfModule(depth <= deepestNesting, "it nests too deeply");
    }
    ~Nested() { --depth; }
    unsigned &depth;
  };

  template <class Read> void repeat(Read item) {
    for (uint64_t left = in.length(); left > 0; --left)
      item();
  }

  template <class Enum> Enum upTo(Enum last) {
    return static_cast<Enum>(in.number(static_cast<uint64_t>(last)));
  }

  /// An Op or StmtKind that the front end makes.
  template <class Kind> Kind early(std::span<const Kind> all) {
    Kind kind = all[in.below(all.size())];
    requireOfModule(!has(kind, trait::Late), "it holds an operation that only a pass makes");
    return kind;
  }

  /// What a number refers to, after its definition if it is new.
  template <class Item, class Define>
  const Item &refer(std::vector<const Item *> &known, Define define) {
    uint64_t number = in.below(known.size() + 1);
    if (number == known.size()) {
      Nested nested(depth);
      known.push_back(nullptr);
      const Item &item = define();
      known[number] = &item;
    }
    requireOfModule(known[number] != nullptr, "something is defined by itself");
    return *known[number];
  }

  Range place() {
    uint64_t form = in.number(2);
    if (form == 0)
      return {};
    if (form == 2) {
      last.file = in.below(module.files.size());
      last.line = in.number(UINT32_MAX);
    }
    requireOfModule(last.line > 0, "a place has no line");
    last.column = in.number(UINT32_MAX);
    uint32_t token = module.positions.size();
    module.positions.push_back(last);
    return {token, token};
  }

  std::string name() { return std::string(in.text()); }

  const Record &record() {
    return refer(records, [&]() -> const Record & {
      Record value{.name = name()};
      repeat([&] {
        std::string fieldName = name();
        value.add(std::move(fieldName), valueType());
        requireOfModule(value.size <= largestType, "a struct is too large");
      });
      requireOfModule(!value.fields.empty() && value.depth <= deepestStruct,
                      "a struct is malformed");
      return module.records.emplace_back(std::move(value));
    });
  }

  const Type &type() {
    return refer(types, [&]() -> const Type & {
      Type value;
      value.kind = upTo(Type::Kind::Record);
      requireOfModule(!value.isError(), "something has no type");
      if (value.kind == Type::Kind::Record)
        value.record = &record();
      if (value.kind == Type::Kind::Numeric) {
        value.scalar = upTo(Scalar::Index);
        value.width = in.number(4);
      }
      repeat([&] {
        value.extents.push_back(in.number(largestType));
        requireOfModule(!value.isVoid() && value.size() <= largestType &&
                            value.extents.size() <= 16,
                        "an array is too large");
      });
      requireOfModule(value.size() > 0, "a type is empty");
      return ownTypes.emplace_back(std::move(value));
    });
  }

  const Type &valueType() {
    const Type &value = type();
    requireOfModule(!value.isVoid(), "a value is void");
    return value;
  }

  const Variable &variable() {
    return refer(variables, [&]() -> const Variable & {
      Variable value{.name = name(), .type = valueType()};
      value.role = upTo(Role::VoutTickets);
      value.range = place();
      value.space = upTo(Space::Group);
      value.writable = in.flag();
      value.overwritten = in.flag();
      value.rank = in.number(4);
      repeat([&] { value.declaredExtents.push_back(in.number(UINT32_MAX)); });
      value.source = optionalVariable();
      if (uint64_t axis = in.number(4); axis != 0)
        value.extentAxis = axis - 1;
      requireOfModule(value.isIndexed() == (value.role == Role::Gather || isScatter(value.role)) &&
                          value.declaredExtents.size() <= value.rank,
                      "a variable has the wrong rank");
      if (value.role == Role::Table)
        value.value = tableValue(value.type);
      return module.add(std::move(value));
    });
  }

  Expr tableValue(const Type &wanted) {
    Expr value = expression();
    Variable holder{.type = wanted};
    requireOfModule(isConstant(value) &&
                        verify(Function{.body = listOf(declare(holder, value))}).empty(),
                    "a table's value is malformed");
    return value;
  }

  const Variable *optionalVariable() { return in.flag() ? &variable() : nullptr; }

  const Intrinsic *intrinsic(bool required) {
    std::string_view text = in.text();
    const Intrinsic *found = findIntrinsic(text);
    requireOfModule(found || (text.empty() && !required), "an intrinsic is unknown");
    return found;
  }

  const Function &earlierFunction() { return module.functions[in.below(module.functions.size())]; }

  std::vector<Expr> operands(const Traits &traits) {
    std::vector<Expr> values;
    for (uint64_t left = traits.operands == Traits::many ? in.length() : traits.operands; left > 0;
         --left)
      values.push_back(expression());
    return values;
  }

  void details(Expr &expr) {
    if (has(expr.op, trait::NamesVariable))
      expr.variable = &variable();
    else if (expr.op == Op::InRange)
      expr.variable = optionalVariable();
    else if (expr.op == Op::Call)
      expr.callee = &earlierFunction();
    else if (expr.op == Op::Intrinsic)
      expr.intrinsic = intrinsic(true);
    else if (expr.op == Op::Literal && isReal(expr.type.scalar))
      expr.real = std::bit_cast<double>(in.number());
    else if (expr.op == Op::Literal)
      expr.integer = integer(expr.type.scalar, static_cast<int64_t>(in.number())).integer;
    if (expr.op == Op::Field)
      expr.payload = FieldNumber{static_cast<uint32_t>(in.number(UINT32_MAX))};
    if (expr.op == Op::Extent)
      expr.payload = Axis{static_cast<unsigned>(in.number(3))};
    if (expr.op == Op::Swizzle) {
      Components picked{};
      for (unsigned i = 0; i < expr.type.width; ++i)
        picked[i] = in.number(3);
      expr.payload = picked;
    }
  }

  Expr expression() {
    Nested nested(depth);
    Expr expr{.op = early(allOperations()), .type = type(), .range = place()};
    details(expr);
    expr.operands = operands(traitsOf(expr.op));
    for (const Expr &operand : expr.operands)
      expr.depth = std::max<int>(expr.depth, operand.depth + 1);
    return expr;
  }

  Stmt statement() {
    Nested nested(depth);
    Stmt stmt{.kind = early(allStatementKinds()), .range = place()};
    if (stmt.kind == Stmt::Kind::Declare || stmt.kind == Stmt::Kind::Atomic)
      stmt.variable = optionalVariable();
    requireOfModule(!stmt.variable || stmt.variable->role == Role::Local, "a local has a role");
    if (stmt.kind == Stmt::Kind::Atomic)
      stmt.payload = upTo(Atomic::CompareExchange);
    if (stmt.kind == Stmt::Kind::Print)
      stmt.payload = SiteNumber{static_cast<uint32_t>(in.below(module.sites.size()))};
    if (stmt.kind == Stmt::Kind::Case && in.flag())
      stmt.payload = DefaultCase{};
    stmt.operands = operands(traitsOf(stmt.kind));
    requireOfModule(stmt.kind != Stmt::Kind::Print ||
                        stmt.operands.size() == module.sites[stmt.site()].values.size(),
                    "a printf differs from its site");
    requireOfModule(stmt.kind != Stmt::Kind::Report ||
                        (!stmt.operands.empty() && stmt.operands[0].op == Op::Literal &&
                         static_cast<uint64_t>(stmt.operands[0].integer) < module.sites.size()),
                    "a report has no site");
    if (has(stmt.kind, trait::HasBlocks)) {
      stmt.body = block();
      stmt.other = block();
    }
    return stmt;
  }

  Block block() {
    Block statements;
    repeat([&] { statements.push_back(statement()); });
    return statements;
  }

  void function() {
    Function value{.name = name(), .range = place(), .result = type()};
    value.synthetic = in.flag();
    value.implements = intrinsic(false);
    repeat([&] { value.parameters.push_back(&variable()); });
    value.body = block();
    std::string fault = verify(value);
    requireOfModule(fault.empty(), fault);
    requireOfModule(value.synthetic || value.range.first != 0, "a function has no place");
    requireOfModule(module.add(std::move(value)).effects.callDepth <= deepestCalls,
                    "its calls nest too deeply");
  }

  Site site() {
    Site value{.kind = upTo(SiteKind::Print), .range = place(), .text = std::string(in.text())};
    repeat([&] { value.values.push_back(upTo(Scalar::Index)); });
    requireOfModule(value.range.first != 0, "a site has no place");
    return value;
  }

  Kernel kernel() {
    Kernel value{&earlierFunction()};
    for (unsigned &size : value.groupSize)
      size = in.number(largestGroup);
    value.groupLayout = {in.flag(), in.number()};
    value.notAssociative = in.flag();
    repeat([&] { value.parts.push_back({&earlierFunction()}); });
    std::string fault = verify(value);
    requireOfModule(fault.empty(), fault);
    return value;
  }

  Values in;
  Module module;
  std::deque<Type> ownTypes;
  std::vector<const Type *> types;
  std::vector<const Record *> records;
  std::vector<const Variable *> variables;
  Position last{};
  unsigned depth = 0;
};

} // namespace

Module readModule(std::string_view bytes) { return Reader(unsealed(bytes)).run(); }

} // namespace brcc::ir
